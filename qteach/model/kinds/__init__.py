"""The kinds of component. Each file declares one, with all its options."""

from .by_number import ByNumber
from .component import Component, Timed
from .delay import Delay
from .generator import Generator
from .options import ByClass
from .population import Population
from .queue import Queue
from .router import Router
from .server import Server
from .sink import Sink

# Those that `Model.add` and saved models know, by name.
KINDS: dict[str, type[Component]] = {
    one.kind: one for one in (Generator, Population, Queue, Server, Delay, Router, Sink)
}

__all__ = [
    "KINDS",
    "ByClass",
    "ByNumber",
    "Component",
    "Delay",
    "Generator",
    "Population",
    "Queue",
    "Router",
    "Server",
    "Sink",
    "Timed",
]
