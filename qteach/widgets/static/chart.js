// Draws what widgets/chart.py describes.
import { svg } from "./dom.js";
import { label, scale } from "./scales.js";

const ruler = document.createElement("canvas").getContext("2d");
const ROLES = { guide: "muted", pinned: "muted" };
const LAYERS = ["band", "bars", "steps", "line", "points"];

export const colour = (role) => `var(--qt-${ROLES[role] ?? role})`;
const path = (d, style, more = {}) => svg("path", { d, style: `fill:none;${style}`, ...more });
const at = (x, y) => `${x.toFixed(1)} ${y.toFixed(1)}`;

function stroke(one) {
  const width = one.faint ? 1.1 : one.role === "guide" ? 1.4 : 2;
  const dashes = one.dashed ? "6 4" : one.role === "guide" ? "2 3" : "none";
  const opacity = one.faint || one.role === "pinned" ? 0.55 : 1;
  return `stroke:${colour(one.role)};stroke-width:${width};stroke-dasharray:${dashes};opacity:${opacity};stroke-linejoin:round`;
}

function dot(x, y, role, hollow) {
  const fill = hollow ? "var(--qt-paper)" : colour(role);
  return svg("circle", { cx: x, cy: y, r: 3, style: `fill:${fill};stroke:${colour(role)};stroke-width:1.3` });
}

const bound = (x, y, role) =>
  path(`M${at(x - 4, y)}h8m-4 0v9m-3 -3.5l3 3.5l3 -3.5`, `stroke:${colour(role)};stroke-width:1.3`);

// Each shape takes a series and the functions from data to pixels.
const SHAPES = {
  line(one, X, Y) {
    let [d, pen] = ["", "M"];
    one.x.forEach((x, i) => {
      const stepping = pen === "L" && one.shape === "steps";
      if (stepping) d += `H${X(x).toFixed(1)}`; // A level holds right up to a gap.
      if (one.y[i] == null) return void (pen = "M");
      d += stepping ? `V${Y(one.y[i]).toFixed(1)}` : pen + at(X(x), Y(one.y[i]));
      pen = "L";
    });
    return [path(d, stroke(one))];
  },
  steps: (one, X, Y) => SHAPES.line(one, X, Y),
  band(one, X, Y) {
    const edge = (values) => one.x.flatMap((x, i) => (values[i] == null ? [] : [at(X(x), Y(values[i]))]));
    const outline = [...edge(one.high), ...edge(one.low).reverse()];
    const area = outline.length ? `M${outline.join("L")}Z` : "";
    return [path(area, `fill:${colour(one.role)};opacity:0.25`), ...SHAPES.line(one, X, Y)];
  },
  bars(one, X, Y) {
    const width = Math.min(Math.max((X(one.x[0] + (one.width ?? 1)) - X(one.x[0])) * 0.86, 1), 60);
    const [foot, head] = [(i) => Y(one.low?.[i] ?? 0), (i) => Y((one.high ?? one.y)[i])]; // Given for stacked bars.
    const bar = (x, i) => (one.y[i] ? `M${at(X(x) - width / 2, foot(i))}V${head(i)}h${width}V${foot(i)}Z` : "");
    return [path(one.x.map(bar).join(""), `fill:${colour(one.role)};opacity:0.55`)];
  },
  points(one, X, Y, { x: across, y: up }) {
    return one.x.map((x, i) => {
      const [y, low, high, hollow] = [one.y[i], one.low?.[i], one.high?.[i], one.hollow?.[i]];
      const group = svg("g", one.role === "pinned" ? { opacity: 0.55 } : {});
      if (y == null && high == null) return group;
      if (y == null) {
        group.append(bound(X(x), Y(high), one.role), svg("title", {}, `None seen: below ${label(up, high, 2)}`));
        return group;
      }
      let text = `${label(across, x, 3)}: ${label(up, y, 3)}`;
      if (high != null) {
        const whisker = `M${at(X(x) - 3, Y(high))}h6m-3 0V${Y(low).toFixed(1)}m-3 0h6`;
        group.append(path(whisker, `stroke:${colour(one.role)};stroke-width:1.3;opacity:${hollow ? 0.4 : 1}`));
        text += ` (${label(up, low, 3)} to ${label(up, high, 3)}${hollow ? ", unreliable" : ""})`;
      }
      if (one.role === "theory") group.append(path(`M${at(X(x) - (across.names ? 14 : 4), Y(y))}h${across.names ? 28 : 8}`, stroke(one)));
      else group.append(dot(X(x), Y(y), one.role, hollow));
      group.append(svg("title", {}, text));
      return group;
    });
  },
};

