"""Every number that a lesson quotes, against the package.

`says("W is {} s", value)` finds the phrase in the notebook and compares the number that stands there, so
editing either fails. So does a number in the lesson that its test neither checks nor lists as given.
"""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar

import qteach as qt
from qteach.experiments.estimates.student import student
from qteach.theory import erlang_b, erlang_c, kingman, mg1, mm1, mm1k, mmc, transient


def station(gaps, services, count=1):
    model = qt.Model()
    model.generator("arrivals", interarrival=gaps)
    model.queue("queue")
    model.server("server", service=services, count=count)
    model.connect("arrivals", "queue", "server")
    return model


def fork(policy, weights, lam, mu, K_B=None):
    model = qt.Model()
    model.generator("arrivals", rate=lam)
    model.router("router", policy, weights=weights)
    model.connect("arrivals", "router")
    for branch, rate, places in zip("AB", mu, (None, K_B and K_B - 1), strict=True):
        model.queue(branch, waiting_places=places)
        model.server(f"server {branch}", rate=rate)
        model.connect("router", branch, f"server {branch}")
    return model


def first(values, holds):
    return next(value for value in values if holds(value))


def steps(low, high, step):
    return [round(value, 6) for value in np.arange(low, high, step).tolist()]


def answers(says):
    return [question.answer for question in says.lesson.widgets(qt.Question)]


def test_why_queues_form(figures):
    says = figures("01")

    def wait(arrival_scv, service_scv, lam=0.9):
        return qt.predict(station(qt.Gamma(1 / lam, arrival_scv), qt.Gamma(1, service_scv))).Wq

    says("{} customers an hour, or 0.9 a minute. So each barista has {} minutes", 60 * 0.9, 60 * 0.1)
    assert wait(0, 0) == 0
    assert answers(says) == ["Not at all", f"About {wait(1, 1):.0f} minutes"]
    says("Theory now puts Wq at {} minutes", wait(1, 0))
    says("and the mean wait is {} minutes", wait(1, 1))
    says("The wait falls to {} minutes", wait(0, 1))
    says("It is {} a minute", first(steps(0.1, 1, 0.01), lambda lam: wait(1, 1, lam) > 0.999))
    says("Four customers arrive at minutes 0, 1, 2 and 7. Their orders take 3, 2, 1 and 1 minutes")
    says.lesson.run(says.lesson.code[-1])
    sim = qt.Simulation(says.lesson.names["mine"], record=True)
    sim.run(until=20)
    visits = sim.records().query("component == 'queue'").eval("wait = left - arrived")
    assert visits.arrived.tolist() == [0, 1, 2, 7]
    says("waits {}. The second waits 0 + 3 − 1 = {} minutes, and the third 2 + 2 − 1 = {}", *visits.wait[:3])
    says("is negative, so the wait is {}", visits.wait.iloc[3])
    says.given("20")


def test_delay_and_load(figures):
    says = figures("02")
    says("Today W is {} s", mm1(5, 10).W)
    says("W rises to {} s", mm1(9, 10).W)
    says("Set λ to 9. Theory’s W goes to {} s", mm1(9, 10).W)
    says("Set λ to 9.9. That is only a tenth more traffic, and W is {} s", mm1(9.9, 10).W)
    says("Set μ to 20 and λ to 18.")
    says("W fell to {} s", mm1(18, 20).W)
    q = mm1(8, 10)
    says("W = {} s | Wq = {} s | one mean service, 1/μ = {} s", q.W, q.Wq, q.W - q.Wq)
    says("L = {} | Lq = {} | the mean number in service, ρ = {}", q.L, q.Lq, q.utilisation)
    says("W = {} s needs a spare capacity of 4 a second, so λ = 6", mm1(6, 10).W)
    says("idle {} % of the time", 1 - mm1(6, 10).utilisation)
    says("a mean of {} s", mm1(12, 16).W)
    says("so μ = 16. The load is now {} %", mm1(12, 16).utilisation)
    says("= {} hour, of which {} minutes is waiting", mm1(5, 6).W, 60 * mm1(5, 6).Wq)


