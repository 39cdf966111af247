// Opens the drawing of the page's link, and keeps what is drawn. docs/developer/formats.md has the keys.
import { hasCells, lessonOf } from "../../shared/static/host.js";
import { showAlone } from "../../shared/static/links/linkbox.js";

const NOT_KEPT = "This browser cannot keep your drawing, so a reload would lose it. Save it, or copy its link.";
const OPENER = Symbol.for("qteach-builder-of-link");

const drawingIn = (hash) => hash.match(/drawing=.*/)?.[0] ?? "";

// JupyterLab takes the fragment off its address as it starts.
function linkOfPage() {
  const opened = hasCells() ? performance.getEntriesByType("navigation")[0]?.name : null;
  return drawingIn(location.hash) || (opened ? drawingIn(new URL(opened).hash) : "");
}

// A tab's own storage outlasts a reload even if another tab draws something else. The other is for later visits.
function inEachStorage(use) {
  return ["sessionStorage", "localStorage"].map((name) => {
    try {
      return use(window[name]);
    } catch {
      return undefined; // It is full, or forbidden.
    }
  });
}

export class Keeper {
  trouble = "";
  #key = "";
  #link = "";
  #written = null;
  #isBeginning = false;

  constructor(model, root, questions) {
    this.questions = questions;
    this.reload = () => drawingIn(location.hash) && drawingIn(location.hash) !== this.#link && location.reload();
    const own = model.get("_key");
    if (!own) return;
    // Of several builders in a page, the first opens its link.
    if ((window[OPENER] ??= own) === own) {
      this.#link = linkOfPage();
      showAlone(root);
      if (!hasCells()) addEventListener("hashchange", this.reload);
    }
    // A link ends in a checksum of all that it holds.
    this.#key = `qteach-drawing-1:${lessonOf(model)}#${this.#link ? this.#link.slice(-24) : own}`;
    this.#begin();
  }

  close() {
    removeEventListener("hashchange", this.reload);
  }

  async #begin() {
    this.#isBeginning = true;
    const kept = inEachStorage((storage) => storage.getItem(this.#key)).find((text) => text != null) ?? "";
    const { answer } = await this.questions.ask("begin", this.#link, kept);
    // What cannot be read may be a newer qteach's, so it is set aside and not written over.
    if (answer?.kept_is_unread) inEachStorage((storage) => storage.setItem(`${this.#key}#unread`, kept));
    this.#written = answer?.kept_is_unread ? null : kept;
    this.#isBeginning = false;
  }

  keep({ editor, kept }) {
    if (!this.#key || this.#isBeginning || editor.is_locked) return;
    if (!editor.has_begun) return void this.#begin(); // Python has started again.
    if (kept === this.#written) return;
    this.#written = kept;
    const [inTab, forLater] = inEachStorage((storage) => {
      if (kept || storage === window.sessionStorage) storage.setItem(this.#key, kept);
      else storage.removeItem(this.#key);
      return true;
    });
    if (!inTab) inEachStorage((storage) => storage === window.sessionStorage && storage.removeItem(this.#key));
    this.trouble = kept && !forLater ? NOT_KEPT : "";
  }
}
