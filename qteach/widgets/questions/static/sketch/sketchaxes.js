// Ticks for the axes of a sketch. A stored sketch is drawn into the hand-in with no kernel to work them out.

const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹";

function roundStep(rough, whole) {
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  return whole ? Math.max(step, 1) : step;
}

function plain(value, digits = 10) {
  const size = Math.abs(value);
  if (size === 0 || (size >= 0.99e-4 && size < 1e7)) return String(+value.toPrecision(digits));
  const [mantissa, exponent] = value.toExponential(Math.min(digits, 7) - 1).split("e");
  const raised = String(+exponent).replace("-", "⁻").replace(/\d/g, (digit) => RAISED[digit]);
  return `${+mantissa === 1 ? "" : `${+mantissa}×`}10${raised}`;
}

export function label(axis, value, digits) {
  return axis.percent ? `${plain(value * 100, digits)} %` : plain(value, digits);
}

// A log axis runs from one power of ten to another.
function logarithmic(axis, count) {
  const top = Math.ceil(Math.log10(axis.high) - 1e-9);
  const bottom = Math.min(Math.floor(Math.log10(axis.low) + 1e-9), top - 1);
  const ticks = [];
  for (let power = top; power >= bottom; power -= Math.ceil((top - bottom) / (count + 1))) ticks.push(10 ** power);
  if (top - bottom === 1) ticks.push(2 * 10 ** bottom, 5 * 10 ** bottom);
  const value = (share) => 10 ** (bottom + share * (top - bottom));
  const share = (height) => (height > 0 ? (Math.log10(height) - bottom) / (top - bottom) : 0);
  return { low: 10 ** bottom, high: 10 ** top, ticks, value, share };
}

function linear({ low, high, whole }, count) {
  const step = roundStep((high - low) / count, whole);
  const ticks = [];
  for (let i = Math.ceil(low / step - 1e-9); i * step <= high + step * 1e-9 && ticks.length < 40; i++) {
    ticks.push(i * step);
  }
  return { ticks, value: (share) => low + share * (high - low), share: (value) => (value - low) / (high - low) };
}

// The axis with about `count` ticks. `value(share)` is what lies that far along it, from 0 to 1,
// and `share(value)` is the inverse.
export function scale(axis, count) {
  const fitted = (axis.log ? logarithmic : linear)(axis, Math.max(count, 2));
  return { ...axis, ...fitted, tick_labels: fitted.ticks.map((tick) => label(axis, tick)) };
}
