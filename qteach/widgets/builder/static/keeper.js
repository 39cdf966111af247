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

// Storage may be full, or forbidden.
function attempt(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

export class Keeper {
  trouble = "";
  #key = "";
  #link = "";
  #written = null;
  #isBeginning = false;
  #picture = null; // the latest
  #editsWritten = null;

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
    // A tab's own storage outlasts a reload even if another tab draws something else. The other is for later visits.
    const kept = attempt(() => sessionStorage.getItem(this.#key) ?? localStorage.getItem(this.#key)) ?? "";
    const displaced = attempt(() => localStorage.getItem(`${this.#key}#displaced`)) ?? "";
    const { answer } = await this.questions.ask("begin", this.#link, kept, displaced);
    // What cannot be read may be a newer qteach's, so it is set aside and not written over.
    if (answer?.kept_is_unread) attempt(() => localStorage.setItem(`${this.#key}#unread`, kept));
    this.#written = answer?.kept_is_unread ? null : kept;
    this.#editsWritten = answer?.edits;
    this.#isBeginning = false;
    if (answer && this.#picture) this.keep(this.#picture);
  }

  keep(picture) {
    const { editor, kept } = (this.#picture = picture);
    if (!this.#key || this.#isBeginning || editor.is_locked) return;
    if (!editor.has_begun) return void this.#begin(); // Python has started again.
    if (kept === this.#written) return;
    const isEdited = editor.edits !== this.#editsWritten;
    attempt(() => {
      sessionStorage.removeItem(this.#key); // If the new one has no room, the old must not come back.
      sessionStorage.setItem(this.#key, kept);
    });
    const isKept = attempt(() => this.#keepForLater(kept, isEdited));
    this.trouble = kept && !isKept ? NOT_KEPT : "";
    this.#written = kept;
    this.#editsWritten = editor.edits;
  }

  // Another tab's drawing gives way only to one that has just been edited here, and can then be had back by Undo.
  #keepForLater(kept, isEdited) {
    const there = localStorage.getItem(this.#key);
    if (there && there !== this.#written && this.#written !== null) {
      if (!isEdited) return true;
      localStorage.setItem(`${this.#key}#displaced`, there);
    }
    if (kept) localStorage.setItem(this.#key, kept);
    else localStorage.removeItem(this.#key);
    return true;
  }
}
