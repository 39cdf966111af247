// The lectern's line to the server. It asks often enough for a count to look live.

// In milliseconds.
const WATCHING = 300;
const GLANCING = 2000;
const PATIENCE = 8000;
const SILENT = "The server is not answering.";

// `state` is what lectern.py last said of the room, and `trouble` why it has said nothing since.
export class Link {
  state = null;
  trouble = "";
  #base;
  #watchers = new Set();
  #queue = Promise.resolve();
  #timer = null;
  #interval = GLANCING;

  constructor(base) {
    this.#base = base;
    document.addEventListener("visibilitychange", () => this.#refresh());
    this.#refresh();
  }

  // Returns a function that stops the watching.
  watch(callback) {
    this.#watchers.add(callback);
    return () => this.#watchers.delete(callback);
  }

  // Whether the room is on the screen.
  set isWatched(is) {
    this.#interval = is ? WATCHING : GLANCING;
    this.#refresh();
  }

  // This and `act` throw an error whose message is for the teacher.
  async get(what, options = {}) {
    let response;
    let reply;
    try {
      response = await fetch(`${this.#base}qteach/lectern/${what}`, { ...options, signal: AbortSignal.timeout(PATIENCE) });
      reply = await response.json();
    } catch {
      throw new Error(SILENT);
    }
    if (!response.ok) throw new Error(reply.problem);
    return reply;
  }

  act(action) {
    return this.#update({ method: "POST", body: JSON.stringify(action) });
  }

  // One at a time, so that an older state never replaces a newer one.
  #update(options) {
    const update = this.#queue.then(async () => {
      this.state = await this.get("state", options);
      this.trouble = "";
      this.#announce();
    });
    this.#queue = update.catch(() => {});
    return update;
  }

  async #refresh() {
    clearTimeout(this.#timer);
    if (document.hidden) return;
    try {
      await this.#update();
    } catch (error) {
      this.trouble = error.message;
      this.#announce();
    }
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#refresh(), this.trouble ? GLANCING : this.#interval);
  }

  #announce() {
    for (const callback of this.#watchers) callback();
  }
}