function legendEntries(series) {
  const entries = [];
  for (const one of series.filter((each) => each.label)) {
    const filled = (x, y) => svg("rect", { x, y: y - 5, width: 16, height: 10, style: `fill:${colour(one.role)};opacity:0.45` });
    const line = (x, y) => path(`M${x} ${y}h16`, stroke(one));
    const point = one.role === "theory" ? line : (x, y) => dot(x + 10, y, one.role);
    entries.push([one.label, { points: point, bars: filled, band: filled }[one.shape] ?? line]);
    if (one.hollow?.some((hollow, i) => hollow && one.y[i] != null)) {
      entries.push(["unreliable", (x, y) => dot(x + 10, y, one.role, true)]);
    }
    if (one.hollow && one.y.includes(null)) entries.push(["upper bound", (x, y) => bound(x + 10, y - 4, one.role)]);
  }
  return entries;
}

// `el` is an <svg> that fills its parent's width. After `draw`, `plot` holds the plotting area in pixels,
// with X and Y from data to pixels and `data` back.
export class Chart {
  constructor(heightInEm = 14.5) {
    this.el = svg("svg", { class: "qt-chart", role: "img" });
    this.heightInEm = heightInEm;
    this.watcher = new ResizeObserver(([entry]) => {
      if (this.spec && Math.abs(entry.contentRect.width - this.width) > 1) this.draw(this.spec);
    });
    this.watcher.observe(this.el);
    this.width = 0;
  }

  close() {
    this.watcher.disconnect();
  }

