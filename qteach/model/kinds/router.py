"""The router."""

from collections.abc import Collection
from dataclasses import dataclass

from ..figures.metrics import towards
from .component import Component, Surroundings
from .knobs import Knob, Names, Steps
from .options import A_FLAG, NOT_GIVEN, Fields, Option, Takes, a_name
from .rules import OWN_POLICY, POLICY_WORDS, Named, Policy, policy_of
from .weights import MAX_WEIGHT


def _policy_knobs(router: "Router", model: Surroundings) -> list[Knob]:
    if callable(router.policy):
        return []
    return [Knob("policy", "policy", router.policy, Names(POLICY_WORDS))]


def _weight_knobs(router: "Router", model: Surroundings) -> list[Knob]:
    weights = model.weights(router.name)
    heaviest = max(weights.values(), default=1)
    if heaviest < 1:
        reach = Steps(0, 1, 0.01, MAX_WEIGHT)
    elif heaviest <= 9:
        reach = Steps(0, 10, 1 if router.rule.tokens else 0.1, MAX_WEIGHT)
    else:
        reach = Steps(0, MAX_WEIGHT, 1, MAX_WEIGHT)

    def knob(branch: str) -> Knob:
        def options(router: "Router", weight: float) -> Fields:
            return {"policy": router.policy, "weights": {branch: weight}}  # As its menu shows it.

        label = f"weight {towards(branch)}"
        return Knob("weight", label, weights[branch], reach, options, branch=branch, grey_with="weights")

    return [knob(branch) for branch in weights]


def _weights_have_no_effect(router: "Router", model: Surroundings) -> str:
    if router.rule.closes_branches or router.rule is OWN_POLICY:
        return ""
    return f"{router.title}: the weights have no effect under {router.rule.name!r}."


def _for_wrr(name: str, about: str) -> Option:
    def no_effect(router: "Router", model: Surroundings) -> str:
        return "" if router.rule.tokens else f"{router.title}: {name} has no effect, as only 'wrr' reads it."

    return Option(name, about, A_FLAG, no_effect=no_effect)


@dataclass(frozen=True)
class Router(Component):
    """A fork in the way. It takes no time and holds nobody.

    Its weights are kept with the model's links.
    """

    policy: Named = "round-robin"
    skip_full: bool = True
    reverse_order: bool = False
    caption: str | None = None

    keeps_customers = False
    options = (
        Option(
            "policy",
            "How it chooses. A function `(branches, rng)` or `(branches, rng, customer)` returns a branch.",
            a_name(POLICY_WORDS, lambda branches, rng: branches[-1]),
            default='`"round-robin"`, or `"weighted"` if there are weights',
            knobs=_policy_knobs,
        ),
        Option(
            "weights",
            f"A weight from 0 to {MAX_WEIGHT} for each branch. `connect` can give them too.",
            Takes('a list, a dict by branch, or text such as `"3 1"`', ([3, 1], [0, 1], [0.5, 1])),
            default="all 1",
            store=lambda *_: {},
            read=lambda _: NOT_GIVEN,
            knobs=_weight_knobs,
            no_effect=_weights_have_no_effect,
        ),
        _for_wrr("skip_full", 'Whether `"wrr"` passes over a branch that is full.'),
        _for_wrr("reverse_order", 'Whether `"wrr"` tries the branches from last to first.'),
        Option(
            "caption",
            "What a scene writes under it: `%p` is the packets passed, `%l` their bytes, `%d` those dropped.",
            Takes("text", ("%p passed",), lambda value, _: None if value is None else str(value)),
        ),
    )

    @property
    def rule(self) -> Policy:
        """All that is known of its policy."""
        return policy_of(self.policy)

    @property
    def shows_bytes(self) -> bool:
        """Whether its caption does."""
        return self.rule.tokens if self.caption is None else "%l" in self.caption

    def idle_options(self, model: Surroundings) -> list[str]:
        weights = set(model.weights(self.name).values())
        sentences = []
        if len(weights) > 1 and (sentence := _weights_have_no_effect(self, model)):
            sentences.append(sentence)
        if self.rule.compares and len(weights - {0}) > 1:
            sentences.append(f"{self.title}: weights other than 0 have no effect under {self.rule.name!r}.")
        return sentences + super().idle_options(model)

    def is_random(self, links_out: int) -> bool:
        return self.rule.random and links_out > 1

    def cannot_feed(self, target: Component, outputs: Collection[str]) -> str:
        return ""

    def captions(self, model: Surroundings) -> list[str]:
        return [self.rule.name]
