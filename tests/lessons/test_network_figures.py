"""The numbers that the two network lessons quote. Simulated ones may be off by five standard errors."""

import numpy as np
import pytest

import qteach as qt
from qteach.theory import mg1, mm1


def simulated(lab, customers, **options):
    net = lab.model
    net.set(**options)
    return qt.simulate(net, customers, seed=1, progress=False)


def slack(estimate):
    """Five standard errors as a fraction, from runs that are long enough for it to be small."""
    fraction = 2.2 * (estimate.high - estimate.mean) / estimate.mean
    assert fraction < 0.15
    return fraction


def split(direct):
    return (direct * mm1(direct, 10).W + (9 - direct) * 2 * mm1(9 - direct, 10).W) / 9


def test_routing(figures):
    says = figures("12")
    lab = says.lesson.names["lab"]
    says("W = 1/(μ − λ) = {} s", lab.theory.W)
    adaptive = simulated(lab, 5000, routing="adaptive").W
    for phrase in ("It is about {} s", "W comes to about {} s", "adaptive routing’s {} s"):
        says(phrase, adaptive, within=slack(adaptive))
    says("its W falls to {} s", mg1(9, 10, scv=0).W)
    says("An idle detour takes only {} s", 2 * mm1(0, 10).W)
    says("d + 1/μ | {} s | {} s", mm1(0, 10).W, 2 * mm1(0, 10).W)
    best = min(np.arange(3, 8, 0.01), key=split)
    says("With {} % sent direct", best / 9, within=0.02)
    says("it gives {} s", split(0.6 * 9))
    says("it gives {} s, and no split does better", split(best))
    says("1/(10 − 6) = {} s. The detour takes 2/(10 − 3) = {} s", mm1(6, 10).W, 2 * mm1(3, 10).W)
    says("so the mean is {} s", split(6))
    says("or about {} a second. So μ = 12.4 is enough: a cable {} % faster", 1 / 0.3, 12.4 / 10 - 1)
    assert mm1(9, 12.4).W < 0.3 < mm1(9, 12.3).W

    lab.set(routing="lowest-latency", cable="A–B", delay=0.1)
    assert lab.sim.path("A", "B") == ["A", "B"]
    lab.delay = 0.11
    moved, lab.routing = lab.theory.W, "fewest-hops"
    says("At d = 0.11 s all the traffic moves")
    says("W is {} s, where staying would have given {} s", moved, lab.theory.W)
    assert says.lesson.names["detour"].mark(str(moved)).correct


def mean_loss(net, cuts=300):
    """The mean number that a cut of A–B loses, and five standard errors of it."""
    sim, losses = qt.NetworkSimulation(net, seed=1), []
    for _ in range(cuts):
        sim.run(sim.now + net.detection_delay + 2)
        before = sim.dropped
        sim.cut("A", "B")
        sim.run(sim.now + net.detection_delay + 0.1)
        sim.repair("A", "B")
        losses.append(sim.dropped - before)
    assert sum(losses) == sim.dropped  # So a repair loses nothing.
    return np.mean(losses), 5 * np.std(losses) / cuts**0.5


def test_cuts_and_slosh(figures):
    says = figures("13")
    sea, centre = (says.lesson.names[name] for name in ("sea", "centre"))
    says("λ = {} packets a second to an island", sea.lam)
    says("μ = {} a second, and a signal takes d = {} s", sea.mu, sea.delay)
    says("takes them {} s", sea.detection_delay)
    on_cable, gap = sea.theory.L, sea.lam * sea.detection_delay
    says("about {} packets are on that cable", on_cable)
    says("{} + {} = {} packets. With T = 2 s it is {}", on_cable, gap, on_cable + gap, on_cable + 2 * sea.lam)
    says("λT = {}, and T = {} s", 8 - on_cable, (8 - on_cable) / sea.lam)
    for sea.detection_delay, quoted in ((0.4, 13), (0.15, 8)):
        mean, error = mean_loss(sea.model)
        assert mean == pytest.approx(quoted, abs=error)

    says("each send {} packets a second to a store", centre.lam / 4)
    says("Every cable can send {} a second", centre.mu)
    says("mean delay is W = {} s", centre.theory.W)
    says("offered {} packets a second and can send {}", centre.lam, centre.mu)
    rough, calm = (simulated(centre, 6000, routing="adaptive", smoothing=s).W for s in (0, 0.9))
    says("About {} s. The leaves", rough, within=slack(rough))
    says("W rises to about {} s", rough, within=slack(rough))
    says("Raise the smoothing to 0.9")
    says("W falls to about {} s", calm, within=slack(calm))
    assert simulated(centre, 3000).W.high < calm.low < calm.high < rough.low

    centre.cut("leaf 1", "spine 1")
    says("which is offered {} a second", 0.75 * centre.lam)
    says("about {} % of all packets", (45 * qt.theory.mm1k(45, centre.mu, centre.K).blocking) / centre.lam)
    assert simulated(centre, 3000, routing="adaptive", smoothing=0.9).blocking.high < 0.01
    says("carries 1,000,000 packets a second and takes 0.03 s")
    says("detected in 0.05 s")
    says("{} in flight, and {} more are sent into the gap: {} in all", 1e6 * 0.03, 1e6 * 0.05, 1e6 * 0.08)
    says.given("0.25")
