// One lesson's answers, as one record in the store.
import { Store, sharedStore } from "../../shared/static/answers/store.js";
import { lessonOf } from "../../shared/static/host.js";
import { earlierKeys, idsOf } from "./migrations.js";
import { draftsOf, goesFirst, isDraft, isEntry, isText, keysOf, merge, parse } from "./record.js";

class LessonAnswers extends Store {
  cards = new Set(); // what is on the page now
  chooseFile = null; // The hand-in bar sets this, so that a question can offer to load a file.
  #record = parse(null);
  #key;

  constructor(model) {
    super();
    this.lesson = lessonOf(model);
    this.reload();
    if (this.saving) this.#gather(earlierKeys(model));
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

  // If that tab has started over, a mark that is on its way to this one must not be stored.
  followOtherTab() {
    const wasEmpty = this.isEmpty;
    this.reload();
    this.announce(this.isEmpty && !wasEmpty ? "cleared" : undefined);
  }

  // What we cannot read may be a newer version's work, so we leave it alone and use a spare key.
  reload() {
    if (!this.saving) return;
    const key = keysOf(this.lesson).find((one) => parse(this.read(one)));
    if (!key) this.saving = false;
    this.#key = this.saving ? key : undefined;
    if (this.#key) this.#record = parse(this.read(this.#key));
  }

  // Each of these keys goes only once its answers are safe under ours.
  #gather(keys) {
    for (const key of keys) {
      const other = key !== this.#key && parse(this.read(key));
      if (!other) continue;
      this.add(other);
      if (this.saving) this.write(key, null);
    }
  }

  #change(edit, news) {
    this.reload();
    edit(this.#record);
    if (this.#key) this.write(this.#key, JSON.stringify(this.#record));
    this.worked(news);
  }
}

export const storeFor = (model) => sharedStore(keysOf(lessonOf(model))[0], () => new LessonAnswers(model));
