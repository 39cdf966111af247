// The frame of a question, a sketch or a challenge, and its lines to the kernel and to storage.
import { button, html, keepKeys, setText } from "./dom.js";
import { storeFor } from "./store.js";

const PATIENCE = 5000; // milliseconds
const SILENT = "The lesson is not answering. If this lasts, reload the page or run its cells again.";

export const uniqueName = () => `qt-${Math.random().toString(36).slice(2)}`;

// "5 %" and "K = 10" should not break across lines.
const unbroken = (text) => text.replace(/(\d) %/g, "$1\u00a0%").replaceAll(" = ", "\u00a0=\u00a0");

export class Card {
  #cleanups = [];
  #waiting = new Map();

  constructor(model, label) {
    this.model = model;
    this.prompt = model.get("_prompt");
    this.store = storeFor(model);
    this.label = html("p", { class: "qt-card-label" }, label);
    this.text = html("p", { class: "qt-card-text", id: uniqueName() }, unbroken(this.prompt.text));
    this.problem = html("p", { class: "qt-card-problem qt-error", role: "alert" });
    this.box = html("div", { class: "qt-card-box", role: "group", "aria-labelledby": this.text.id });
    this.root = html("div", { class: `qt qt-card qt-${this.prompt.kind}` }, this.box);
    this.box.append(this.label, this.text);
    keepKeys(this.root);
    this.on("msg:custom", (reply) => this.#waiting.get(reply.ticket)?.(reply));
  }

  get entry() {
    return this.store.get(this.prompt.id);
  }

  save(fields) {
    const { id, kind, text, axes } = this.prompt;
    this.store.set(id, { ...this.entry, kind, text, ...(axes && { axes }), ...fields });
  }

  on(event, callback) {
    this.model.on(event, callback);
    this.onClose(() => this.model.off(event, callback));
  }

  onClose(cleanup) {
    this.#cleanups.push(cleanup);
  }

  tell(trait, value) {
    if (this.model.get(trait) === value) return;
    this.model.set(trait, value);
    try {
      this.model.save_changes();
    } catch {
      // The kernel has gone, and the next one will be told.
    }
  }

  // The kernel's reply. A dead kernel gives none, and `whenSilent` is called instead.
  ask(request, whenSilent = () => {}) {
    const ticket = uniqueName();
    const timer = setTimeout(whenSilent, PATIENCE);
    return new Promise((resolve) => {
      this.#waiting.set(ticket, ({ ticket: _, ...reply }) => {
        clearTimeout(timer);
        this.#waiting.delete(ticket);
        resolve(reply);
      });
      try {
        this.model.send({ ...request, ticket });
      } catch {
        // As good as silence.
      }
    });
  }

  // The reply to something that the student did, or null once its problem is on show.
  async submit(request) {
    const reply = await this.ask(request, () => setText(this.problem, SILENT));
    setText(this.problem, reply.problem ?? "");
    return reply.problem ? null : reply;
  }

  // Calls `draw(entry, cleared)` now and at each change. Returns what a view calls when it is removed.
  mount(el, draw) {
    el.append(this.root);
    let drawn;
    this.onClose(
      this.store.watch((news) => {
        const state = JSON.stringify(this.entry);
        if (state === drawn && news !== "cleared") return;
        const cleared = news === "cleared" || (drawn !== undefined && !this.entry);
        drawn = state;
        setText(this.problem, "");
        this.root.dataset.status = this.entry?.status ?? "open";
        draw(this.entry, cleared);
      }),
    );
    this.store.cards.add(this);
    this.store.announce();
    return () => {
      for (const cleanup of this.#cleanups) cleanup();
      this.store.cards.delete(this);
      this.store.announce();
    };
  }
}

// A prediction. While it has no entry, a served page hides what follows it: see essay.css.
export class PredictionCard extends Card {
  constructor(model, label) {
    super(model, label);
    this.outcome = html("div", { class: "qt-outcome", tabindex: "-1" });
    const skipAll = () => {
      for (const card of this.store.inOrder()) card.skip?.();
      this.box.focus({ preventScroll: true });
    };
    this.box.tabIndex = -1;
    this.root.classList.add("qt-prediction");
    this.root.append(
      html("p", { class: "qt-gate" }, "The lesson goes on when you have made your prediction. ",
        button("Skip all questions", skipAll, { class: "qt-link" })),
    );
    this.on("change:done", () => model.get("done") && this.skip());
  }

  skip() {
    if (!this.entry) this.save({ status: "skipped", at: new Date().toISOString() });
  }

  // Records the first response only, or with `null` that the student asked to see the answer.
  async commit(request, response) {
    const reply = await this.submit(request);
    if (!reply || this.entry?.explain !== undefined) return Boolean(reply);
    const status = response ? "answered" : "skipped";
    const late = Boolean(response && this.entry);
    this.save({ status, at: new Date().toISOString(), ...(late && { late }), ...response, ...reply });
    this.outcome.focus({ preventScroll: true }); // the button that had the focus is gone
    this.outcome.scrollIntoView({ block: "nearest" });
    return true;
  }

  // A teacher may have reworded the feedback since it was stored.
  async refresh(request) {
    const before = this.entry;
    if (before?.explain === undefined) return;
    const reply = await this.ask(request);
    if (!reply.problem && this.entry?.at === before.at) this.save(reply);
  }

  mount(el, draw) {
    if (this.model.get("done")) this.skip();
    return super.mount(el, (entry, cleared) => {
      this.tell("done", Boolean(entry));
      draw(entry, cleared);
    });
  }
}
