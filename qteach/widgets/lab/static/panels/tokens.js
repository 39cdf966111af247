// A classifier's token buckets, and its latest choices as a strip.
import { html } from "../../../shared/static/dom.js";

const MOST_DRAWN = 20; // A bucket with more tokens is a bar.
const hue = (index) => `--qt-hue:var(--qt-${index ?? "bad"})`;

function bucket({ name, tokens, weight, full }, index) {
  const contents =
    weight > MOST_DRAWN
      ? html("span", { class: "qt-level" }, html("i", { style: `width:${(100 * tokens) / weight}%` }))
      : html("span", { class: "qt-coins" }, Array.from({ length: weight }, (_, i) => html("i", { class: i < tokens ? "qt-held" : null })));
  const count = html("span", { class: "qt-note" }, `${tokens} of ${weight}${full ? ", queue full" : ""}`);
  return html("div", { class: "qt-bucket", style: hue(index) }, html("span", {}, name), contents, count);
}

export class Tokens {
  constructor() {
    this.el = html("div", { class: "qt-tokens" });
  }

  draw({ buckets, choices }) {
    const strip = choices.map((branch) => html("b", { style: hue(branch) }, String(branch ?? "✕")));
    this.el.replaceChildren(
      ...buckets.map(bucket),
      html("p", { class: "qt-note" }, "Latest choices, the newest last"),
      html("div", { class: "qt-strip" }, strip),
    );
  }
}
