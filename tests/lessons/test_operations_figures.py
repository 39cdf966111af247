"""Every number that lessons 18 to 23 quote. See test_figures.py."""

import math
from itertools import count

import numpy as np
import pytest

import qteach as qt
from qteach.theory import erlang_a, erlang_c, mmc, mva

TARGET = 20 / 60


def named(says, name):
    assert says.lesson.shown
    return says.lesson.names[name]


def first(values, holds):
    return next(value for value in values if holds(value))


def test_staffing(figures):
    says = figures("18")

    def level(c, lam=48, t=TARGET):
        return mmc(lam, 1, c).service_level(t)

    def fewest(lam, t):
        return first(count(lam), lambda c: level(c, lam, t) >= 0.8)

    assert qt.predict(named(says, "centre")).service_level(TARGET) == level(49)
    says.given("48 49 50 52 53 20 30 80 60 480 90")
    says("With 49 agents it is {} %", level(49))
    says("which is {} % more agents", 4 / 49)
    says("About {} % ¶ About 60", level(49) * 53 / 49)
    says("from {} % to {} %. In", level(49), level(50))
    says("52 agents, for {} %, and to 53, for {} %", level(52), level(53))
    assert level(53) > 0.9 and level(53, 52) == pytest.approx(level(49), abs=0.01)
    says("It is {} % with 49 agents, and {} % with 53", erlang_c(48, 49), erlang_c(48, 53))
    centre = mmc(48, 1, 50)
    says("mean wait is {} s ({} minutes)", 60 * centre.Wq, centre.Wq)
    says("percentile is {} s ({} minutes)", 60 * centre.wait_percentile(90), centre.wait_percentile(90))
    small, large = fewest(48, 0), fewest(480, 0)
    says("With {} spare agents", small - 48)
    says("Still 8 ¶ About {} ¶", large - 480)
    says(
        "is about {}. A load of 48 then needs {} agents, who are busy {} %",
        (large - 480) / 480**0.5,
        small,
        48 / small,
    )
    says("480 needs {}, who are busy {} %", large, 480 / large)
    c = fewest(60, TARGET)
    says(
        "It takes {}, who answer {} % in time. With {} it would be {} %",
        c,
        level(c, 60),
        c - 1,
        level(c - 1, 60),
    )
    assert c - 60 == fewest(48, TARGET) - 48 == 4
    c = fewest(12, 0)
    says(
        "suggests {}. But {} agents just miss, with {} %, so it takes {}.",
        12 + 1.1 * 12**0.5,
        c - 1,
        level(c - 1, 12, 0),
        c,
    )
    says("busy only {} %", 12 / c)
    says("chance of waiting is {}.", erlang_c(48, 52))
    says("or {} %. Those", 1 - level(52, t=0.5))
    says("which is {} s.", 60 * mmc(48, 1, 52).Wq / erlang_c(48, 52))


def test_hanging_up(figures):
    says = figures("19")

    def centre(c=50, patience=2, lam=48):
        return erlang_a(lam, 1, c, 1 / patience)

    assert qt.predict(named(says, "centre")).Lq == centre().Lq
    patient = mmc(48, 1, 50)
    says.given("48 50 45 20 0.5 100 16 30 80 4.5")
    says("Then {} callers were waiting on average, and {} % were", patient.Lq, patient.service_level(TARGET))
    says("the mean wait of {} s", 60 * patient.Wq)
    says(
        "With {} % hanging up, Lq is {}, and {} % of all",
        centre().abandonment,
        centre().Lq,
        centre().service_level(TARGET),
    )
    says("settles, with {} % hanging", centre(45).abandonment)
    says("Fewer hang up, {} %", centre(45, 10).abandonment)
    says("wait {} minutes on average, which is {} s", centre(45, 0.5).Wq, 60 * centre(45, 0.5).Wq)
    says("But {} calls a minute are gone", 48 * centre().abandonment)
    says("because {} % of callers had gone", centre(45, 0.5).abandonment)
    says("must go, which is {} %", 3 / 48)
    c = first(count(40), lambda c: centre(c).abandonment <= 0.02)
    says("It takes {}, who lose {} %", c, centre(c).abandonment)
    c = first(count(40), lambda c: centre(c).service_level(TARGET) >= 0.8)
    says("by only {} agents, but they lose {} %", c, centre(c).abandonment)
    lam = first(count(48, -1), lambda lam: centre(45, lam=lam).abandonment <= 0.045)
    says("It is λ = {}, with {} %", lam, centre(45, lam=lam).abandonment)
    says("still only {} % hang up", centre(45, lam=45).abandonment)
    says(
        "at {} a minute. That is θ times 3, so θ is {} and the mean patience is {} min",
        1.2,
        1.2 / 3,
        3 / (30 * 0.04),
    )

    again = named(says, "again").copy()
    says("a mean of {}, where the first lab has {}.", qt.predict(again).L, centre().L)
    again.set("agents", count=45)
    sim = qt.Simulation(again, seed=1)
    sim.run(until=300)
    assert not qt.predict(again).stable and sim.inside == pytest.approx(3 * 300, abs=4 * math.sqrt(93 * 300))