def test_littles_law(figures):
    says, fifo = figures("03"), qt.predict(qt.Model.single_queue(0.9, 1))
    model = qt.Model.single_queue(0.9, 1)
    model.set("queue", discipline="lifo")
    lifo = qt.simulate(model, 50_000, seed=1)
    says("being finished is {} minutes", fifo.W)
    says("Here 0.9 forms a minute, staying {} minutes each, make L = {}", fifo.W, fifo.L)
    says("half of the forms are done within {} minutes", fifo.percentile(50))
    says("| FIFO | {} | {} | {} |", fifo.W, fifo.percentile(50), fifo.percentile(99))
    # The standard errors are about 3 % for the mean, 1 % for the median and 5 % for the tail.
    says("| LIFO | {} |", lifo.W.mean, within=0.05)
    says("| about {} | about 170 |", lifo.percentile(50).mean)
    says("| about 2 | about {} |", lifo.percentile(99).mean, within=0.15)
    assert answers(says) == [f"Exactly {fifo.W:.0f} minutes", "Within about 2 minutes"]

    def tail(lam):
        return qt.predict(qt.Model.single_queue(lam, 1)).percentile(99)

    says("It is λ = {}. At", first(steps(0.9, 0, -0.01), lambda lam: tail(lam) <= 20))
    says("At 0.77 the 99th percentile is {} minutes", tail(0.77))
    ratio = fifo.percentile(99) / fifo.W
    says("always {} times the mean, so the mean must stay near {} minutes", ratio, 20 / ratio)
    full = mm1(0.95, 1)
    says("At λ = 0.95 the mean time is W = {} minutes, and L = 0.95 × 20 = {}", full.W, full.L)
    says("12/30 of an hour, or {} minutes", 60 * 12 / 30)
    says("= 2/30 of an hour, or {} minutes", 60 * 2 / 30)
    says.given("0.5 20 99 100")


def test_the_markov_chain(figures):
    says, p = figures("04"), mm1(0.9, 1).probability
    crowded = 1 - sum(p(n) for n in range(20))
    assert answers(says) == [str(max(range(50), key=p)), pytest.approx(crowded)]
    says("the mean of that number is L = {}", mm1(0.9, 1).L)
    says("shares went {} %, {} %, {} %", *(mm1(0.5, 1).probability(n) for n in range(3)))
    says("At ρ = 0.9 the printer is empty {} % of the time, has exactly nine jobs only {} %", p(0), p(9))
    says("has 20 or more {} % of the time", crowded)
    says("which is {} % at ρ = 0.8", mm1(0.8, 1).probability(1))
    says("which is {} % at ρ = 0.8 and at ρ = 0.2", mm1(0.2, 1).probability(1))
    mu = first(steps(1, 2, 0.01), lambda mu: sum(mm1(0.9, mu).probability(n) for n in range(10)) > 0.99)
    says("root of 0.01 is {}, so μ must be at least 0.9/0.631 = {}", 0.01**0.1, mu)
    says("must be idle {} %", 1 - mm1(0.9, mu).utilisation)
    says.given("0.5")


