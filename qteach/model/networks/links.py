"""`Link`: one cable of a network."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from ..inputs.values import limit, number, one_of

Node = Hashable
Pair = tuple[Node, Node]


@dataclass(frozen=True)
class Link:
    """Each direction sends at rate `mu`, has room for `K` packets, and then takes `delay` to cross."""

    mu: float
    delay: float
    K: int | None

    def edited(self, ends: Pair, **options: Any) -> "Link":
        what = f"Link {ends[0]!r}–{ends[1]!r}"
        for option in options:
            one_of(option, f"{what}: an option", ("mu", "delay", "K"))
        new = replace(self, **options)
        return Link(
            number(new.mu, f"{what}: mu", positive=True),
            number(new.delay, f"{what}: delay"),
            limit(new.K, f"{what}: K, which counts the packet being sent,", least=1),
        )
