// From an axis and its data to a scale with readable ticks.

const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹";

function roundStep(rough, whole) {
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  return whole ? Math.max(step, 1) : step;
}

export function plain(value, digits = 10) {
  const size = Math.abs(value);
  if (size === 0 || (size >= 0.99e-4 && size < 1e7)) return String(+value.toPrecision(digits));
  const [mantissa, exponent] = value.toExponential(Math.min(digits, 7) - 1).split("e");
  const raised = String(+exponent).replace("-", "⁻").replace(/\d/g, (digit) => RAISED[digit]);
  return `${+mantissa === 1 ? "" : `${+mantissa}×`}10${raised}`;
}

export function label(axis, value, digits) {
  if (axis.names) return axis.names[value] ?? "";
  return axis.percent ? `${plain(value * 100, digits)} %` : plain(value, digits);
}

function logarithmic(axis, values, count) {
  const positive = values.filter((value) => value > 0);
  const top = Math.ceil(Math.log10(axis.high || (positive.length ? Math.max(...positive) : 1)) - 1e-9);
  const least = axis.low || Math.max(Math.min(...positive, 10 ** (top - 1)), 10 ** (top - 7));
  const bottom = Math.min(Math.floor(Math.log10(least) + 1e-9), top - 1);
  const ticks = [];
  for (let power = top; power >= bottom; power -= Math.ceil((top - bottom) / (count + 1))) ticks.push(10 ** power);
  if (top - bottom === 1) ticks.push(2 * 10 ** bottom, 5 * 10 ** bottom);
  return {
    ticks,
    share: (value) => (value > 0 ? (Math.log10(value) - bottom) / (top - bottom) : -1),
    value: (share) => 10 ** (bottom + share * (top - bottom)),
  };
}

function linear(axis, values, count) {
  let low = axis.low ?? Math.min(...values, axis.high ?? Infinity);
  let high = axis.high ?? Math.max(...values, axis.atLeast ?? -Infinity);
  if (!Number.isFinite(low)) low = 0;
  if (!(high > low)) high = low + 1;
  const step = axis.names ? 1 : roundStep((high - low) / count, axis.whole);
  if (axis.low == null) low = Math.floor(low / step + 1e-9) * step;
  if (axis.high == null) high = Math.max(Math.ceil(high / step - 1e-9) * step, low + step);
  const ticks = [];
  for (let i = Math.ceil(low / step - 1e-9); i * step <= high + step * 1e-9 && ticks.length < 40; i++) {
    ticks.push(i * step);
  }
  return { ticks, share: (value) => (value - low) / (high - low), value: (share) => low + share * (high - low) };
}

// `share` runs from 0 to 1 along the axis, and `value` is its inverse.
export function scale(axis, values, count) {
  return (axis.log ? logarithmic : linear)(axis, values.filter((value) => value != null), Math.max(count, 2));
}
