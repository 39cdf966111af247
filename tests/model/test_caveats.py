"""Weights need no policy, and an option that has no effect is named wherever figures are shown."""

import pytest

import qteach as qt


def fork(policy=None, weight=None, **options):
    model = qt.Model()
    model.generator("door", rate=1)
    model.router("split", policy, **options)
    model.connect("door", "split")
    for name in ("a", "b"):
        model.queue(name)
        model.server(f"desk {name}", rate=2)
        model.connect("split", name, f"desk {name}", weight=weight if name == "a" else None)
    return model


def changed(model, name, **options):
    model.set(name, **options)
    return model


@pytest.mark.parametrize(
    "model", [fork(weights=[9, 1]), fork(weight=9), changed(fork(), "split", weights="9 1")]
)
def test_weights_with_no_policy_mean_weighted(model):
    assert qt.predict(model)["split"].shares == pytest.approx({"a": 0.9, "b": 0.1})
    result = qt.simulate(model, customers=5000, seed=1)
    assert result["split"].shares["a"].mean == pytest.approx(0.9, abs=0.01)
    assert result.note == ""


def test_a_policy_that_was_named_stays():
    assert fork()["split"].policy == "round-robin"
    named_later = changed(fork(), "split", policy="round-robin")
    for model in (fork("round-robin"), named_later):
        assert changed(model, "split", weights=[9, 1])["split"].policy == "round-robin"


def two_classes(**options):
    model = qt.Model.single_queue(1, 4)
    model.generator("others", rate=1, **options)
    model.connect("others", "queue")
    return model


def never_lost():
    model = qt.Model.single_queue(1, 2)
    model.sink("gone")
    model.connect("queue", "gone", when="lost")
    return model


def station(K=None, **options):
    return changed(qt.Model.single_queue(1, 2, K=K), "queue", **options)


IDLE = {
    "The priority of 'others'": two_classes(priority=1),
    "The weight of 'others'": two_classes(weight=2),
    "The size of 'others'": two_classes(size=qt.Exponential(1)),
    "the weights have no effect under 'round-robin'": fork("round-robin", 9),
    "the weights have no effect under 'random'": fork("random", 0),
    "weights other than 0": fork("shortest-queue", 9),
    "skip_full": fork(skip_full=False),
    "reverse_order": fork(reverse_order=True),
    "only one class": station(discipline="priority"),
    "its discipline has no effect": station(K=1, discipline="lifo"),
    "its patience has no effect": station(K=1, patience=qt.Fixed(1)),
    "never full": station(when_full="hold"),
    "loses nobody": never_lost(),
}


@pytest.mark.parametrize("words", IDLE)
def test_an_option_with_no_effect_is_named_in_the_result_and_the_prediction(words):
    model = IDLE[words]
    result = qt.simulate(model, customers=100, seed=1)
    assert words in result.note and result.note in repr(result)
    assert words in qt.predict(model).note


def test_nothing_is_said_of_an_option_that_is_read():
    def first(waiting, rng):
        return waiting[0]

    for model in [
        changed(two_classes(priority=1), "queue", discipline="preemptive"),
        changed(two_classes(weight=2), "queue", discipline="wfq"),
        changed(two_classes(size=0.1), "server", speed=8),
        changed(two_classes(priority=1, size=3), "queue", discipline=first),
        fork("wrr", 2, skip_full=False, reverse_order=True),
        fork("two-choices", 0),
    ]:
        assert qt.simulate(model, customers=100, seed=1).note == ""


def test_a_policy_of_ones_own_is_not_said_to_read_the_queues():
    theory = qt.predict(fork(lambda branches, rng, customer: branches[customer.size > 1]))
    for part in (theory, theory["split"], theory["a"]):
        assert "your own function" in part.note and "queues" not in part.note
