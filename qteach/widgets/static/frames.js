// The frame clock: while the lab can be seen, ask the kernel for one frame at a time.
// Edits wait for the next request and replace each other, so a drag can build up no backlog.
import { unpack } from "./parcel.js";

const PERIOD = 220; // milliseconds between frames
const HURRIED = 110; // while a panel waits for its first figures
const PATIENCE = 10000; // before a request is taken as lost

export class FrameClock {
  constructor(model, root, paint, animate) {
    Object.assign(this, { model, root, paint, animate });
    this.name = Math.random().toString(36).slice(2);
    this.serial = 0;
    [this.edits, this.actions, this.flight] = [{}, [], null];
    [this.wanted, this.hurried, this.whole] = [false, false, true];
    [this.asked, this.period, this.lag] = [0, PERIOD, 0];
    this.sizes = {}; // those that the kernel has not been told yet

    this.listener = (message) => this.receive(message);
    model.on("msg:custom", this.listener);
    this.watcher = new IntersectionObserver((entries) => {
      cancelAnimationFrame(this.loop);
      if (entries.at(-1).isIntersecting) this.loop = requestAnimationFrame((now) => this.tick(now));
    });
    this.watcher.observe(root);
    this.sizer = new ResizeObserver((entries) => entries.forEach((entry) => this.resized(entry)));
    this.sizer.observe(root);
  }

  // The kernel fits ticks and labels to a chart's size. All of a lab's charts are the size of this one.
  measureChart(chart) {
    if (chart) this.sizer.observe(chart);
  }

  resized({ target, contentRect }) {
    const width = Math.round(contentRect.width);
    if (!width || (target === this.root && width === this.width)) return;
    if (target === this.root) {
      this.sizes.width = this.width = width;
      return;
    }
    Object.assign(this.sizes, { chart_width: width, chart_em: parseFloat(getComputedStyle(target).fontSize) });
    if (!matchMedia("print").matches) this.root.style.setProperty("--qt-chart-width", `${width}px`);
  }

  close() {
    cancelAnimationFrame(this.loop);
    this.watcher.disconnect();
    this.sizer.disconnect();
    this.model.off("msg:custom", this.listener);
  }

  set(name, value) {
    this.edits[name] = value;
    this.ask();
  }

  act(...action) {
    if (this.actions.length < 20) this.actions.push(action);
    this.ask();
  }

  isPending(name) {
    return name in this.edits || name in (this.flight?.set ?? {});
  }

  get owed() {
    return this.actions.length > 0 || Object.keys(this.edits).length > 0;
  }

  tick(now) {
    this.loop = requestAnimationFrame((next) => this.tick(next));
    if (this.root.checkVisibility?.({ visibilityProperty: true }) === false) return;
    const waited = performance.now() - this.asked;
    if (this.flight && waited > PATIENCE) {
      [this.edits, this.flight, this.whole] = [{ ...this.flight.set, ...this.edits }, null, true];
    }
    // A slow answer means a crowded server, which more requests would only slow further.
    const period = Math.min(Math.max(this.hurried ? HURRIED : PERIOD, 6 * this.lag), 1000);
    const resized = Object.keys(this.sizes).length > 0;
    if (this.whole || resized || this.owed || (this.wanted && waited >= period)) this.ask(period);
    this.animate(now);
  }

  ask(period) {
    if (this.flight) return;
    this.flight = { id: `${this.name} ${++this.serial}`, set: this.edits, do: this.actions, whole: this.whole, ...this.sizes };
    this.sizes = {};
    this.period = period ?? this.period;
    [this.edits, this.actions, this.whole, this.asked] = [{}, [], false, performance.now()];
    try {
      this.model.send(this.flight);
    } catch (error) {
      // Voilà closes the line as soon as a link is followed, while this page is still drawing.
      if (error.message !== "Cannot send") throw error;
    }
  }

  receive({ parts, answers, parcel }) {
    unpack(parcel ?? {}, this.model.widget_manager);
    if (this.flight && answers === this.flight.id) {
      const plain = !this.flight.whole && !this.flight.do.length && !Object.keys(this.flight.set).length;
      if (plain) this.lag += (Math.min(performance.now() - this.asked, 500) - this.lag) / 4;
      this.flight = null;
      if (this.owed) this.ask();
    }
    // Until the whole picture has come, a change to it may refer to parts that this view lacks.
    this.complete ||= "state" in parts && answers?.startsWith?.(this.name);
    if (this.complete) this.paint(parts);
  }
}
