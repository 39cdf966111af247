"""Walks over a directed graph, given as {node: its successors}."""

from collections.abc import Iterable, Mapping

Graph = Mapping[str, Iterable[str]]


def reachable(graph: Graph, start: str) -> set[str]:
    """Every node one or more steps from `start`, which includes `start` only if it lies on a loop."""
    seen: set[str] = set()
    frontier = [start]
    while frontier:
        for node in graph.get(frontier.pop(), ()):
            if node not in seen:
                seen.add(node)
                frontier.append(node)
    return seen


def reverse(graph: Graph) -> dict[str, list[str]]:
    sources: dict[str, list[str]] = {node: [] for node in graph}
    for node, targets in graph.items():
        for target in targets:
            sources[target].append(node)
    return sources


def flow_order(graph: Graph) -> tuple[list[str], set[tuple[str, str]]]:
    """The nodes with each after those that feed it, and the feedback links for which that fails."""
    finished: dict[str, None] = {}
    path: set[str] = set()
    feedback = set()

    def visit(node: str) -> None:
        path.add(node)
        for target in graph[node]:
            if target in path:
                feedback.add((node, target))
            elif target not in finished:
                visit(target)
        path.remove(node)
        finished[node] = None

    fed = {target for targets in graph.values() for target in targets}
    for node in sorted(graph, key=fed.__contains__):
        if node not in finished:
            visit(node)
    return list(reversed(finished)), feedback
