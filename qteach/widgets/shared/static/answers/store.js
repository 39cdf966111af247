// The browser's own storage, as a lesson's answers and a sheet's both use it. Each adds its format.
import { Keeping } from "./keeping.js";

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

export class Store {
  saving = true; // Whether storage has taken all the work.
  keeping = new Keeping(() => this.announce());
  #unsaved = new Map(); // What a full or forbidden storage has refused lasts as long as the page.
  #watchers = new Set();

  constructor() {
    addEventListener("storage", () => this.followOtherTab());
  }

  // Another tab has changed something. A store that keeps a copy of what it has read must read again.
  followOtherTab() {
    this.announce();
  }

  // The text under `key`, or null.
  read(key) {
    if (this.#unsaved.has(key)) return this.#unsaved.get(key);
    try {
      return localStorage.getItem(key);
    } catch {
      this.saving = false;
      return null;
    }
  }

  // With no text, it removes the key.
  write(key, text) {
    try {
      if (text) localStorage.setItem(key, text);
      else localStorage.removeItem(key);
      this.#unsaved.delete(key);
    } catch {
      this.#unsaved.set(key, text);
    }
    this.saving = this.#unsaved.size === 0;
  }

  // Call it after a student's work has changed. They are told if it is not safe.
  worked(news) {
    this.keeping.noteWrite(this.saving);
    this.announce(news);
  }

  // Returns a function that stops the watching.
  watch(callback) {
    this.#watchers.add(callback);
    return () => this.#watchers.delete(callback);
  }

  announce(news) {
    for (const callback of [...this.#watchers]) callback(news);
  }
}

// The page's one store for `key`. Each widget has its own copy of this module, so they meet on the window.
export function sharedStore(key, make) {
  const stores = (window[Symbol.for("qteach-stores")] ??= new Map());
  if (!stores.has(key)) stores.set(key, make());
  return stores.get(key);
}