  draw(spec) {
    this.spec = spec;
    const width = (this.width = this.el.clientWidth);
    if (!width) return;
    const style = getComputedStyle(this.el);
    const em = parseFloat(style.fontSize);
    const height = Math.round((this.heightInEm * em) / 0.86);
    ruler.font = `${em}px ${style.fontFamily}`;
    const measure = (text) => ruler.measureText(text).width;
    const fit = (text, room) => (measure(text) <= room || text.length < 3 ? text : fit(`${text.slice(0, -2)}…`, room));
    const text = (words, x, y, anchor, more = {}) => svg("text", { x, y, "text-anchor": anchor, ...more }, words);

    const drawn = [];
    let [legendX, legendY] = [0, 0.7 * em];
    for (const [name, swatch] of legendEntries(spec.series)) {
      const words = fit(name, width - 22);
      if (legendX && legendX + 20 + measure(words) > width) [legendX, legendY] = [0, legendY + 1.25 * em];
      drawn.push(swatch(legendX, legendY), text(words, legendX + 20, legendY + 0.35 * em, "start"));
      legendX += 30 + measure(words);
    }

    const names = spec.x.names;
    const top = legendY + 1.3 * em;
    const bottom = height - (names ? 2.9 : 2.75) * em;
    const heights = spec.series.flatMap((one) => (one.shape === "points" ? one.y.map((y, i) => y ?? one.high?.[i]) : one.y));
    const up = scale(spec.y, [...heights, ...spec.marks.map((mark) => mark.y)], (bottom - top) / (2.4 * em));
    const left = 1.5 * em + Math.max(1.4 * em, ...up.ticks.map((tick) => measure(label(spec.y, tick)))) + 6;
    const right = width - 1.2 * em;
    const widest = Math.max(measure(label(spec.x, spec.x.high ?? 0, 5)) + 1.5 * em, 3.6 * em);
    const across = scale(spec.x, spec.series.flatMap((one) => one.x), (right - left) / widest);
    const X = (value) => left + across.share(value) * (right - left);
    const Y = (value) => bottom - Math.min(Math.max(up.share(value), -1), 50) * (bottom - top);
    const data = (x, y) => [across.value((x - left) / (right - left)), up.value((bottom - y) / (bottom - top))];
    this.plot = { left, right, top, bottom, X, Y, data };

    drawn.push(path(up.ticks.map((tick) => `M${at(left, Y(tick))}H${right}`).join(""), "stroke:var(--qt-grid)"));
    const notches = across.ticks.map((tick) => `M${at(X(tick), bottom)}v4`).join("");
    drawn.push(path(`M${at(left, top)}V${bottom}H${right}${notches}`, "stroke:var(--qt-rule)"));
    for (const tick of up.ticks) drawn.push(text(label(spec.y, tick), left - 5, Y(tick) + 0.35 * em, "end"));
    for (const tick of across.ticks) {
      const lines = names ? label(spec.x, tick).split("\n") : [label(spec.x, tick)];
      lines.forEach((words, row) => {
        const shown = names ? fit(words, X(1) - X(0)) : words;
        drawn.push(text(shown, Math.min(X(tick), width - measure(shown) / 2), bottom + (1.3 + 1.1 * row) * em, "middle"));
      });
    }
    const title = { class: "qt-axis" };
    if (!names) drawn.push(text(fit(spec.x.label, width - left), (left + right) / 2, height - 0.25 * em, "middle", title));
    const middle = (top + bottom) / 2 + (measure(spec.y.label) > bottom - top ? 0.7 * em : 0);
    drawn.push(text(fit(spec.y.label, height - top), -middle, em, "middle", { ...title, transform: "rotate(-90)" }));

    // An inner <svg> clips what runs off the axes.
    const box = [left - 4, top - 5, right - left + 9, bottom - top + 9];
    const inner = svg("svg", { x: box[0], y: box[1], width: box[2], height: box[3], viewBox: box.join(" ") });
    const depth = (one) => LAYERS.indexOf(one.shape) - (one.role === "pinned" || one.faint ? 9 : 0);
    for (const one of spec.series.toSorted((a, b) => depth(a) - depth(b))) {
      const floor = spec.y.log && one.shape === "bars" ? (value) => Math.min(Y(value), bottom) : Y;
      inner.append(svg("g", { "data-role": one.role, "data-label": one.label }, SHAPES[one.shape](one, X, floor, spec)));
    }
    drawn.push(inner);

    const [taken, words] = [[], []];
    for (const mark of spec.marks) {
      const x = X(mark.x);
      if (!(x >= left - 1 && x <= right + 1)) continue;
      const ink = mark.role === "guide" ? "var(--qt-ink)" : colour(mark.role);
      const y = mark.y == null ? null : Y(mark.y);
      if (mark.line) drawn.push(path(`M${at(x, top)}V${bottom}`, `stroke:${ink};opacity:${mark.role === "guide" ? 0.35 : 0.9}`));
      if (y != null && y >= top - 1 && y <= bottom + 1) {
        const diamond = `M${at(x, y - 7)}l7 7l-7 7l-7 -7Z`;
        const ring = `M${at(x - 6, y)}a6 6 0 1 0 12 0a6 6 0 1 0 -12 0`;
        drawn.push(path(mark.line ? ring : diamond, `stroke:${ink};stroke-width:1.6`));
      }
      if (!mark.label) continue;
      const size = measure(mark.label);
      const start = mark.line ? (x + 4 + size > right ? x - 4 - size : x + 4) : Math.min(Math.max(x - size / 2, left + 2), right - size);
      let row = y != null && y < top + 2.5 * em ? bottom - 0.5 * em : top + 0.9 * em;
      if (!mark.line && y != null) row = y + 2.2 * em < bottom ? y + 1.8 * em : y - 1.2 * em;
      while (taken.some(([a, b, c]) => Math.abs(c - row) < em && start < b + 3 && start + size > a - 3)) row += 1.1 * em;
      taken.push([start, start + size, row]);
      if (row < bottom) words.push(text(mark.label, start, row, "start", { class: "qt-mark", style: `fill:${ink}` }));
    }

    for (const [name, value] of Object.entries({ width, height, "aria-label": `${spec.title}: ${spec.y.label} against ${spec.x.label}` })) {
      this.el.setAttribute(name, value);
    }
    this.el.replaceChildren(...drawn, ...words);
  }
}