def test_trusting_a_simulation(figures):
    says, desk = figures("05"), qt.Model.single_queue(0.9, 1)

    def reports(customers, runs):
        results = (qt.simulate(desk, customers, 1, seed=seed, warmup_fraction=0) for seed in range(runs))
        return np.array([result.W.mean for result in results])

    short = reports(1000, 1500)  # Standard errors: 2 % and 4 % for the ends, and 1.2 points for the share.
    says("give between about {} and {},", *np.percentile(short, [5, 95]), within=0.08)
    says("about {} % read low", np.mean(short < 10), within=0.05)
    assert answers(says) == ["between 5 and 17", "Too low"]
    # Runs this long are nearly normal, so nine in ten lie within 1.645 standard deviations.
    assert 1.645 * reports(10_000, 60).std() > 2
    says("spread about {} % either way", 1.645 * reports(100_000, 60).std() / 10, within=0.25)
    says("the mean time is W = {} minutes", mm1(0.9, 1).W)
    says("At 100 minutes the mean is still only {},", transient(0.9, 1, 100))
    says("steady-state mean, L = {}", mm1(0.9, 1).L)
    lam = first(steps(0.5, 1, 0.01), lambda lam: transient(lam, 1, 100) < mm1(lam, 1).L / 2)
    says("Any λ from {} up", lam)
    says("has reached {}, on its way to L = {}", transient(lam, 1, 100), mm1(lam, 1).L)
    half = student(9) * 1.4 / math.sqrt(10)
    says("and is {} for ten runs", student(9))
    says("× 1.4/√10 = {}, so the interval runs from {} to {} minutes", half, 9.8 - half, 9.8 + half)
    says.given("0.9 0.5 1,000 10,000 100,000 95 20 9.9 10.1 9.5 10.5 8.5 11.5 9.8 9.80")


def test_finite_buffers(figures):
    says, q = figures("06"), mm1k(9, 10, 10)
    assert answers(says) == [f"About 1 in {1 / q.blocking:.0f}"]
    says("It is {} %, although", q.blocking)
    says("the mean number here would be {},", mm1(9, 10).L)
    says("Set λ to 10, so that the traffic just matches")
    says("Blocking is {} %.", mm1k(10, 10, 10).blocking)
    says("raise K to 20 and then to 30.")
    says("falls to {} % and then to {} %", mm1k(9, 10, 20).blocking, mm1k(9, 10, 30).blocking)
    says("ρ = 0.5 and K = 10 it gives {}, where the true blocking is {}.", 0.5**10, mm1k(5, 10, 10).blocking)
    says("throughput is {} a second and L = {}, so W = {} s", q.throughput, q.L, q.W)
    says("Dividing by λ would give {} s", q.L / 9)
    K = first(range(1, 99), lambda K: mm1k(9, 10, K).blocking < 0.01)
    enough, short = mm1k(9, 10, K), mm1k(9, 10, K - 1)
    says("K = {} loses {} %, and K = {} loses {} %", K, enough.blocking, K - 1, short.blocking)
    says("W has risen to {} s", enough.W)
    mu = first(steps(10, 20, 0.1), lambda mu: mm1k(9, mu, 10).blocking < 0.01)
    says("μ = {} is enough, and W *falls*, to {} s", mu, mm1k(9, mu, 10).W)
    shop = mm1k(3, 60 / 15, 7)
    says("ρ = 0.75, and the formula gives {} %. Those who stay spend {} minutes", shop.blocking, 60 * shop.W)
    says.given("0.9 15 1,000")


def test_bigger_buffers(figures):
    says, small, big = figures("07"), mm1k(12, 10, 10), mm1k(12, 10, 100)
    assert answers(says) == [f"About {100 * big.blocking:.0f} %, nearly as much", big.W]
    says("About {} %, nearly", big.blocking)
    says("It loses {} % of what arrives", small.blocking)
    says("a mean time of W = {} s", small.W)
    says("That floor is {} % here", mm1k(12, 10, 2000).blocking)
    says("The estimate is {} s, and the exact figure is {} s", 100 / 10, big.W)
    says("λ = 9 and the same big buffer, W was {} s", mm1k(9, 10, 100).W)
    K = first(range(99, 0, -1), lambda K: mm1k(12, 10, K).W < 0.5)
    says("K = {} gives W = {} s and loses {} %", K, mm1k(12, 10, K).W, mm1k(12, 10, K).blocking)
    K = first(range(1, 99), lambda K: mm1k(8, 10, K).blocking < 0.01)
    says("At λ = 8, K = {} loses {} % with W = {} s", K, mm1k(8, 10, K).blocking, mm1k(8, 10, K).W)
    says("take {} s to send. For 50 ms the buffer may hold {} bits, or {} bytes", 8 / 2, 2e6 / 20, 2e6 / 160)
    says.given("1.2 20 100 0.1 0.5")


