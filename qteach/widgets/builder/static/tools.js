// The builder's own toolbar: starting, undoing, and every way to take a drawing away.
import { button, download, html } from "../../shared/static/dom.js";
import { LinkBox, checkbox } from "../../shared/static/links/linkbox.js";
import { gallery, opening, python, showDialog } from "./dialogs.js";

const CONTENTS = "It holds the model, its layout and the lab’s settings, and leaves out the run so far.";

export class Tools {
  constructor(model, clock, questions, viewport) {
    Object.assign(this, { clock, questions });
    this.open = (...source) => clock.act("open", ...source);
    // They are never disabled, since that would drop the keyboard's focus at the end of the history.
    this.undo = button("Undo", () => clock.act("undo"), { title: "Ctrl+Z" });
    this.redo = button("Redo", () => clock.act("redo"), { title: "Ctrl+Y" });
    this.lock = checkbox("Lock the drawing, so that only the sliders change it", () => this.copyLink());
    this.sliders = html("div");
    const sliders = html("fieldset", { class: "qt-sliders" }, html("legend", {}, "Sliders to show"), this.sliders);
    this.box = new LinkBox(model.get("_hosting"), CONTENTS, () => this.copyLink(), this.lock.el, sliders);
    const editing = [this.galleryButton("Gallery"), this.undo, this.redo, button("Tidy", () => clock.act("tidy"), { title: "Lay the drawing out afresh" })];
    const keeping = [
      button("Open", () => showDialog(this.el, "Open a drawing", opening(this.open))),
      button("Save", () => this.save("file", "drawing.json", "application/json"), { title: "As a JSON file, which Open reads" }),
      button("Export SVG", () => this.save("svg", "drawing.svg", "image/svg+xml")),
      button("Show as Python", () => this.whenAnswered("python", (code) => showDialog(this.el, "The model as Python", python(code)))),
      // A builder that keeps nothing does not open links either.
      model.get("_key") ? button("Copy link", () => this.copyLink()) : null,
    ];
    const row = html("div", { class: "qt-row", role: "group", "aria-label": "Drawing" }, editing, html("span", { class: "qt-gap" }), keeping);
    this.el = html("div", { class: "qt-tools" }, row, this.box.el);
    this.zoom = html(
      "div",
      { class: "qt-zoom" },
      button("−", () => viewport.zoom(0.8), { "aria-label": "Zoom out" }),
      button("+", () => viewport.zoom(1.25), { "aria-label": "Zoom in" }),
      button("Fit", () => viewport.fitAgain(), { title: "Show the whole drawing" }),
    );
  }

  close() {
    this.box.close();
  }

  draw({ can_undo, can_redo }) {
    this.undo.setAttribute("aria-disabled", !can_undo);
    this.redo.setAttribute("aria-disabled", !can_redo);
  }

  galleryButton(words) {
    return button(words, () => this.whenAnswered("gallery", (entries) => showDialog(this.el, "Start from", gallery(entries, this.open))));
  }

  async whenAnswered(question, use, ...details) {
    document.activeElement?.matches('.qt-form [type="text"]') && document.activeElement.blur(); // A tap does not, on iOS.
    const { answer, refusal } = await this.questions.ask(question, ...details);
    if (refusal) this.box.show(refusal);
    else await use(answer);
  }

  save(question, name, type) {
    return this.whenAnswered(question, (text) => download(name, new Blob([text], { type })));
  }

  copyLink() {
    const copy = ({ fragment, sliders }) => {
      this.drawSliders(sliders);
      return this.box.copy("", fragment);
    };
    return this.whenAnswered("link", copy, this.lock.input.checked);
  }

  drawSliders(sliders) {
    const offered = JSON.stringify(sliders.map(([name, label]) => [name, label]));
    if (offered === this.offered && !this.box.el.hidden) return; // The hand may be ahead of this answer.
    this.offered = offered;
    const choose = () => {
      this.clock.amend("sliders", sliders.filter((_, i) => boxes[i].input.checked).map(([name]) => name));
      this.copyLink();
    };
    const boxes = sliders.map(([, label, isShown]) => checkbox(label, choose, isShown));
    this.sliders.replaceChildren(...boxes.map(({ el }) => el));
    this.sliders.parentElement.hidden = !sliders.length;
  }
}
