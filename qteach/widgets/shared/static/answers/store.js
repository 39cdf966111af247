// One lesson's answers, in the browser's own storage.
import { hasCells, lessonAt, lessonOf } from "../host.js";
import { Keeping } from "./keeping.js";
import { VERSION, draftsOf, goesFirst, idsOf, isDraft, isEntry, isText, merge, parse } from "../../../questions/static/record.js";

const PREFIX = "qteach-answers:";
const SPARE = `#${VERSION}`;

class Store {
  cards = new Set(); // what is on the page now
  saving = true;
  keeping = new Keeping(() => this.announce());
  chooseFile = null; // The hand-in bar sets this, so that a question can offer to load a file.
  #watchers = new Set();
  #record = parse(null);
  #key;

  // `isOurs(name)` says whether a name in storage is another one for this lesson.
  constructor(lesson, isOurs) {
    this.lesson = lesson;
    this.#load();
    if (this.saving) this.#gather(isOurs);
    addEventListener("storage", () => {
      this.#load(); // another tab may have answered, or started over
      this.announce();
    });
  }

  get name() {
    return isText(this.#record.name) ? this.#record.name : "";
  }

  get isEmpty() {
    return Object.keys({ ...this.#record.answers, ...draftsOf(this.#record) }).length === 0;
  }

  get(id) {
    return isEntry(this.#record.answers[id]) ? this.#record.answers[id] : null;
  }

  // The entry that counts for a card, or null.
  entryOf(prompt) {
    const entries = this.#idsOf(prompt).map((id) => this.get(id)).filter(Boolean);
    return entries.reduce((first, entry) => (goesFirst(entry, first) ? entry : first), entries[0] ?? null);
  }

  // Those of no card that is on the page.
  otherEntries() {
    const claimed = [...this.cards].flatMap(({ prompt }) => this.#idsOf(prompt));
    return Object.keys(this.#record.answers).filter((id) => !claimed.includes(id)).map((id) => this.get(id)).filter(Boolean);
  }

  #idsOf(prompt) {
    return idsOf(prompt, [...this.cards].map((card) => card.prompt), this.#record);
  }

  // What has been chosen, typed or drawn for a question, and is not marked yet.
  draft(id) {
    const draft = draftsOf(this.#record)[id];
    return isDraft(draft) && this.get(id)?.explain === undefined ? draft : null;
  }

  // A copy of everything, for the file that a student downloads.
  get record() {
    return structuredClone(this.#record);
  }

  // The cards, in reading order.
  inOrder() {
    const follows = (a, b) => a.root.compareDocumentPosition(b.root) & Node.DOCUMENT_POSITION_PRECEDING;
    return [...this.cards].sort((a, b) => (follows(a, b) ? 1 : -1));
  }

  set(id, entry) {
    this.#change((record) => {
      record.answers[id] = entry;
      if (entry.explain !== undefined) delete draftsOf(record)[id];
    });
  }

  setDraft(id, draft) {
    this.#change((record) => (record.drafts = { ...draftsOf(record), [id]: draft }));
  }

  add(other) {
    this.#change((record) => merge(record, other), "loaded");
  }

  setName(name) {
    this.#change((record) => (record.name = name));
  }

  clear() {
    this.#change((record) => Object.assign(record, { name: "", answers: {}, drafts: {} }), "cleared");
  }

  // Returns a function that stops the watching.
  watch(callback) {
    this.#watchers.add(callback);
    return () => this.#watchers.delete(callback);
  }

  announce(news) {
    for (const callback of [...this.#watchers]) callback(news);
  }

  // Earlier releases kept a store for each of a lesson's addresses. One goes only once its answers are safe.
  #gather(isOurs) {
    for (const key of Object.keys(localStorage)) {
      if (key === this.#key || !key.startsWith(PREFIX)) continue;
      const name = key.slice(PREFIX.length, key.endsWith(SPARE) ? -SPARE.length : undefined);
      const other = isOurs(name) && parse(localStorage.getItem(key));
      if (!other) continue;
      this.add(other);
      if (this.saving) localStorage.removeItem(key);
    }
  }

  // What we cannot read may be a newer version's work, so we leave it alone and use a spare key.
  #load() {
    if (!this.saving) return;
    try {
      const first = PREFIX + this.lesson;
      this.#key = [first, first + SPARE].find((key) => parse(localStorage.getItem(key)));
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
    this.keeping.noteWrite(this.saving);
    this.announce(news);
  }
}

// Each widget has its own copy of this module, so they meet on the window.
export function storeFor(model) {
  const lesson = lessonOf(model);
  const isOurs = (name) =>
    lessonAt(name, model.get("_hosting")) === lesson || (hasCells() && name === model.get("_notebook"));
  const stores = (window[Symbol.for(`qteach-answers-${VERSION}`)] ??= new Map());
  if (!stores.has(lesson)) stores.set(lesson, new Store(lesson, isOurs));
  return stores.get(lesson);
}