def test_the_buffer_labs_soon_show_the_losses_that_their_steps_describe(notebook):
    (under,), (over,) = (notebook(start).widgets(qt.Lab) for start in ("06", "07"))
    under.advance(10)
    over.advance(4)
    assert min(under.sim.dropped, over.sim.dropped) >= 5
    over.set(K=100)
    over.advance(70)  # "It fills in about a minute."
    assert over.this_run.blocking > 0


def test_steady_and_erratic(figures):
    says, waits = figures("08"), [mg1(0.9, 1, scv).Wq for scv in (0, 1, 4)]
    assert answers(says) == [f"{waits[0]:.1f} ms", waits[2]]
    says("each is busy {} % of the time", mg1(0.9, 1, 4).utilisation)
    says("before sending is Wq = {} ms", waits[1])
    says("Each unit of scv adds another {} ms", waits[1] - waits[0])
    says("which gives {}, {} and {} ms", *waits)
    lam = first(steps(0.9, 0, -0.01), lambda lam: mg1(lam, 1, 4).Wq <= 9)
    says("The first factor is {}, so the second may be {} at most", waits[2] / waits[1], 81 / waits[2])
    says("gives λ = {}. The erratic link must give up {} %", lam, 1 - lam / 0.9)
    mu = first(steps(1, 2, 0.01), lambda mu: mg1(0.9, mu, 4).Wq <= waits[0])
    says("It takes μ = {}.", mu)
    says("a link that is {} % faster", mu - 1)
    times = qt.Empirical([0.5] * 9 + [5.5])
    says("nine packets in ten take 0.5 ms and the tenth takes 5.5 ms")
    says("0.9 × {} + 0.1 × {} = {}, so", 0.5**2, 5.5**2, times.scv + 1)
    says("the scv are both {}.", times.scv)
    says("× 9 = {} ms", qt.predict(station(qt.Exponential(rate=0.9), times)).Wq)
    says.given("0.8")


def test_many_servers(figures):
    says, one, two = figures("09"), mmc(5.8, 6, 1), mmc(5.8, 6, 2)
    assert answers(says) == [f"About {60 * two.Wq:.0f} minutes", f"About {erlang_b(80, 100) * 100:.1f} %"]
    says("at λ = 5.8 an hour")
    says("a dreadful {} minutes", 60 * one.Wq)
    says("Theory’s Wq is {} hours", one.Wq)
    says("Wq is {} hours, which is {} minutes", two.Wq, 60 * two.Wq)
    says("its 10 lines lose {} %", erlang_b(8, 10))
    says("gives {} % for 8 erlangs on 10 lines, and {} % for 80 on 100", erlang_b(8, 10), erlang_b(80, 100))
    says("had only {} customers an hour", 6 - 5.8)
    says("Two tellers have {}, which is {} times", 12 - 5.8, (12 - 5.8) / (6 - 5.8))
    says("With two tellers C is {} %", erlang_c(5.8 / 6, 2))
    spare = [first(range(1, 99), lambda n, a=a: erlang_c(a, a + n) <= 0.2) for a in (8, 80, 800)]
    says("one customer in five to wait, 8, 80 and 800 erlangs need {}, {} and {} spare servers", *spare)
    lines = first(range(7950, 8100), lambda c: erlang_b(8000, c) < 0.01)
    says("To lose 1 % of 8,000 erlangs takes only {} lines", lines)
    says("3 customers an hour with a mean wait of {} minutes ({} hours)", 60 * mm1(3, 6).Wq, mm1(3, 6).Wq)
    lam = first(steps(11.9, 0, -0.1), lambda lam: mmc(lam, 6, 2).Wq <= mm1(3, 6).Wq)
    says("They can take {} an hour. Twice the staff serve {} times", lam, lam / 3)
    alone, merged = (first(range(1, 200), lambda c, a=a: erlang_b(a, c) < 0.01) for a in (8, 80))
    says(
        "It takes {} lines. One office alone would need {}, so the ten would need {}",
        merged,
        alone,
        10 * alone,
    )
    pair, fast = mmc(1.6, 1, 2), mm1(1.6, 2)
    says("Jobs arrive at 1.6 a minute")
    says("For the pair, C is {} %", erlang_c(1.6, 2))
    says("Wq is {} minutes against {}.", pair.Wq, fast.Wq)
    says("with {} minutes against {}.", fast.W, pair.W)
    says.given("145 70 0.4")


