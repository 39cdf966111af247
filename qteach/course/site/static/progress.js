// How far Python has come. It stays at the foot of the window, since the student reads on meanwhile.

const megabytes = (bytes) => (bytes / 1e6).toFixed(0);

export class Progress {
  #el = document.querySelector(".qteach-progress");

  constructor() {
    this.#el.querySelector("a").remove(); // From here on, the page says for itself when it is stuck.
  }

  fetching(done, total) {
    this.#show("Fetching Python", 0.7 * (done / total), `${megabytes(done)} of ${megabytes(total)} MB, first visit only`);
  }

  starting() {
    this.#show("Starting Python", 0.7);
  }

  preparing(share) {
    this.#show("Preparing the lesson", 0.85 + 0.15 * share);
  }

  end() {
    this.#el.hidden = true;
  }

  // Only `words` is read aloud, and only when it changes.
  #show(words, share, detail = "") {
    const [bar, status, note] = this.#el.children;
    this.#el.hidden = false;
    bar.value = share;
    note.textContent = detail;
    if (status.textContent !== words) status.textContent = words;
  }
}