def test_rush_hour(figures):
    says = figures("20")
    canteen = named(says, "canteen")

    def day(second=None):
        model = canteen.copy()
        if second is not None:
            model.set("cashiers", count=canteen.schedules["cashiers"].with_value(second, 2))
        return qt.predict(model, horizon=240)

    inside, rate = day().over_time(1).L, canteen.schedules["customers"].total(240) / 240
    says.given("240 0.5 1.5 60 90 30 120 61 91 17 20 50")
    says("average day {} customers", inside[90])
    says("λ averages {}. A steady queue at that rate has {} inside", rate, qt.theory.mm1(rate, 1).L)
    says("theory still has {} inside. The whole day averages {}.", inside[120], day().L)
    says("the line gains {} in 30", 30 * 0.5)
    says("only at minute {}.", first(count(90), lambda minute: inside[minute] < 2))
    says("fell from {} to {}.", day().L, day(30).L)
    assert sorted(range(0, 240, 30), key=lambda start: day(start).L)[:2] == [60, 90]
    says("the day averages {}. An eighth", day(60).L)
    assert 0.6 < 1 - day(60).L / day().L < 2 / 3
    says("for a mean of {}.", day(90).L)
    says("reaches {}. It then loses {} a minute, and has gone {} minutes", 10 * (50 - 20), 20 - 5, 300 / 15)
    says("and waits {} minutes", 300 / 20)


def test_closed_systems(figures):
    says = figures("21")

    def office(N=40, processor=20, disk=10):
        return mva([1 / processor, 1 / disk], N, think=2)

    assert pytest.approx(office().W) == qt.predict(named(says, "office")).W
    says.given("40 20 60 0.05 0.1 0.15 0.5 200 0.02 0.01")
    says("takes W = {} s", office().W)
    says("About {} s ¶ Still {} s", office().W * 0.125 / 0.15, office(processor=40).W)
    says("About {} s ¶ About 1 s", office().W * 0.1 / 0.15)
    fast = office(disk=20)
    says(
        "W falls to {} s, and the throughput rises from {} to {} a",
        fast.W,
        office().throughput,
        fast.throughput,
    )
    says("here {} users", 2.15 / 0.1)
    says("from {} s to {} s. An", fast.W, office(processor=40, disk=20).W)
    N = first(count(40, -1), lambda N: office(N).W <= 1)
    says("so {} get {} s. The answer is {}, who get {} s", N + 1, office(N + 1).W, N, office(N).W)
    mu = first(np.arange(10, 20, 0.1), lambda mu: office(disk=mu).W <= 1)
    says(
        "40/3 = {} requests a second, and it takes μ = {} to deliver them. A disk that is {} %",
        40 / 3,
        mu,
        mu / 10 - 1,
    )
    shop = mva([0.02, 0.05], 200, think=8)
    says("at most {} pages a second, and W is at least 200/20 − 8 = {} s", shop.throughput, shop.W)


