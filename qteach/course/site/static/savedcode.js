// A student's version of a cell to change and run, in this browser's storage. docs/developer/formats.md describes the keys.

const PREFIX = "qteach-code-1:"; // The number is the format's version. Each value is plain text.

// Enough to tell one cell's text from another's, so that a teacher's new version is not hidden by an old edit.
function fingerprint(text) {
  let hash = 0;
  for (const letter of text) hash = (Math.imul(hash, 31) + letter.codePointAt(0)) >>> 0;
  return hash.toString(16);
}

const allBoxes = () => [...document.querySelectorAll(".qteach-editor textarea")];

function nameOf(box) {
  const place = allBoxes().filter((one) => one.defaultValue === box.defaultValue).indexOf(box);
  return fingerprint(box.defaultValue) + (place ? `-${place + 1}` : "");
}

// The box whose own text shares the most lines with `text`.
function likest(text) {
  const lines = new Set(text.split("\n").filter((line) => line.trim()));
  const shared = (box) => box.defaultValue.split("\n").filter((line) => lines.has(line)).length;
  return allBoxes().reduce((best, box) => (shared(box) > shared(best) ? box : best));
}

export class SavedCode {
  #box;
  #start;

  // `path` is the notebook's.
  constructor(box, path) {
    this.#box = box;
    this.#start = `${PREFIX}${new URL(".", location.href).pathname}${path.split("/").at(-1)}#`;
    this.key = this.#start + nameOf(box);
  }

  read(key = this.key) {
    try {
      return localStorage.getItem(key);
    } catch {
      return null;
    }
  }

  // With null, it removes the text. Says whether storage has taken it.
  write(text, key = this.key) {
    try {
      if (text === null) localStorage.removeItem(key);
      else localStorage.setItem(key, text);
      return true;
    } catch {
      return false;
    }
  }

  // The keys of edits to cells that the page no longer has, if this box is the likest to them.
  earlier() {
    const present = allBoxes().map((box) => this.#start + nameOf(box));
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.#start) && !present.includes(key));
      return keys.filter((key) => likest(this.read(key)) === this.#box);
    } catch {
      return [];
    }
  }
}
