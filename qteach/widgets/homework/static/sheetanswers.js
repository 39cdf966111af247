// A sheet's answers in the store, apart for each id. docs/developer/formats.md describes the format.
import { Store, isObject, sharedStore } from "../../shared/static/answers/store.js";
import { lessonOf } from "../../shared/static/host.js";

const PREFIX = "qteach-homework-1:";

export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export function isAnswered(entry) {
  const answer = entry?.answer;
  if (typeof answer === "string") return answer.trim() !== "";
  return Array.isArray(answer) ? answer.length > 0 : isObject(answer);
}

class SheetAnswers extends Store {
  views = new Set(); // The elements that show the sheet itself.
  #key;

  constructor(key) {
    super();
    this.#key = key;
  }

  // The id, as it was typed.
  get typed() {
    return this.read(this.#key) ?? "";
  }

  set typed(id) {
    this.write(this.#key, id);
    this.announce();
  }

  // { name, answers }, where an answer is { answer, words, fault, text } under its problem's id.
  work(student) {
    let stored;
    try {
      stored = JSON.parse(this.read(`${this.#key}#${student}`));
    } catch {
      // As good as none.
    }
    const answers = Object.entries(isObject(stored?.answers) ? stored.answers : {}).filter(([, entry]) => isObject(entry));
    return { name: typeof stored?.name === "string" ? stored.name : "", answers: Object.fromEntries(answers) };
  }

  change(student, edit) {
    const work = this.work(student);
    edit(work);
    this.write(`${this.#key}#${student}`, JSON.stringify(work));
    this.worked();
  }

  erase(student) {
    this.typed = ""; // First, since a problem stores nothing once the id has gone.
    this.write(`${this.#key}#${student}`, "");
    this.announce("erased");
  }
}

export function sheetStoreFor(model, title) {
  const key = `${PREFIX}${lessonOf(model)}#${encodeURIComponent(title)}`;
  return sharedStore(key, () => new SheetAnswers(key));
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
