// A teacher's text with its formulas, which drawing/maths.py has turned into MathML as data.

const MATHML = "http://www.w3.org/1998/Math/MathML";
// The data may come from a file that somebody has edited, so only what lays out a formula is let through.
const TAG = /^m(ath|row|i|n|o|text|space|sub|sup|subsup|frac|sqrt|root|under|over|underover|table|tr|td|style|padded|phantom|enclose)$/;
const ATTRIBUTE = /^(display|displaystyle|scriptlevel|math(variant|color|size)|stretchy|fence|form|accent(under)?|movablelimits|largeop|linethickness|[lr]space|m(in|ax)size|width|height|depth|voffset|columnalign)$/;
const DEEPEST = 60;

// "5 %" and "K = 10" should not break across lines.
const unbroken = (text) => text.replace(/(\d) %/g, "$1\u00a0%").replaceAll(" = ", "\u00a0=\u00a0");

function node(piece, depth) {
  if (typeof piece === "string") return piece;
  if (!TAG.test(piece?.tag) || !Array.isArray(piece.children) || depth > DEEPEST) return "";
  const element = document.createElementNS(MATHML, piece.tag);
  for (const [name, value] of Object.entries(piece.attributes ?? {})) {
    if (ATTRIBUTE.test(name) && typeof value === "string") element.setAttribute(name, value);
  }
  for (const child of piece.children) element.append(node(child, depth + 1));
  // A browser would swap the letter for a mathematical italic, which many a phone has no font for.
  if (piece.tag === "mi" && element.textContent.length === 1 && !element.hasAttribute("mathvariant")) {
    element.setAttribute("class", "qt-variable");
  }
  return element;
}

// Children for an element. `maths` has the pieces of each text that is not plain.
export function rich(text, maths) {
  const pieces = Array.isArray(maths?.[text]) ? maths[text] : [text];
  return pieces.map((piece) => node(piece, 0));
}

// The same, for the wording of a task.
export const richTask = (text, maths) => rich(text, maths).map((part) => (typeof part === "string" ? unbroken(part) : part));
