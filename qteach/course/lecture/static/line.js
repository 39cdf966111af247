// A phone's websocket. It comes back after a sleep, a lost network or a restarted server.

// In milliseconds. A dead connection often never closes, so silence counts as its end.
const SILENCE = 12000; // The server sends something every five seconds.
const REPLY = 6000;
const FIRST_RETRY = 400;
const LAST_RETRY = 4000;

// `state` is "connecting" at first, then "live", "lost" or "refused". `refusal` has the server's reason.
export class Line {
  state = "connecting";
  refusal = "";
  #url;
  #events;
  #socket = null;
  #timer = null;
  #retry = FIRST_RETRY;

  // `onNews(message, isFirst)` gets each message about the room, and `onTrouble()` each loss or refusal.
  constructor(url, { onNews, onTrouble }) {
    this.#url = url;
    this.#events = { onNews, onTrouble };
    document.addEventListener("visibilitychange", () => this.#connect());
    addEventListener("online", () => this.#connect());
    addEventListener("offline", () => this.#lose());
    addEventListener("pageshow", (event) => event.persisted && this.#connect());
    this.#connect();
  }

  // What is sent while the line is down is dropped. Send it again with the first news.
  send(message) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    this.#socket.send(JSON.stringify(message));
    this.#after(REPLY, () => this.#lose());
  }

  // A browser has one line, so a tab that is out of sight must not take it from one that is in use.
  #connect() {
    if (document.hidden) return;
    this.#hangUp();
    let isFirst = true;
    this.#socket = new WebSocket(this.#url);
    this.#socket.onclose = () => this.#lose();
    this.#socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.refusal) return this.#refused(message);
      this.#after(SILENCE, () => this.#lose());
      if (!("round" in message)) return;
      this.state = "live";
      this.#retry = FIRST_RETRY;
      this.#events.onNews(message, isFirst);
      isFirst = false;
    };
    this.#after(SILENCE, () => this.#lose());
  }

  #hangUp() {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#socket = null;
  }

  #lose() {
    this.#hangUp();
    this.state = "lost";
    this.#tryLater();
    this.#events.onTrouble();
  }

  #refused({ refusal, retry }) {
    this.#hangUp();
    this.state = "refused";
    this.refusal = refusal;
    if (retry) this.#tryLater();
    this.#events.onTrouble();
  }

  // At a random moment, so that a whole hall does not come back at once.
  #tryLater() {
    this.#after(this.#retry * (0.5 + Math.random() / 2), () => this.#connect());
    this.#retry = Math.min(2 * this.#retry, LAST_RETRY);
  }

  #after(delay, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, delay);
  }
}