def test_router_weights(figures):
    says = figures("10")

    def split(share, lam=2, K_B=None):
        return qt.predict(fork("weighted", [100 * share, 100 * (1 - share)], lam, [3, 1], K_B))

    def best(lam):
        return minimize_scalar(lambda p: split(p, lam).W, bounds=(0.72, min(1, 2.99 / lam))).x

    def row(p):
        return mm1(2 * p, 3).W, mm1(2 * (1 - p), 1).W, split(p).W

    p = best(2)
    assert answers(says) == [f"About {100 * p:.0f} %"]
    says("in the readout: {} s", split(0.75).W)
    says("A does everything. W is {} s again", split(1).W)
    says("Set the weights to 87 and 13. W is {} s", split(0.87).W)
    says("| 75 % | {} s | {} s | {} s |", *row(0.75))
    says("| 86.6 % | {} s | {} s | {} s |", *row(p))
    says("| 100 % | {} s | unused | {} s |", mm1(2, 3).W, split(1).W)
    says("keep {} of them, so it takes {} requests a second, which is {} %", 3 - 2 * p, 2 * p, p)
    lossy = split(0.75, K_B=1)
    assert lossy["B"].blocking == pytest.approx(1 / 3)
    says("was only {} %. W fell too, to {} s", lossy["router"].shares["B"], lossy.W)
    says("The best share is {} %, for W = {} s", best(3.5), split(best(3.5), 3.5).W)
    assert not split(p, 3.5).stable
    says("a weight of 0, for W = {} s", split(1, 1).W)
    last = first(steps(1, 2, 0.001), lambda lam: split(1 - 1e-6, lam).W < split(1, lam).W)
    says("only once λ passes {}.", last)
    says.given("25 50 55 45 3.5 3.8 77 23")


def test_turns_and_tokens(figures):
    says = figures("11")

    def policy(name, weights=(100, 100)):
        return fork(name, list(weights), 1.6, [1, 1])

    random, turns = qt.predict(policy("random")).W, qt.predict(policy("round-robin")).W
    assert turns < random
    assert answers(says) == ["It falls", "About 20 s"]
    says("Jobs arrive at random, at λ = 1.6 a second")
    says("is then W = {} s", random)
    says("It falls to {} s", turns)
    says("Poisson arrivals | {} s", random)
    says("every second arrival | {} s", turns)
    says("the moment that it is free | {} s", mmc(1.6, 1, 2).W)
    # The standard error is about 1 %.
    says("a drought | about {} s", qt.simulate(policy("wrr"), 10_000, seed=1).W.mean, within=0.03)
    says("the least | {} s", qt.predict(policy("shortest-queue")).W)
    says("that is nearly {} jobs", (1.6 - 1) * 100 / 1.6, within=0.06)
    says("average load is only {} %", mmc(1.6, 1, 2).utilisation)

    def choices(model, count):
        sim = qt.Simulation(model, seed=1, record=True)
        while sim.generated < count:
            sim.step()
        queues = sim.records().query("component.str.startswith('queue')")
        return ", ".join(queues.sort_values("entity").component.str[-1])

    lab, classifier = says.lesson.widgets(qt.Lab)
    says(f"the choices run {choices(classifier.model, 5)}, and then repeat")
    for challenge in says.lesson.widgets(qt.Challenge):
        challenge.solve()
    assert choices(lab.model, 20) == ", ".join("AB" * 10)  # Strict turns, whose W is under 4.
    says(f"its choices repeat {choices(classifier.model, 6)}.")
    says.given("100 20 30 50")


