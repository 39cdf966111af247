// Questions to the kernel. They keep their turn among the edits, so an answer holds all that came before.
import { uniqueName } from "../../shared/static/dom.js";

const PATIENCE = 15000; // milliseconds
const SILENT = "The builder is not answering. Try again in a moment.";

export class Questions {
  #waiting = new Map(); // by token

  constructor(clock) {
    this.clock = clock;
  }

  // Resolves to { answer } or { refusal }.
  ask(question, ...details) {
    const token = uniqueName();
    this.clock.act("ask", token, question, ...details);
    return new Promise((resolve) => {
      this.#waiting.set(token, resolve);
      setTimeout(() => this.hear({ [token]: { refusal: SILENT } }), PATIENCE);
    });
  }

  hear(replies) {
    for (const [token, reply] of Object.entries(replies)) {
      this.#waiting.get(token)?.(reply);
      this.#waiting.delete(token);
    }
  }
}