def test_nowhere_to_go(figures):
    says = figures("22")
    workshop = named(says, "workshop")

    def made(places=0, stitching=1, cutting=1):
        return qt.theory.mm1k(cutting, stitching, places + 2).throughput

    for places, stitching in [(0, 1), (5, 1), (0, 1.6)]:
        found = qt.simulate(workshop(places, 1, stitching), 5000, seed=1).throughput
        assert abs(found.mean - made(places, stitching)) < found.high - found.low < 0.03
    assert qt.simulate(workshop(0, 0, 1), 5000).throughput.mean == pytest.approx(1, abs=0.01)
    assert qt.predict(workshop(5, 1, 1.6)).throughput == pytest.approx(made(5, 1.6))
    assert [scv for scv in np.arange(21) / 10 if qt.predict(workshop(1, scv, 1)).exact] == [0.1, 0.2, 0.5, 1]
    says.given("60 30 0.1 0.2 0.5 57 52")
    says("60 ¶ {} ¶ 30", 60 * made())
    says("the first {} shirts", 60 * (made(2) - made()))
    says("That makes about {}.", 60 * made(6))
    says("About 6 ¶ About {} ¶", first(count(), lambda places: 60 * made(places) > 57 - 1e-9))
    says("The throughput is {} a minute", made())
    says("rises to {}.", made(2))
    says(
        "gives {}, which is what {} places give",
        made(stitching=2),
        first(count(), lambda b: made(b) > made(stitching=2) - 1e-9),
    )
    says("which is {} a minute. With", 52 / 60)
    places = first(count(), lambda places: made(places) >= 52 / 60)
    says("It takes {} places, for {} a minute. With 4 it would be {}.", places, made(places), made(4))
    mu = first(np.arange(1, 3, 0.1), lambda mu: made(stitching=mu) >= 0.8)
    says("It takes μ = {}, for {} a minute. A machine that is {} %", mu, made(stitching=mu), mu - 1)
    says("6/7, or {}.", made(cutting=2))


def test_look_before_you_join(figures):
    says = figures("23")
    shop, store = named(says, "shop"), named(says, "store").copy()

    def theory(lam=1.6, way="the shorter line"):
        return qt.predict(shop(lam, way))

    def shares(way):
        solved = qt.theory.chain(shop(1.6, way), lump=False)
        return dict(
            zip((tuple(state.values()) for state in solved.states), solved.probabilities, strict=True)
        )

    def wasted(p):
        return sum(share for state, share in p.items() if min(state) == 0 and max(state) > 1)

    p = shares("the shorter line")
    says.given("1.6 0.8 0.9 0.05 25")
    says("is W = {} minutes. If", theory(way="a coin").W)
    says("did, W is {} minutes", theory(way="one shared line").W)
    says("It is {}. One look", theory().W)
    says("With the coin they take {} % of the time", wasted(shares("a coin")))
    says("they take only {} %", wasted(p))
    says("L = {}, and Little’s law gives W = {} minutes", theory().L, theory().W)
    assert 3.6 * p[1, 1] == pytest.approx(1.6 * (p[1, 0] + p[0, 1]) + p[2, 1] + p[1, 2])
    says("is empty for {} % of", p[0, 0])
    says("/2 = {} % of the time", p[1, 0])

    longer_than = [0.9]
    while longer_than[-1] > 1e-12:
        longer_than.append(0.9 * longer_than[-1] ** 2)
    says("It is {}. Long lines", sum(longer_than) / 0.9)
    says("falls from {} % to {} %", 0.9**6, longer_than[5])
    says("W falls from {} minutes to {},", qt.predict(store).W, sum(longer_than) / 0.9)
    store.set("door", policy="two-choices")
    says("with six tills to about {}.", qt.simulate(store, 20_000, seed=1).W.mean, within=0.06)
    assert "would need over" in qt.predict(store).note

    says("It is λ = {}, where W is {} minutes. At {} it is {}.", 1.75, theory(1.75).W, 1.8, theory(1.8).W)
    says("It is λ = {}, where state (0, 0) has {} %", 1.15, theory(1.15).probability(0))
    assert theory(1.77912).W < 5 < theory(1.77913).W
    assert theory(1.15083).probability(0) > 0.25 > theory(1.15084).probability(0)