def test_your_own_system(figures):
    says = figures("14")
    lesson = says.lesson
    log = pd.read_csv(lesson.path.parent / "data/made-up-coffee-bar.csv")
    gaps, services = qt.gaps(log.arrived, unit="min", start="9:00"), log.service_seconds / 60
    says("**It is made up**")
    for row in log.head(3).itertuples():
        says(f"| {row.arrived} | {row.service_seconds} |")
    assert lesson.names["log"].gaps == pytest.approx(gaps) and lesson.widgets(qt.LogLab)

    def replayed(count=1, speed=1):
        return qt.simulate(station(qt.Replay(gaps), qt.Replay(services / speed), count)).Wq.mean

    lam, mu = 1 / gaps.mean(), 1 / services.mean()
    gap_scv, scv = qt.Replay(gaps).scv, qt.Replay(services).scv
    says("{} customers in {} minutes, so the arrival rate is λ = {}", len(log), gaps.sum(), lam)
    says("takes {} seconds on average, so the service rate is μ = {}", 60 / mu, mu)
    says("ρ = λ/μ = {}.", lam / mu)
    assert answers(says) == [f"About {replayed():.0f} minutes"]
    says("a mean wait of Wq = {} minutes", mm1(lam, mu).Wq)
    says("for this run: {} minutes", replayed())
    says("the two means | {} |", mm1(lam, mu).Wq)
    says(
        "scvs: {} for the gaps, and {} for the services | {} |",
        gap_scv,
        scv,
        kingman(lam, mu, gap_scv, scv).Wq,
    )
    ladder = qt.Lab(lesson.names["log"], views="ladder")
    ladder.settle()
    rungs = {row[0]: row for row in ladder._live.panels()["ladder"][0].rows}
    for name in ("Resampled", "Time-varying"):  # The standard errors are 1.5 % and 0.2 %.
        words = rungs[name][1].replace("5 min", "5 minutes")
        says(f"| {name} | {words} | about {{}} |", float(rungs[name][2].split()[0]), within=0.01)
    says("in order | {} |", replayed())
    rush = pd.to_datetime(log.arrived, format="%H:%M:%S").dt.minute.between(5, 14).sum()
    says("customers, {} come between", rush)
    says(
        "the load is {}, and for the rest of the hour it is {}.", rush / 40 / mu, (len(log) - rush) / 200 / mu
    )
    says("With {} a minute for 10 minutes, that is over 20 people", rush / 40)
    says(
        "for a wait of {} minutes. The M/M/c formula would have promised {}.", replayed(2), mmc(lam, mu, 2).Wq
    )
    assert replayed(speed=1.9) < 1 < replayed(speed=1.85)
    says("It takes a speed of 1.9 or more. Twice the speed gives {} minutes", replayed(speed=2))
    says("busy just {} %", lam / mu / 2)

    says("an arrival rate of {}.", lam)
    says("a service rate of {},", mu)
    drawn = station(qt.Exponential(1.05), qt.Gamma(1 / 1.5, 0.11))
    says("an scv of {}. Theory now promises a wait of only {} minutes", scv, qt.predict(drawn).Wq)
    calm = (len(log) - rush) / 200
    says(
        "Give it {} from time 0, {} from time 5 and {} from time 15, with a period of 60",
        calm,
        rush / 40,
        calm,
    )


def test_a_changed_or_unchecked_number_is_caught(figures):
    says = figures(text="W is 0.25 s, and 12.2 % are lost.")
    with pytest.raises(AssertionError, match="0.256"):
        says("W is {} s", 0.256)
    says("W is {} s", 0.254)
    assert says.unchecked() == {"12.2"}
    says("{} % are lost", 0.1216)
