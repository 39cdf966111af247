// The geometry of a map's cables.

export const NODE = 8; // A node's radius.
const REACH = 11; // How far from a cable, or from the middle of its cross, a click still counts.

// One direction of a cable. `at` is a point some way along it, and some pixels to its right.
export function lane([x1, y1], [x2, y2]) {
  const length = Math.hypot(x2 - x1, y2 - y1) || 1;
  const [dx, dy] = [(x2 - x1) / length, (y2 - y1) / length];
  const at = (way, side) => [x1 + dx * way - dy * side, y1 + dy * way + dx * side];
  const line = (side, inset = 0) => `M${at(inset, side)}L${at(length - inset, side)}`;
  const distance = ([x, y]) => {
    const [nearX, nearY] = at(Math.min(Math.max((x - x1) * dx + (y - y1) * dy, 0), length), 0);
    return Math.hypot(x - nearX, y - nearY);
  };
  const fromMiddle = ([x, y]) => Math.hypot(x - (x1 + x2) / 2, y - (y1 + y2) / 2);
  return { length, dx, at, line, distance, fromMiddle, mouth: Math.min(NODE + 18, length * 0.3) };
}

// Which of `cables` a point means, or -1. Where cables cross, whichever is drawn on top would be a poor guess.
export function cableAt(point, cables, cuts) {
  const nearest = (indices, measure) => indices.sort((a, b) => measure(cables[a]) - measure(cables[b]))[0];
  const crosses = cuts.filter((i) => cables[i].fromMiddle(point) <= REACH);
  const near = [...cables.keys()].filter((i) => cables[i].distance(point) <= REACH);
  // Of two that are about as near, it means the one whose middle is nearer.
  const remoteness = (cable) => cable.distance(point) + Math.min(cable.fromMiddle(point) / 10, 2);
  return nearest(crosses, (cable) => cable.fromMiddle(point)) ?? nearest(near, remoteness) ?? -1;
}
