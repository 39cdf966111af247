// A sheet's answers in the browser's own storage, apart for each id. docs/homework.md describes the format.
import { lessonOf } from "../../shared/static/host.js";
import { Keeping } from "../../shared/static/answers/keeping.js";

const PREFIX = "qteach-homework-1:";

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export function isAnswered(entry) {
  const answer = entry?.answer;
  if (typeof answer === "string") return answer.trim() !== "";
  return Array.isArray(answer) ? answer.length > 0 : isObject(answer);
}

class SheetStore {
  saving = true;
  keeping = new Keeping(() => this.announce());
  views = new Set(); // The elements that show the sheet itself.
  #key;
  #unsaved = new Map(); // What storage has refused lasts as long as the page.
  #watchers = new Set();

  constructor(key) {
    this.#key = key;
    addEventListener("storage", () => this.announce()); // Another tab has changed something.
  }

  // The id, as it was typed.
  get typed() {
    return this.#read(this.#key) ?? "";
  }

  set typed(id) {
    this.#write(this.#key, id);
  }

  // { name, answers }, where an answer is { answer, words, fault, text } under its problem's id.
  work(student) {
    let stored;
    try {
      stored = JSON.parse(this.#read(`${this.#key}#${student}`));
    } catch {
      // As good as none.
    }
    const answers = Object.entries(isObject(stored?.answers) ? stored.answers : {}).filter(([, entry]) => isObject(entry));
    return { name: typeof stored?.name === "string" ? stored.name : "", answers: Object.fromEntries(answers) };
  }

  change(student, edit) {
    const work = this.work(student);
    edit(work);
    this.#write(`${this.#key}#${student}`, JSON.stringify(work));
    this.keeping.noteWrite(this.saving);
  }

  erase(student) {
    this.#write(`${this.#key}#${student}`, "");
    this.typed = "";
    this.announce("erased");
  }

  // Returns a function that stops the watching.
  watch(callback) {
    this.#watchers.add(callback);
    return () => this.#watchers.delete(callback);
  }

  announce(change) {
    for (const callback of [...this.#watchers]) callback(change);
  }

  #read(key) {
    if (this.#unsaved.has(key)) return this.#unsaved.get(key);
    try {
      return localStorage.getItem(key);
    } catch {
      this.saving = false;
      return null;
    }
  }

  #write(key, value) {
    try {
      if (value) localStorage.setItem(key, value);
      else localStorage.removeItem(key);
      this.#unsaved.delete(key);
    } catch {
      this.#unsaved.set(key, value);
    }
    this.saving = this.#unsaved.size === 0;
    this.announce();
  }
}

// Each widget has its own copy of this module, so they meet on the window.
export function sheetStoreFor(model, title) {
  const key = `${PREFIX}${lessonOf(model)}#${encodeURIComponent(title)}`;
  const stores = (window[Symbol.for(PREFIX)] ??= new Map());
  if (!stores.has(key)) stores.set(key, new SheetStore(key));
  return stores.get(key);
}

// Gives the kernel a trait's value. One that has gone is told when the page is next loaded.
export function tell(model, trait, value) {
  if (same(model.get(trait), value)) return;
  model.set(trait, value);
  try {
    model.save_changes();
  } catch {
    // The answer is stored all the same.
  }
}
