"""Where a network's nodes and their labels go on the page, with or without coordinates to start from."""

import math
from dataclasses import dataclass

import numpy as np

from ..model.networks.network import Network, Node

RADIUS = 8  # Of a node, in pixels.
LETTER, LINE = 7.4, 14  # The room that a label takes.
LONGEST_LABEL = (14, 26)  # Letters, on a narrow page and on a wide one.
MOST_STRETCH = 4.5  # A map is decoration, and may be pulled this far out of shape to fill the page.
MOST_TIDIED = 150  # Nodes. Beyond it, tidying would be slow and could not make room anyway.
SIDES = np.array([(0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1)], float)


@dataclass
class NodeLabel:
    text: str
    x: float  # Its centre.
    y: float


class MapLayout:
    """`points` and `labels` by node, in pixels from the top left. A label with no room is left out."""

    def __init__(self, net: Network, width: float) -> None:
        count = len(net.nodes)
        order = {node: i for i, node in enumerate(net.nodes)}
        self._cables = np.array([[order[a], order[b]] for a, b in net.links], int).reshape(-1, 2)
        tall = 235 + 12 * max(count - 7, 0) if width > 700 else 200 + 17 * max(count - 3, 0)
        self.width = width
        self.height = min(tall, 560 if width > 700 else 760)
        self._margin = np.array([min(60, width / 14), 34 if count < 20 else 24])
        self._room = np.array([self.width, self.height]) - 2 * self._margin

        points = self._fitted(_completed(net, self._cables))
        if 1 < count <= MOST_TIDIED:
            points = self._tidied(points, min(0.62 * math.sqrt(self._room.prod() / count), 70))
        points = (points + self._margin).round(1)
        self.points: dict[Node, list[float]] = dict(zip(net.nodes, points.tolist(), strict=True))
        first = dict.fromkeys([*(node for flow in net.flows for node in flow), *net.nodes])
        self.labels = self._labelled(points, {node: net.nodes[node] for node in list(first)[:MOST_TIDIED]})

    def _fitted(self, points: np.ndarray) -> np.ndarray:
        points = points / (abs(points).max() or 1) * (1, -1)
        spans = np.ptp(points, axis=0)
        scales = self._room / np.maximum(spans, 1e-12)
        scales = np.minimum(scales, MOST_STRETCH * scales.min())
        return (points - points.min(axis=0) - spans / 2) * scales + self._room / 2

    def _tidied(self, points: np.ndarray, gap: float) -> np.ndarray:
        """Move nodes off each other, and off cables that are not theirs."""
        count = len(points)
        if (_distances(points) + gap * np.eye(count)).min() < gap / 2:
            # Halfway to even spacing, so that one far island does not squeeze the mainland.
            ranks = np.sign(points[:, None] - points).sum(axis=1) / (count - 1)
            points = (points + (ranks + 1) / 2 * self._room) / 2
        a, b = self._cables.T
        foreign = (np.arange(count)[:, None] != a) & (np.arange(count)[:, None] != b)
        points = points + 0.02 * _circle(count)  # Nodes on one spot need a direction to part in.
        for _ in range(min(80, 1_000_000 // (foreign.size + 1) + 5)):
            from_nodes = _push(points[:, None] - points, gap)
            from_cables = _push(_from_segments(points, points[a], points[b]), gap / 3) * foreign[..., None]
            moves = from_nodes.sum(axis=1) + from_cables.sum(axis=1)
            for end in (a, b):  # A cable gives way too, or a node between two would be trapped.
                np.subtract.at(moves, end, from_cables.sum(axis=0) / 2)
            if abs(moves).max() < 0.2:
                break
            points = np.clip(points + np.clip(0.4 * moves, -8, 8), 0, self._room)
        return points

    def _labelled(self, points: np.ndarray, names: dict[Node, str]) -> dict[Node, NodeLabel]:
        """Each label takes the side of its node that covers least cable, and no node or other label."""
        a, b = points[self._cables.T]
        along = (a + np.linspace(0, 1, 60)[:, None, None] * (b - a)).reshape(-1, 2)
        weights = np.tile(np.hypot(*(b - a).T), 60)
        taken = [(point, np.array([RADIUS, RADIUS])) for point in points]
        labels, longest = {}, LONGEST_LABEL[self.width > 700]
        for node, name in names.items():
            text = name if len(name) <= longest else name[: longest - 1] + "…"
            half = np.array([LETTER * len(text) + 4, LINE]) / 2
            centres, halves = map(np.array, zip(*taken, strict=True))
            options: list[tuple[float, int, np.ndarray]] = []
            for side in SIDES:
                centre = self.points[node] + side * half + side / np.hypot(*side) * (RADIUS + 5)
                centre = np.clip(centre, half, (self.width, self.height) - half)
                if not (abs(centres - centre) < halves + half).all(axis=1).any():
                    covered = weights[(abs(along - centre) < half + 6).all(axis=1)].sum()
                    options.append((covered, len(options), centre))
            if options:
                centre = min(options)[2]
                taken.append((centre, half))
                labels[node] = NodeLabel(text, *centre.round(1).tolist())
        return labels


def _circle(count: int) -> np.ndarray:
    turns = 2.4 * np.arange(count)
    return np.column_stack([np.cos(turns), np.sin(turns)])


def _distances(points: np.ndarray) -> np.ndarray:
    return np.hypot(*(points[:, None] - points).T)


def _from_segments(points: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """To each point, from the nearest place on each segment."""
    offsets, lines = points[:, None] - a, b - a
    shares = (offsets * lines).sum(axis=2) / np.maximum((lines * lines).sum(axis=1), 1e-12)
    return offsets - shares.clip(0, 1)[..., None] * lines


def _push(offsets: np.ndarray, reach: float) -> np.ndarray:
    lengths = np.linalg.norm(offsets, axis=2, keepdims=True)
    return offsets / np.maximum(lengths, 1e-12) * np.maximum(reach - lengths, 0)


def _hops(count: int, cables: np.ndarray) -> np.ndarray:
    """Hops between any two nodes. Separate components are put a middling distance apart."""
    import networkx

    graph = networkx.empty_graph(count)
    graph.add_edges_from(cables.tolist())
    hops = np.full((count, count), -1.0)
    for node, lengths in networkx.all_pairs_shortest_path_length(graph):
        hops[node, list(lengths)] = list(lengths.values())
    return np.where(hops < 0, hops.max() / 2 + 0.7, hops)


def _completed(net: Network, cables: np.ndarray) -> np.ndarray:
    """The given positions, and the others by stress majorisation: distance on the page follows hops."""
    count = len(net.nodes)
    points = np.array([net.positions.get(node, (0, 0)) for node in net.nodes], float)
    given = np.array([node in net.positions for node in net.nodes])
    if count == 1 or given.all() and np.ptp(points, axis=0).any():
        return points
    hops = _hops(count, cables)
    weights = 1 / (hops + np.eye(count)) ** 4 - np.eye(count)
    if given.sum() > 2 and np.ptp(points[given], axis=0).any():
        points /= abs(points).max()
        among = np.ix_(given, given)
        points *= hops[among].mean() / _distances(points[given]).mean()
        nearby = weights[~given][:, given]
        among_neighbours = nearby @ points[given] / nearby.sum(axis=1, keepdims=True)
        # A little outwards, or it may settle on the crowded side of them.
        points[~given] = 1.4 * among_neighbours - 0.4 * points[given].mean(axis=0)
    else:  # Classical scaling, which puts the longest extent across the page.
        given[:] = False
        squares = hops**2 - (hops**2).mean(axis=0)
        values, vectors = np.linalg.eigh(squares.mean(axis=1, keepdims=True) - squares)
        points = (vectors * np.sqrt(abs(values) / 2))[:, [-1, -2]]
        points *= np.where(points[0] > 0, -1, 1)  # The first node goes to the left.
        weights = np.sqrt(weights)
    points[~given] += 0.1 * _circle(count)[~given]
    for _ in range(200 if count <= MOST_TIDIED else 8):
        pull = weights * hops / np.maximum(_distances(points), 1e-9)
        wanted = (weights - pull) @ points + pull.sum(axis=1, keepdims=True) * points
        points[~given] = (points + wanted / weights.sum(axis=1, keepdims=True))[~given] / 2
    return points
