// A sketch's stored entry as a chart, for the page and for the hand-in.
import { html } from "./dom.js";
import { Chart } from "./chart.js";

export const SKETCH_HEIGHT = 21; // in em
const PENCIL = 2; // the theme's third hue, which neither theory nor simulation has

export function sketchSpec({ text, axes, points = [], theory, simulation }, marks = []) {
  const [x, y] = [0, 1].map((part) => points.map((point) => point[part]));
  const pencil = { role: PENCIL, x, y };
  const series = [];
  if (points.length || !theory) series.push({ ...pencil, shape: "line", label: "your sketch" });
  if (points.length === 1) series.push({ ...pencil, shape: "points" });
  if (theory?.y.some((value) => value != null)) {
    const label = theory.exact ? "theory" : "theory (approximate)";
    series.push({ ...theory, role: "theory", shape: "line", label, dashed: !theory.exact });
  }
  if (simulation) series.push({ ...simulation, role: "simulation", shape: "points", label: "simulated, 95 %" });
  return { title: text, ...axes, series, marks };
}

// The same picture whatever the student's screen, which then scales with the reader's.
export function sketchPicture(entry) {
  const chart = new Chart(SKETCH_HEIGHT);
  const easel = html("div", { class: "qt", style: "position:fixed;visibility:hidden;width:660px;font-size:15px" }, chart.el);
  document.body.append(easel);
  chart.draw(sketchSpec(entry));
  chart.close();
  chart.el.setAttribute("viewBox", `0 0 ${chart.width} ${chart.el.getAttribute("height")}`);
  easel.remove();
  return html("div", { class: "qt-pad" }, chart.el);
}
