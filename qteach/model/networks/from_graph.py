"""What `Network.from_networkx` reads from a graph, and what it has to say about it."""

import inspect
import math
import re
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from numbers import Real
from typing import Any

from ..inputs.values import refusal
from .links import Link, Node, Pair

USUAL = Link(mu=10, delay=0, K=20)
NAMES = ("id", "key", "label", "name")  # They may be numbers, but say nothing of speed.
MISSING = object()


class _Watched(dict[Hashable, Any]):
    """An edge's attributes. It notes in `read` which were asked for."""

    def __init__(self, data: Mapping[Hashable, Any], read: set[Hashable]) -> None:
        super().__init__(data)
        self.read = read

    def __getitem__(self, name: Hashable) -> Any:
        self.read.add(name)
        return super().__getitem__(name)

    def get(self, name: Hashable, default: Any = None) -> Any:
        self.read.add(name)
        return super().get(name, default)


class GraphReader:
    """Each of `options` is a number, an attribute's name or a function. `remarks` are for a warning."""

    def __init__(self, graph: Any, options: dict[str, Any]) -> None:
        self.graph = graph
        self.options = options
        self.remarks: list[str] = []
        numbers = {name: v for name, v in options.items() if not (isinstance(v, str) or callable(v))}
        self._fallback = USUAL.edited(("any", "any"), **numbers)
        self._attributes = {name: None for _, _, data in graph.edges(data=True) for name in data}
        for name, option in options.items():
            if isinstance(option, str) and option not in self._attributes:
                raise ValueError(refusal(option, f"The edge attribute for {name}", self._attributes))
        self._read: set[Hashable] = set()
        self._given: Counter[str] = Counter()  # How many edges had their own value for each option.

    def cables(self) -> dict[Pair, Link]:
        bundles: dict[Pair, list[Link]] = {}
        loops = 0
        for a, b, data in self.graph.edges(data=True):
            if a == b:
                loops += 1
            else:
                bundles.setdefault((a, b), []).append(self._link(a, b, data))
        cables: dict[Pair, Link] = {}
        for (a, b), bundle in bundles.items():
            if (b, a) not in cables:
                cables[a, b] = _merged(bundle)
            elif cables[b, a] != _merged(bundle):
                raise ValueError(
                    f"The edges {a!r}→{b!r} and {b!r}→{a!r} differ in mu, delay or K, but a link is "
                    "symmetric. Make them agree, or pass graph.to_undirected()."
                )
        if loops:
            self.remarks.append(f"Self-loops were left out: {loops:,}.")
        self._remark_on_shape(bundles)
        self._remark_on_attributes(sum(map(len, bundles.values())))
        return cables

    def _link(self, a: Node, b: Node, data: Mapping[Hashable, Any]) -> Link:
        given = {}
        for name, option in self.options.items():
            edge = _Watched(data, self._read)
            if callable(option):
                value = _call(option, name, a, b, edge)
            else:
                value = _numeric(edge.get(option if isinstance(option, str) else name, MISSING))
            # nan is an empty cell, and so is None, except that for K it means no limit.
            empty = value is MISSING or (value is None and name != "K")
            if not empty and not (isinstance(value, float) and math.isnan(value)):
                given[name] = value
            elif isinstance(option, str) or callable(option):
                raise ValueError(
                    f"The edge {a!r}–{b!r} has no value for {name}. Give it one, or give a function that has "
                    f"a default, as in {name}=lambda edge: edge.get('name', {getattr(USUAL, name)})."
                )
        self._given.update(given.keys())
        return self._fallback.edited((a, b), **given)

    def _remark_on_shape(self, bundles: dict[Pair, list[Link]]) -> None:
        if parallel := [ends for ends, bundle in bundles.items() if len(bundle) > 1]:
            self.remarks.append(
                "Parallel edges were merged, with their mu and K added and their least delay: "
                f"{_some(parallel, '–')}."
            )
        if self.graph.is_directed() and (one_way := [(a, b) for a, b in bundles if (b, a) not in bundles]):
            self.remarks.append(
                f"One-way edges were made two-way, as every link is: {_some(one_way, '→')}. "
                "Pass graph.to_undirected() if that is what you want."
            )

    def _remark_on_attributes(self, edges: int) -> None:
        for name in self.options:
            if 0 < self._given[name] < edges:
                self.remarks.append(
                    f"Edges with no value for {name} were given {getattr(self._fallback, name)}: "
                    f"{edges - self._given[name]:,} of {edges:,}."
                )
        unread = {
            name: None
            for _, _, data in self.graph.edges(data=True)
            for name, value in data.items()
            if name not in self._read and str(name).lower() not in NAMES and _is_quantity(value)
        }
        if unread and not all(self._given[name] for name in ("mu", "delay")):
            names = ", ".join(map(repr, list(unread)[:12]))
            self.remarks.append(
                f"These edge attributes were not read: {names}. To use one, "
                f"give mu=, delay= or K= its name, such as {next(iter(unread))!r}, or a function."
            )


def _call(function: Callable[..., Any], name: str, a: Node, b: Node, edge: _Watched) -> Any:
    """It may take the attributes alone, or the two ends first, as networkx's own functions of edges do."""
    try:
        inspect.signature(function).bind(edge)
    except (TypeError, ValueError):
        arguments: tuple[Any, ...] = (a, b, edge)
    else:
        arguments = (edge,)
    try:
        return function(*arguments)
    except Exception as error:
        raise ValueError(
            f"The function for {name} failed on the edge {a!r}–{b!r} with {error!r}. It is given the edge's "
            f"attributes, which are {list(edge)!r:.200}."
        ) from error


def _merged(bundle: list[Link]) -> Link:
    places = [link.K for link in bundle if link.K is not None]
    room = sum(places) if len(places) == len(bundle) else None
    return Link(sum(link.mu for link in bundle), min(link.delay for link in bundle), room)


def _some(pairs: list[Pair], joint: str) -> str:
    a, b = pairs[0]
    return f"{a!r}{joint}{b!r}" + (f" and {len(pairs) - 1:,} more" if len(pairs) > 1 else "")


def _is_quantity(value: Any) -> bool:
    """A number, or text such as "10 Gbps"."""
    if isinstance(value, str):
        return bool(re.match(r"\s*\.?\d", value))
    return isinstance(value, Real) and not isinstance(value, bool)


def _numeric(value: Any) -> Any:
    """Graph files often store numbers as text."""
    try:
        return float(value.strip() or "nan") if isinstance(value, str) else value
    except ValueError:
        return value


def point_of(pos: Any) -> tuple[float, float] | None:
    try:
        x, y = map(float, pos.strip('"!()[] ').split(",")[:2] if isinstance(pos, str) else pos[:2])
    except (TypeError, ValueError, LookupError, OverflowError):
        return None
    return (x, y) if math.isfinite(x + y) else None


def positions_of(graph: Any) -> dict[Node, tuple[float, float]]:
    """From `pos`, or else from longitude and latitude, narrowed as on a map of that region."""
    plane, globe = {}, {}
    for key, data in graph.nodes(data=True):
        fields = {str(name).lower(): value for name, value in data.items()}
        east = fields.get("longitude", fields.get("lon"))
        if point := point_of(fields.get("pos")):
            plane[key] = point
        if point := point_of((east, fields.get("latitude", fields.get("lat")))):
            globe[key] = point
    if len(plane) >= len(globe):
        return plane
    narrowing = math.cos(math.radians(sum(y for _, y in globe.values()) / len(globe)))
    return {key: (x * narrowing, y) for key, (x, y) in globe.items()}
