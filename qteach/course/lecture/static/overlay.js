// Everyone's sketches over each other, a chart for each round.
import { sketchChart, sketchSpec } from "../../../widgets/questions/static/sketch/sketchchart.js";
import { html } from "../../../widgets/shared/static/dom.js";

const PENCIL = 2; // The hue that a student draws in.
const TYPE = 0.86; // A chart's height is given in the em of its parent, which is its own type over this.

// results.css styles a line by its label.
const line = (label, role, points) => ({ ...points, label, role, shape: "line" });

// Exact theory. Where there is none, the simulated points, beside any approximate line.
function truthsOf(entry) {
  const { series } = sketchSpec({ ...entry, points: [] });
  const theory = series.find(({ role }) => role === "theory");
  const isWhole = theory && !theory.dashed && !theory.y.includes(null);
  return isWhole ? [theory] : series.filter(({ role }) => role === "theory" || role === "simulation");
}

export function overlay({ text, axes }, { rounds }, entry, caption) {
  const truths = entry ? truthsOf(entry) : [];
  const panels = (rounds.length ? rounds : [null]).map((round, place) => {
    const series = (round?.sketches ?? []).map((sketch) => line("sketch", PENCIL, sketch));
    // Lines of the paper's colour keep the median and theory clear of the crowd.
    if (round) series.push(line("halo", "paper", round.median));
    for (const { shape, x, y } of truths) if (shape === "line") series.push(line("halo", "paper", { x, y }));
    if (place > 0) series.push(line("earlier median", "ink", rounds[place - 1].median));
    if (round) series.push(line("median", "ink", round.median));
    series.push(...truths);
    const chart = sketchChart();
    const frame = html("div", { class: "qt-room-frame" }, chart.el);
    // The more there are, the fainter each is, so that the dark parts show where the room agrees.
    const opacity = Math.min(0.8, Math.max(0.1, 3.2 / Math.sqrt(round?.answered ?? 1)));
    const heading = html("p", {}, round ? caption(round) : "Nobody answered.");
    const el = html("section", { style: `--sketch-opacity:${opacity}` }, heading, frame);
    const spec = { title: text, ...axes, series, layers: [...series.keys()], legend: [], marks: [], labels: [] };
    return { el, chart, frame, spec };
  });

  const swatch = (kind, words) => html("span", { "data-line": kind }, html("i"), words);
  const key = html("p", { class: "qt-room-key" },
    rounds.length > 0 && [swatch("sketch", "each sketch"), swatch("median", "median")],
    rounds.length > 1 && swatch("earlier", `median of round ${rounds[0].number}`),
    truths.map((truth) => swatch(truth.dashed ? "approximate" : truth.role, truth.label)));
  return {
    el: html("div", { class: "qt-room-overlay" }, html("div", { class: "qt-room-panels" }, panels.map(({ el }) => el)), key),
    draw() {
      for (const { chart, frame, spec } of panels) {
        chart.heightInEm = (TYPE * frame.clientHeight) / parseFloat(getComputedStyle(chart.el).fontSize);
        chart.draw(spec);
      }
    },
    close: () => panels.forEach(({ chart }) => chart.close()),
  };
}
