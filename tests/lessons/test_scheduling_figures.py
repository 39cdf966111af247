"""Every number that the lessons on scheduling quote. See test_figures.py."""

import numpy as np
import pytest

import qteach as qt


def maker(says, name):
    assert says.lesson.shown
    return says.lesson.names[name]


def last(values, holds):
    return [value for value in values if holds(value)][-1]


HUNDREDTHS = [i / 100 for i in range(1, 100)]


def test_priorities(figures):
    says = figures("15")
    pharmacy = maker(says, "pharmacy")

    def waits(discipline="priority", lam=0.9, urgent=0.2):
        theory = qt.predict(pharmacy(discipline, lam, urgent))
        return theory["urgent"].Wq, theory["routine"].Wq, theory.Wq

    urgent, routine, everyone = waits()
    assert (urgent, routine, everyone) == pytest.approx((1.098, 10.976, waits("fifo")[2]), abs=5e-4)
    says("λ = {} a minute. They are filled", 0.9)
    says("urgent: {} a minute, against {} routine", 0.9 * 0.2, 0.9 * 0.8)
    says("falls from {} minutes to {}.", everyone, urgent)
    says("About {} minutes ¶ About {} minutes", routine, 2 * everyone - urgent)
    says("Wq is {} minutes for them and {} for the rest", urgent, routine)
    says("The urgent wait falls to {} minutes", waits("preemptive")[0])
    says("and comes to {} minutes", waits("preemptive")[1])
    says("raise λ to 0.98. The routine wait soars to {} minutes", waits(lam=0.98)[1])
    says("is still just {} minutes", waits(lam=0.98)[0])
    says("0.18 × {} + 0.72 × {} makes {}, just", urgent, routine, 0.18 * urgent + 0.72 * routine)
    share = last(HUNDREDTHS, lambda share: waits(urgent=share)[0] <= 2)
    says("The share is {}. By then the routine wait has grown to {} minutes", share, waits(urgent=share)[1])
    fifo, lam = (last(HUNDREDTHS, lambda lam, d=d: waits(d, lam)[1] <= 5) for d in ("fifo", "priority"))
    says("Under FIFO it would be {}.", fifo)
    says("It is λ = {}, where they wait {} minutes. Giving up {} pre", lam, waits(lam=lam)[1], fifo - lam)
    says.given("0.2 0.25")

    def counter(discipline, short, long):
        model = pharmacy(discipline, 0.5, 0.8)
        model.set("dispenser", service={"routine": qt.Exponential(mean=4)})
        model.set("urgent", priority=short)
        model.set("routine", priority=long)
        return qt.predict(model)

    best = counter("priority", 1, 2)
    says("gets 0.4 short jobs a minute, of 1 minute each, and 0.1 long jobs")
    says("R is {} minutes", best["urgent"].Wq * (1 - 0.4))
    says("waits {} minutes and the second {},", best["urgent"].Wq, best["routine"].Wq)
    means = best.Wq, counter("priority", 2, 1).Wq, counter("fifo", 1, 2).Wq
    says("the mean is {} minutes. The other way round it is {}, and under FIFO {}.", *means)


def test_short_jobs_first(figures):
    says = figures("16")
    web_server = maker(says, "web_server")

    def W(discipline, scv=1, lam=0.8):
        theory = qt.predict(web_server(discipline, lam, scv))
        assert theory.exact
        return theory.W

    def of_five_seconds(discipline):
        return qt.predict(web_server(discipline, 0.8, 1)).by_size.in_bins((4.999, 5.001))[1][1]

    says("at λ = 0.8 a second")
    says("a request spends W = {} s", W("fifo"))
    says("It falls to about {} s", W("sjf"))
    says("from {} s to {} s. What", W("fifo"), W("fifo", 10))
    says("{} s, as if nothing had changed", W("ps", 10))
    says("theory’s W falls to {} s", W("sjf"))
    says("left to do. W is {} s", W("srpt"))
    for row, discipline in {"FIFO": "fifo", "Sharing": "ps", "SJF": "sjf", "SRPT": "srpt"}.items():
        says(f"| {row} | {{}} s | {{}} s | {{}} s |", *(W(discipline, scv) for scv in (0, 1, 10)))
    says("takes {} s under FIFO and {} s under SRPT", of_five_seconds("fifo"), of_five_seconds("srpt"))
    says("keeps it for {} s", of_five_seconds("ps"))
    lam = last(HUNDREDTHS, lambda lam: W("srpt", 1, lam) <= 5)
    says("It is λ = {}, where W is {} s", lam, W("srpt", 1, lam))
    assert lam / 0.8 > 7 / 6
    says.given("0.9")
    says("SJF gives {} s, and at 7 it gives {} s", W("sjf", 6), W("sjf", 7))
    assert W("sjf", 6) < W("ps", 7) < W("sjf", 7)

    def three_jobs(discipline, sizes):
        model = web_server(discipline, 1, 1)
        model.set("requests", interarrival=qt.Replay([0, 0, 0]), size=qt.Replay(sizes))
        return qt.simulate(model).W.mean

    says("for a mean of {} s", three_jobs("fifo", [6, 3, 1]))
    says("1, 4 and 10 s, for {} s", three_jobs("srpt", [6, 3, 1]))
    says("so the mean is {} s", three_jobs("ps", [6, 3, 1]))


def test_fair_queueing(figures):
    says = figures("17")
    home = maker(says, "home")

    def run(discipline, call=0.2, download=1.5, size=1500, weight=1):
        return qt.simulate(home(discipline, call, download, size, weight), 5000, 5, seed=1)

    says.given("1,000 250 1,500 1,750 20 50 150 1.5 30 40 45 90")
    says("is through in {} ms", run("fifo", download=0.5)["call"].W.mean, within=0.1)
    fifo, turns, fair = (run(name)["call"] for name in ("fifo", "round-robin", "wfq"))
    says("now takes {} ms, and {} % of them are lost", fifo.W.mean, fifo.blocking.mean, within=0.05)
    says("The call gets {} % of the link", turns.utilisation.mean, within=0.003)
    says("still loses {} %", turns.blocking.mean, within=0.08)
    says("They take {} ms", fair.W.mean, within=0.02)
    assert fair.blocking.mean == 0
    says("the download gets the other {} %", run("wfq")["download"].utilisation.mean, within=0.02)
    for size in (1500, 100):
        says("gives the call {} %", run("wfq", 1, 1, size, weight=3)["call"].utilisation.mean, within=0.01)
    assert run("round-robin", 1, 1, size=250)["call"].utilisation.mean == pytest.approx(0.5, abs=0.01)

    three = home("wfq", 0.1, 0.4, 250, 1)
    three.generator("third", rate=3.6, size=250)
    three.connect("third", "buffer")
    three.set("buffer", waiting_places={"third": 20, "download": 200})
    result = qt.simulate(three, 5000, 5, seed=1)
    shares = [result[name].utilisation.mean for name in ("call", "download", "third")]
    assert np.array(shares) == pytest.approx([0.1, 0.4, 0.5], abs=0.02)
