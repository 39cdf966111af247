// The panels under the scene. Each kind of body has `el`, `draw(spec)` and perhaps `close()`.
import { Chart } from "../../../shared/static/charts/chart.js";
import { saveCsv, savePng } from "../../../shared/static/charts/saving.js";
import { button, html, setText } from "../../../shared/static/dom.js";
import { Chain } from "./chain.js";
import { Figure } from "./figure.js";
import { Tokens } from "./tokens.js";

export class Table {
  constructor(act) {
    this.table = html("table", {}, html("thead"), html("tbody"));
    this.button = button("", () => act(this.spec.button.action));
    this.progress = html("progress", { max: 1, "aria-label": "Progress" });
    this.lead = html("p", { class: "qt-lead" });
    const action = html("div", { class: "qt-action" }, this.button, this.progress);
    this.el = html("div", { class: "qt-tabled" }, action, html("div", { class: "qt-scroll" }, this.table), this.lead);
  }

  fill(section, rows, tag) {
    while (section.rows.length > rows.length) section.lastChild.remove();
    rows.forEach((cells, i) => {
      const row = section.rows[i] ?? section.appendChild(html("tr"));
      if (row.cells.length !== cells.length) {
        row.replaceChildren(...cells.map((_, j) => (tag === "th" || j === 0 ? html("th", { scope: tag === "th" ? "col" : "row" }) : html("td"))));
      }
      row.classList.toggle("qt-line", tag === "td" && i === this.spec.line);
      row.classList.toggle("qt-earlier", tag === "td" && this.spec.style === "calendar" && i < this.spec.line - 1);
      cells.forEach((cell, j) => {
        setText(row.cells[j], cell.doubt == null ? cell : `○ ${cell.text}`);
        row.cells[j].classList.toggle("qt-doubt", cell.doubt != null);
        row.cells[j].title = cell.doubt == null ? (this.spec.style === "calendar" ? cell : "") : `Unreliable: ${cell.doubt}`;
      });
    });
  }

  draw(spec) {
    this.spec = spec;
    this.table.className = `qt-${spec.style}`;
    this.fill(this.table.tHead, spec.rows.length ? [spec.head] : [], "th");
    this.fill(this.table.tBodies[0], spec.rows, "td");
    setText(this.lead, spec.lead);
    this.button.parentElement.hidden = !spec.button;
    setText(this.button, spec.button?.label ?? "");
    this.progress.hidden = spec.progress == null;
    this.progress.value = spec.progress ?? 0;
  }
}

function body(spec, act, widgets) {
  if (spec.kind === "chart") return spec.figure ? new Figure(widgets) : new Chart();
  if (spec.kind === "table") return new Table(act);
  return spec.kind === "chain" ? new Chain() : new Tokens();
}

export class Panel {
  // `widgets` is Jupyter's widget manager, which shows a bqplot figure.
  constructor(spec, act, widgets) {
    const { kind } = spec;
    this.body = body(spec, act, widgets);
    [this.title, this.note] = [html("h4"), html("p", { class: "qt-note" })];
    this.offer = button("", () => act(this.spec.offer.action), { class: "qt-offer" });
    this.header = html("header", {}, this.title);
    if (kind === "chart") {
      this.saves = [
        button("PNG", () => savePng(this.body.drawing ?? this.body.el, this.spec.title), { title: "Save the picture" }),
        button("CSV", () => saveCsv(this.spec), { title: "Save the data" }),
      ];
      this.header.append(html("span", { class: "qt-save" }, this.saves));
    }
    this.coming = html("span", { class: "qt-coming" });
    this.el = html("section", { class: `qt-panel qt-${kind}-panel` }, this.coming, this.header, this.body.el, this.note, this.offer);
  }

  // Takes in the controls that belong to this panel.
  adopt(controls) {
    this.body.el.after(controls);
  }

  draw(spec) {
    this.spec = spec;
    setText(this.title, spec.title);
    setText(this.note, spec.note);
    setText(this.offer, spec.offer?.label ?? "");
    this.offer.hidden = !spec.offer;
    this.title.title = spec.title;
    this.el.setAttribute("aria-label", spec.title);
    this.el.classList.toggle("qt-ladder-panel", spec.style === "ladder");
    this.body.draw(spec);
  }

  close() {
    this.body.close?.();
  }
}
