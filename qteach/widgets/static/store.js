// One lesson's answers, in the browser's own storage. docs/questions.md describes the format.

const VERSION = 1;

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isText = (value) => typeof value === "string";
const isFlag = (value) => typeof value === "boolean";
const isNumber = (value) => value === null || Number.isFinite(value);
const listOf = (check) => (value) => Array.isArray(value) && value.every(check);
const isAxis = (axis) => isText(axis?.label) && [axis.low, axis.high].every(Number.isFinite);
const hasColumns = (...names) => (table) => names.every((name) => listOf(isNumber)(table?.[name]));

const REQUIRED = ["kind", "text", "status"];
const FIELDS = {
  kind: (kind) => ["question", "sketch", "challenge"].includes(kind),
  status: (status) => ["answered", "skipped", "hinted", "solved"].includes(status),
  text: isText, at: isText, response: isText, given: isText, feedback: isText, answer: isText, explain: isText,
  correct: isFlag, late: isFlag, hinted: isFlag,
  settings: (settings) => isObject(settings) && Object.values(settings).every(isText),
  axes: (axes) => isAxis(axes?.x) && isAxis(axes?.y),
  points: listOf((point) => listOf(Number.isFinite)(point) && point.length === 2),
  theory: hasColumns("x", "y"),
  simulation: (table) => hasColumns("x", "y", "low", "high")(table) && listOf(isFlag)(table.hollow),
};

function isEntry(entry) {
  if (!isObject(entry) || !REQUIRED.every((name) => name in entry)) return false;
  if (entry.kind === "sketch" && !entry.axes) return false;
  return Object.entries(FIELDS).every(([name, check]) => !(name in entry) || check(entry[name]));
}

// The lesson's record in this text, or null if it is not one that we understand.
function parse(text) {
  if (text === null) return { version: VERSION, answers: {} };
  try {
    const record = JSON.parse(text);
    return record.version === VERSION && isObject(record.answers) ? record : null;
  } catch {
    return null;
  }
}

class Store {
  cards = new Set(); // what is on the page now
  saving = true;
  #watchers = new Set();
  #record = parse(null);
  #key;

  constructor(lesson) {
    this.lesson = lesson;
    this.#load();
    addEventListener("storage", () => {
      this.#load(); // another tab may have answered, or started over
      this.announce();
    });
  }

  get name() {
    return isText(this.#record.name) ? this.#record.name : "";
  }

  get(id) {
    return isEntry(this.#record.answers[id]) ? this.#record.answers[id] : null;
  }

  ids() {
    return Object.keys(this.#record.answers).filter((id) => this.get(id));
  }

  // The cards, in reading order.
  inOrder() {
    const follows = (a, b) => a.root.compareDocumentPosition(b.root) & Node.DOCUMENT_POSITION_PRECEDING;
    return [...this.cards].sort((a, b) => (follows(a, b) ? 1 : -1));
  }

  set(id, entry) {
    this.#change((record) => (record.answers[id] = entry));
  }

  setName(name) {
    this.#change((record) => (record.name = name));
  }

  clear() {
    this.#change((record) => Object.assign(record, { name: "", answers: {} }), "cleared");
  }

  // Returns a function that stops the watching.
  watch(callback) {
    this.#watchers.add(callback);
    return () => this.#watchers.delete(callback);
  }

  announce(news) {
    for (const callback of [...this.#watchers]) callback(news);
  }

  // What we cannot read may be a newer version's work, so we leave it alone and use a spare key.
  #load() {
    if (!this.saving) return;
    try {
      const first = `qteach-answers:${this.lesson}`;
      this.#key = [first, `${first}#${VERSION}`].find((key) => parse(localStorage.getItem(key)));
      if (this.#key) this.#record = parse(localStorage.getItem(this.#key));
      else this.saving = false;
    } catch {
      this.saving = false;
    }
  }

  #change(edit, news) {
    this.#load();
    edit(this.#record);
    try {
      if (this.#key) localStorage.setItem(this.#key, JSON.stringify(this.#record));
      this.saving = Boolean(this.#key);
    } catch {
      this.saving = false; // full or forbidden: the answers last as long as the page
    }
    this.announce(news);
  }
}

// Each widget has its own copy of this module, so they meet on the window.
export function storeFor(model) {
  const lesson = (!document.body.dataset.voila && model.get("_notebook")) || location.pathname;
  const stores = (window[Symbol.for(`qteach-answers-${VERSION}`)] ??= new Map());
  if (!stores.has(lesson)) stores.set(lesson, new Store(lesson));
  return stores.get(lesson);
}
