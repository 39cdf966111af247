"""Loops with no way out, and routers with very many paths between them."""

import math

import pytest

import qteach as qt


def merry_go_round(**arrivals):
    model = qt.Model()
    model.generator("door", **arrivals)
    model.delay("ride", qt.Exponential(1))
    model.connect("door", "ride", "ride")
    return model


def ladder(rungs):
    """Each router feeds the next two, so the paths are as many as a Fibonacci number."""
    model = qt.Model()
    model.generator("door", rate=1)
    names = [f"router {i}" for i in range(rungs)]
    for name in names:
        model.router(name, policy="random")
    for end in ("left", "right"):
        model.queue(end, waiting_places=1)
        model.server(f"{end} server", rate=1)
        model.connect(end, f"{end} server")
    names += ["left", "right"]
    model.connect("door", names[0])
    for i in range(rungs):
        model.connect(names[i], names[i + 1])
        model.connect(names[i], names[i + 2])
    return model


@pytest.mark.parametrize(
    "run",
    [
        qt.simulate,
        lambda model: qt.simulate(model, until=100_000),
        lambda model: qt.Simulation(model).run(until=100_000),
        lambda model: qt.Lab(model).advance(100_000),
    ],
)
def test_a_long_run_of_a_delay_that_feeds_itself_is_refused(run):
    with pytest.raises(ValueError, match="Delay 'ride' is in a loop with no way out"):
        run(merry_go_round(rate=1))


def test_a_short_run_of_it_keeps_everyone():
    sim = qt.Simulation(merry_go_round(rate=1), seed=1)
    sim.run(until=50)
    assert sim.inside == sim.generated > 0


def test_a_closed_loop_has_no_steady_state_only_if_arrivals_never_end():
    assert not qt.predict(merry_go_round(rate=1)).stable
    found = qt.predict(merry_go_round(interarrival=qt.Replay([1, 1, 1])))
    assert found.stable and math.isnan(found.L) and "until the replay ends" in found.note


def test_a_ladder_of_routers_is_predicted_simulated_and_shown():
    """With 10¹² paths, anything that followed each would never finish."""
    model = ladder(60)
    lost = sum(share * qt.theory.mm1k(share, 1, 2).blocking for share in (2 / 3, 1 / 3))
    assert qt.predict(model).blocking == pytest.approx(lost)
    assert qt.simulate(model, 500, seed=1).blocking.mean == pytest.approx(lost, abs=0.03)
    for policy in ("wrr", "shortest-queue"):
        model.set("router 0", policy=policy)
        lab = qt.Lab(model)
        lab.advance(20)
        assert lab.sim.completed > 0
        assert "over 1,000 ways" in qt.predict(model).note
