// The bar that ends a lesson: download the answers, or start over.
import { button, download, html, keepKeys, setText } from "./dom.js";
import { storeFor } from "./store.js";
import { handIn } from "./handin.js";

const KEPT = "Your answers are kept in this browser, and nowhere else.";
const NOT_KEPT = "This browser cannot keep your answers. Download them before you leave the page.";

// Each question on the page once, in order, with its entry if it has one.
function onPage(store) {
  const prompts = new Map(store.inOrder().map(({ prompt }) => [prompt.id, prompt]));
  return [...prompts.values()].map((prompt) => ({ ...prompt, status: "open", ...store.get(prompt.id), id: prompt.id }));
}

function progress(items) {
  const count = (group, status, noun) =>
    group.length &&
    `${group.filter((item) => item.status === status).length} of ${group.length} ` +
      `${noun}${group.length > 1 ? "s" : ""} ${status}`;
  const counts = [
    count(items.filter((item) => item.kind !== "challenge"), "answered", "question"),
    count(items.filter((item) => item.kind === "challenge"), "solved", "challenge"),
  ];
  return `${counts.filter(Boolean).join(", ") || "There are no questions here"}.`;
}

function render({ model, el }) {
  const store = storeFor(model);
  const lesson = store.lesson.split(/[\\/]/).at(-1).replace(/\.ipynb$/, "").replaceAll("%20", " ") || "lesson";
  const summary = html("p", { class: "qt-card-text" });
  const note = html("p");
  const name = html("input", {
    type: "text", autocomplete: "name", maxlength: "200", oninput: () => store.setName(name.value),
  });

  function save() {
    const items = onPage(store);
    const others = store.ids().filter((id) => !items.some((item) => item.id === id)).map((id) => store.get(id));
    const heading = (el.closest(".jp-Notebook") ?? document).querySelector("h1")?.cloneNode(true);
    heading?.querySelector(".anchor-link, .jp-InternalAnchorLink")?.remove();
    const title = heading?.textContent.trim() || lesson;
    const page = handIn({ title, name: store.name, summary: progress(items), items, others, css: model.get("_css") });
    const stem = `${lesson} answers ${store.name}`.match(/[\p{L}\p{M}\p{N}]+/gu).join("-").slice(0, 80);
    download(`${stem}.html`, new Blob([page], { type: "text/html;charset=utf-8" }));
  }

  function confirm(asking) {
    actions.hidden = asking;
    question.hidden = !asking;
    (asking ? keep : again).focus();
  }

  function erase() {
    confirm(false);
    store.clear();
    const first = store.inOrder()[0];
    first?.root.scrollIntoView({ block: "center" });
    first?.box.focus({ preventScroll: true });
  }

  const again = button("Start over", () => confirm(true), { class: "qt-link" });
  const keep = button("Keep them", () => confirm(false));
  const actions = html("div", { class: "qt-row" }, button("Download my answers", save, { class: "qt-primary" }), again);
  const question = html("div", { class: "qt-row", hidden: true, role: "alert" },
    html("span", {}, "Erase your answers to this lesson?"), button("Erase", erase, { class: "qt-error" }), keep);
  const root = html("div", { class: "qt qt-card qt-answers" },
    html("div", { class: "qt-card-box", role: "group", "aria-label": "Your answers" },
      html("p", { class: "qt-card-label" }, "Hand in"), summary,
      html("label", { class: "qt-row" }, "Your name (optional)", name), actions, question, note));

  function draw() {
    setText(summary, progress(onPage(store)));
    setText(note, store.saving ? KEPT : NOT_KEPT);
    note.className = store.saving ? "qt-aside" : "qt-error";
    if (name.value !== store.name) name.value = store.name;
  }

  keepKeys(root);
  el.append(root);
  draw();
  return store.watch(draw);
}

export default { render };
