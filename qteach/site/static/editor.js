// A cell to change and run. The student's version is kept in this browser.
import { Shown, failure } from "./cells.js";

const PREFIX = "qteach-code-1:"; // The number is the format's version. Each value is plain text.
const INDENT = "    ";

// Enough to tell one cell's text from another's, so that a teacher's new version is not hidden by an old edit.
function fingerprint(text) {
  let hash = 0;
  for (const letter of text) hash = (Math.imul(hash, 31) + letter.codePointAt(0)) >>> 0;
  return hash.toString(16);
}

// Into the box that has the focus. Unlike its successors, this keeps the browser's own undo.
const type = (text) => document.execCommand("insertText", false, text);

export class Editor {
  #lesson;
  #widgets;
  #parts;
  #key;
  #shown = [];
  #stopper = null;
  #undone = null; // what "Restore the original" took away

  constructor(el, widgets, lesson, path) {
    this.#lesson = lesson;
    this.#widgets = widgets;
    this.cell = Number(el.dataset.cell);
    const find = (selector) => el.querySelector(selector);
    const [run, stop, reset] = ["run", "stop", "reset"].map((name) => find(`[name=${name}]`));
    const code = find("textarea");
    this.#parts = { code, run, stop, reset, status: find("[role=status]"), output: find(".qteach-editor-output") };
    const notebook = new URL(".", location.href).pathname + path.split("/").at(-1);
    const alike = [...document.querySelectorAll(".qteach-editor textarea")].filter((one) => one.defaultValue === code.defaultValue);
    const repeat = alike[0] === code ? "" : `-${alike.indexOf(code) + 1}`;
    this.#key = `${PREFIX}${notebook}#${fingerprint(code.defaultValue)}${repeat}`;
    code.value = this.#stored() ?? code.value;
    code.addEventListener("input", () => this.#edited());
    code.addEventListener("keydown", (event) => this.#pressed(event));
    run.addEventListener("click", () => this.#run());
    stop.addEventListener("click", () => this.#stop());
    reset.addEventListener("click", () => this.#reset());
    addEventListener("resize", () => this.#fit());
    addEventListener("storage", ({ key, newValue }) => {
      if (key !== this.#key) return; // Otherwise another tab has changed this cell.
      code.value = newValue ?? code.defaultValue;
      this.#fit();
    });
    this.#fit();
  }

  #stored() {
    try {
      return localStorage.getItem(this.#key);
    } catch {
      return null;
    }
  }

  #edited(undone = null) {
    const { code } = this.#parts;
    this.#undone = undone;
    try {
      if (code.value === code.defaultValue) localStorage.removeItem(this.#key);
      else localStorage.setItem(this.#key, code.value);
    } catch {
      // Storage is full or forbidden, so the code lasts as long as the page.
    }
    this.#fit();
  }

  #fit() {
    const { code, reset } = this.#parts;
    // Measured on a copy: to shrink the box itself for a moment would scroll the page.
    const copy = Object.assign(code.cloneNode(), { value: code.value });
    copy.style.cssText = `position: fixed; visibility: hidden; width: ${code.offsetWidth}px`;
    code.after(copy);
    code.style.height = `${copy.scrollHeight + 1}px`;
    copy.remove();
    reset.hidden = code.value === code.defaultValue && this.#undone === null;
    reset.textContent = this.#undone === null ? "Restore the original" : "Bring my changes back";
  }

  #reset() {
    const { code } = this.#parts;
    const undone = this.#undone === null ? code.value : null;
    const text = this.#undone ?? code.defaultValue;
    code.focus({ preventScroll: true });
    code.select();
    type(text);
    this.#edited(undone);
  }

  // Tab is left alone, so that the keyboard can leave the box.
  #pressed(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (event.shiftKey || event.ctrlKey || event.metaKey) return void this.#run();
    const { code } = this.#parts;
    const line = code.value.slice(0, code.selectionStart).split("\n").at(-1);
    const opensBlock = /^[^#]*:\s*$/.test(line);
    type(`\n${line.match(/^\s*/)[0]}${opensBlock ? INDENT : ""}`);
  }

  async #run() {
    if (this.#stopper) return;
    const { code, output, run, stop, status } = this.#parts;
    this.#stopper = new AbortController();
    stop.disabled = false;
    run.setAttribute("aria-disabled", "true"); // A disabled button would drop the focus.
    status.textContent = "Waiting for Python…";
    const began = () => {
      status.textContent = "Running…";
      for (const old of this.#shown.splice(0)) old.remove();
      output.replaceChildren();
    };
    const job = { cell: this.cell, source: code.value, signal: this.#stopper.signal, began, show: (one) => this.#show(one) };
    const error = await this.#lesson.run(job);
    const wasStopped = error === "Stopped.";
    if (error && !wasStopped) output.append(failure(error));
    status.textContent = wasStopped ? error : error ? "Failed." : this.#shown.length ? "Done." : "Done, with nothing to show.";
    if (document.activeElement === stop) run.focus();
    stop.disabled = true;
    run.removeAttribute("aria-disabled");
    this.#stopper = null;
  }

  #show(output) {
    const last = this.#shown.at(-1);
    if (output.kind === "printed" && last?.output.kind === "printed") last.el.firstChild.append(output.text);
    else this.#shown.push(new Shown(output, this.#parts.output, this.#widgets));
  }

  #stop() {
    this.#parts.status.textContent = "Stopping…";
    this.#stopper.abort();
  }
}
