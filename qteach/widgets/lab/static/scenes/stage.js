// What scenes share: a canvas that keeps sharp, the theme's colours, and the line of counts.
import { html, setText } from "../../../shared/static/dom.js";

export const calm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

// A pen for `canvas`, cleared and scaled so that the picture is `width` by `height`.
export function freshPen(canvas, width, height) {
  const zoom = (canvas.clientWidth * devicePixelRatio) / width || 1;
  const [across, down] = [Math.round(width * zoom), Math.round(height * zoom)];
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = canvas.getContext("2d");
  pen.setTransform(zoom, 0, 0, zoom, 0, 0);
  pen.clearRect(0, 0, width, height);
  return pen;
}

export function palette(element) {
  const style = getComputedStyle(element);
  const names = ["paper", "ink", "muted", "rule", "simulation", "theory", "bad", "good", 0, 1, 2, 3, 4, 5, 6];
  return { font: style.fontFamily, ...Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--qt-${name}`)])) };
}

export class Counts {
  constructor() {
    this.el = html("span", { class: "qt-counts" });
  }

  draw(counts) {
    if (this.el.children.length !== counts.length) {
      this.el.replaceChildren(...counts.map(([name]) => html("span", { "data-count": name }, `${name} `, html("b"))));
    }
    counts.forEach(([, value], i) => setText(this.el.children[i].lastChild, value.toLocaleString("en")));
  }
}
