// Drawing a curve by pointer or keyboard. The kernel sends the true curves once it is committed.
import { button, html, setText } from "./dom.js";
import { PredictionCard, uniqueName } from "./card.js";
import { rich } from "./maths.js";
import { label, scale } from "./sketchaxes.js";
import { sketchChart, sketchSpec } from "./sketchchart.js";

const COLUMNS = 100; // gaps between the places where the curve has a height
const STRIDE = 10; // columns to a press of an arrow key
const ENOUGH = 0.7; // the part of the axis that a sketch must span
const KEYS = "By keyboard: ↑ and ↓ set the height (finely with Shift), ← and → move along, Enter locks it in.";

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const round = (value) => Number(value.toPrecision(5));

// A height from 0 to 1 in each column that has been drawn in, so a curve cannot double back.
class Curve {
  heights = new Map();

  constructor(axes) {
    this.across = scale(axes.x, 2);
    this.up = scale(axes.y, 2);
  }

  get columns() {
    return [...this.heights.keys()].sort((a, b) => a - b);
  }

  get span() {
    return (this.columns.at(-1) - this.columns[0]) / COLUMNS || 0;
  }

  get points() {
    return this.columns.map((column) => this.point(column, this.heights.get(column)));
  }

  set points(points) {
    const places = points.map(([x, y]) => [Math.round(COLUMNS * this.across.share(x)), this.up.share(y)]);
    this.heights = new Map(places.map(([column, height]) => [clamp(column, 0, COLUMNS), clamp(height, 0, 1)]));
  }

  point(column, height) {
    return [round(this.across.value(column / COLUMNS)), round(this.up.value(height))];
  }

  // Sets one column, and rubs out what lies strictly between it and each of `neighbours`.
  put(column, height, ...neighbours) {
    for (const other of this.columns) {
      if (neighbours.some((end) => (other - column) * (other - end) < 0)) this.heights.delete(other);
    }
    this.heights.set(column, clamp(height, 0, 1));
  }

  // The height drawn at a column, or else that of the nearest one drawn.
  near(column) {
    const [nearest] = this.columns.sort((a, b) => Math.abs(a - column) - Math.abs(b - column));
    return this.heights.get(nearest) ?? 0;
  }
}

function render({ model, el }) {
  const card = new PredictionCard(model, "Sketch");
  const { axes } = card.prompt;
  const chart = sketchChart();
  const curve = new Curve(axes);
  const invitation = html("p", { class: "qt-pad-invitation" }, "Draw here, from left to right");
  const keys = html("p", { class: "qt-aside qt-pad-keys", id: uniqueName() }, KEYS);
  const position = html("span", { class: "qt-reading", "aria-live": "polite" });
  const pad = html("div", { class: "qt-pad", "aria-describedby": keys.id }, chart.el, invitation);
  const keep = () => card.keep({ points: curve.points });
  let cursor = 0; // the keyboard's column
  let pen = null; // the pointer that is down, and its last column

  function redraw() {
    const byKeyboard = !card.closed && pad.matches(":focus-visible") && !pen;
    const [x, y] = curve.point(cursor, curve.near(cursor));
    const marks = byKeyboard ? [{ x, y, role: "guide", line: true }] : [];
    chart.draw(sketchSpec(card.closed ? card.entry : { ...card.prompt, points: curve.points }, marks));
    setText(position, byKeyboard ? `${label(axes.y, y, 2)} at ${label(axes.x, x, 3)}` : "");
    invitation.hidden = card.closed || curve.heights.size > 0;
    erase.disabled = curve.heights.size === 0;
  }

  function trace(event) {
    if (pen?.id !== event.pointerId) return;
    const { left, right, top, bottom } = chart.area;
    const box = chart.el.getBoundingClientRect();
    const column = Math.round(COLUMNS * clamp((event.clientX - box.left - left) / (right - left), 0, 1));
    curve.put(column, (bottom - (event.clientY - box.top)) / (bottom - top), pen.column ?? column);
    pen.column = column;
    redraw();
  }

  pad.addEventListener("pointerdown", (event) => {
    if (card.closed || pen || event.button !== 0) return;
    pen = { id: event.pointerId };
    pad.setPointerCapture(event.pointerId);
    setText(card.problem, "");
    trace(event);
  });
  pad.addEventListener("pointermove", trace);
  pad.addEventListener("lostpointercapture", (event) => {
    if (pen?.id !== event.pointerId) return;
    pen = null;
    keep();
  });
  pad.addEventListener("focus", redraw);
  pad.addEventListener("blur", redraw);
  pad.addEventListener("keydown", (event) => {
    if (card.closed || event.ctrlKey || event.metaKey || event.altKey) return;
    const step = event.shiftKey ? 0.01 : 0.05;
    const rise = { ArrowUp: step, ArrowDown: -step, PageUp: 0.25, PageDown: -0.25 }[event.key];
    const move = { ArrowRight: STRIDE, ArrowLeft: -STRIDE, End: COLUMNS, Home: -COLUMNS }[event.key];
    if (!rise && !move && event.key !== "Enter") return;
    event.preventDefault();
    if (event.key === "Enter") return commit();
    if (rise) curve.put(cursor, curve.near(cursor) + rise, cursor - STRIDE, cursor + STRIDE);
    else {
      curve.put(cursor, curve.near(cursor));
      cursor = clamp(cursor + move, 0, COLUMNS);
      curve.put(cursor, curve.near(cursor));
    }
    keep();
    redraw();
  });

  function commit() {
    if (curve.span < ENOUGH) setText(card.problem, "Draw your curve all the way across first.");
    else card.lockIn({ ask: "curves" }, { points: curve.points });
  }

  function restore({ points = [] }) {
    curve.points = points;
    cursor = 0;
    redraw();
  }

  function clear() {
    restore({});
    keep();
    pad.focus({ preventScroll: true });
  }

  const show = () => card.showAnswer({ ask: "curves" }, curve.heights.size ? { points: curve.points } : {});
  const erase = button("Clear", clear, { class: "qt-link" });
  const { skip, skipped } = card.waysOut("draw", "Show the curve", show);
  const lock = button("Lock in my sketch", commit, { class: "qt-primary" });
  const actions = html("div", { class: "qt-row" }, lock, erase, position, skip);
  card.box.append(pad, card.problem, actions, keys, skipped, card.outcome);
  card.onClose(() => chart.close());

  function draw(entry, cleared) {
    actions.hidden = keys.hidden = card.closed;
    for (const [name, value] of Object.entries({ role: "application", tabindex: "0", "aria-label": "Drawing area" })) {
      if (card.closed) pad.removeAttribute(name);
      else pad.setAttribute(name, value);
    }
    const lead = entry?.points ? "Compare your sketch with what the system does." : "Skipped.";
    card.outcome.replaceChildren(...(card.closed ? [html("p", {}, rich(entry.explain || lead, entry.maths))] : []));
    if (cleared) restore({});
    else redraw();
  }

  return card.mount(el, draw, { restore, request: (_, closed) => ({ ask: closed ? "explain" : "curves" }) });
}

export default { render };
