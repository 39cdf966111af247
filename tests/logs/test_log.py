"""A log's replay, rates, schedule and fits."""

import datetime as dt
import math
import pickle
import warnings

import numpy as np
import pytest
from scipy import stats

import qteach as qt

HEAD = ["In", "Begin", "Out"]
DAYS = ["2026-03-02 09:00", "2026-03-03 09:00", "2026-03-04 09:00"]


@pytest.fixture
def three(csv_file, read):
    return read(csv_file(["In,Minutes", "9:01,5", "9:02,100", "9:10,1"]), start="9:00")


@pytest.fixture
def days(truth, csv_file, read):
    real = truth(DAYS, servers=2)
    return real, read(csv_file([HEAD, *real.times(str)]))


def test_each_service_time_stays_with_its_customer(three):
    assert three.gaps.tolist() == [1, 1, 8] and three.services.tolist() == [5, 100, 1]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert qt.simulate(three.model(K=1)).W.mean == pytest.approx(3)
        assert qt.simulate(three.model(K=1, time_unit="seconds")).W.mean == pytest.approx(180)
        assert qt.simulate(three.model(2)).W.mean == pytest.approx(106 / 3)
        # The long job waits for the first, and is then set aside for the last.
        assert qt.simulate(three.model(discipline="srpt")).Wq.mean == pytest.approx(5 / 3)


@pytest.mark.parametrize(
    ("servers", "K", "speed"), [(1, None, 1), (3, None, 1), (1, 1, 1), (2, 3, 1), (1, 4, 2)]
)
def test_each_session_starts_empty_and_adds_no_idle_time_whatever_is_changed(days, servers, K, speed):
    real, log = days
    model = log.model(2)  # The change comes after the model has been made.
    model.set("server", count=servers, speed=speed)
    model.set("queue", waiting_places=K and K - servers)
    result = qt.simulate(pickle.loads(pickle.dumps(model)))
    found = result.Wq.mean, result.blocking.mean, result["queue"].utilisation.mean
    assert found == pytest.approx(real.figures(servers, K, speed))


@pytest.mark.parametrize("discipline", ["lifo", "sjf", "srpt", "ps"])
def test_any_discipline_does_the_same_work_in_the_same_time(days, discipline):
    real, log = days
    result = qt.simulate(log.model(discipline=discipline))
    assert result["queue"].utilisation.mean == pytest.approx(real.figures(1)[2])
    assert result.W.mean - result.Wq.mean == pytest.approx(1 / log.mu)


@pytest.mark.parametrize("with_others", [False, True])
def test_sessions_stay_apart_when_a_live_run_is_edited_between_them(days, with_others):
    _, log = days
    model = log.model()
    if with_others:
        model.generator("others", interarrival=qt.Replay([30] * 40))
        model.queue("side", patience=qt.Fixed(1))
        model.server("slow", service=qt.Fixed(100))
        model.connect("others", "side", "slow")
    sim = qt.Simulation(model, seed=1, record=True)
    while sim["arrivals"].generated < 60:
        sim.step()
    sim.set("arrivals", rate=0)
    sim.set("arrivals", rate=log.lam * 2)
    sim.set("server", speed=1.5)
    sim.run()
    visits = sim.records().query("component == 'server'")
    came = sim.records().query("component == 'queue'").arrived
    assert len(visits) == 180
    assert [came.iloc[60], came.iloc[120]] == pytest.approx([visits.left.iloc[59], visits.left.iloc[119]])


def test_rates_and_scvs_leave_out_the_nights(days):
    real, log = days
    gaps = np.concatenate([np.diff(times) for times, _ in real.sessions]) / 60
    services = np.concatenate([services for _, services in real.sessions]) / 60
    assert log.gaps == pytest.approx(gaps) and log.services == pytest.approx(services)
    assert (log.arrival_scv, log.service_scv) == pytest.approx(
        [stats.variation(x) ** 2 for x in (gaps, services)]
    )
    assert log.model(2)["arrivals"].time.mean == pytest.approx(gaps.mean())
    assert "given sequence" in qt.predict(log.model(2)).note


def test_a_start_adds_the_time_before_the_first_arrival_of_each_session(truth, csv_file, read):
    real = truth(["2026-03-02 09:10", "2026-03-02 14:05", "2026-03-03 09:20"])
    file = csv_file([HEAD, *real.times(str)])
    plain = read(file).gaps.sum()
    assert read(file, start=["9:00", dt.time(14)]).gaps.sum() == pytest.approx(plain + 35)
    assert read(file, start="9 am, 2 pm").gaps.sum() == pytest.approx(plain + 35)
    mornings = read(file, start="09:00")
    assert mornings.gaps.sum() == pytest.approx(plain + 30) and "that of row 62" in mornings.notes[-1]
    assert read(csv_file(["In (min),Took (min)", "2,1", "5,1"]), start=0).gaps.tolist() == [2, 3]


def test_the_schedule_is_arrivals_over_the_time_watched_by_the_clock(csv_file, read):
    monday = [f"Mon,23:{minute},1" for minute in (30, 35, 40, 45, 50)]
    tuesday = [f"Tue,23:{minute},1" for minute in (40, 41, 42, 50)] + ["Tue,0:00,1"]
    log = read(csv_file(["Day,In,Minutes", *monday, *tuesday, "Wed,0:10,1", "Wed,0:20,1"]))
    assert log.schedule(10).values == pytest.approx({0: 0.2, 10: 0.25, 20: 0.1, 30: 0, 40: 0.1, 50: 0})
    assert qt.simulate(qt.Model.single_queue(log.schedule(), log.mu), horizon=50, seed=1).L.mean > 0
    with pytest.raises(ValueError, match="makes over 10,000 periods"):
        log.schedule(1e-6)


def test_a_log_of_many_whole_days_gives_their_mean_day(csv_file, read):
    first = dt.datetime(2026, 3, 2, 6)
    minutes = [m for m in range(5 * 1440 + 1) if m % (2 if m % 1440 < 720 else 10) == 0]
    log = read(csv_file(["In,Minutes", *((first + dt.timedelta(minutes=m), 3) for m in minutes)]))
    assert log.schedule(720) == qt.Schedule({0: 0.5, 720: 0.1}, period=1440)


FAMILIES = {
    "exponential": stats.expon(scale=2),
    "gamma": stats.gamma(4, scale=0.5),
    "lognormal": stats.lognorm(0.9, scale=1.5),
    "Weibull": stats.weibull_min(3, scale=2),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_fit_finds_the_family_and_agrees_with_scipys_own(csv_file, read, family):
    values = FAMILIES[family].rvs(3000, random_state=1)
    log = read(csv_file(["In (min),Took (min)", *((3 * i + i % 2, value) for i, value in enumerate(values))]))
    fits = log.fit()
    own = next(fit for fit in fits if fit.family == family)
    # A family with one more parameter beats the true one by 6 in 200 samples or so.
    assert own.aic - fits[0].aic < 6 and fits[-1].aic - own.aic > 50
    law = FAMILIES[family].dist
    reference = law(*law.fit(values, floc=0))
    assert own.distribution.stats() == pytest.approx(reference.stats(), rel=0.005)
    assert own.distance == pytest.approx(stats.kstest(values, reference.cdf).statistic, abs=0.002)
    model = log.model()
    model.set("server", service=own.distribution)
    assert model["server"].time.mean == pytest.approx(values.mean(), rel=0.03)


def test_poisson_arrivals_that_were_logged_by_the_minute_still_fit_the_exponential(csv_file, read):
    minutes = np.random.default_rng(1).exponential(0.8, 5000).cumsum().astype(int)
    log = read(csv_file(["In (min),Took (min)", *((minute, 5) for minute in minutes)]))
    fits = log.fit("gaps")
    own = next(fit for fit in fits if fit.family == "exponential")
    assert own.aic - fits[0].aic < 6 and math.isclose(own.distribution.mean(), 0.8, rel_tol=0.06)
    with pytest.raises(ValueError, match="fewer than three different times"):
        log.fit("services")


def test_a_few_watched_seconds_make_no_rush(csv_file, read):
    times = [f"{hour + minute // 60}:{minute % 60:02}:00" for hour in (9, 14) for minute in range(0, 61, 2)]
    log = read(csv_file(["In,Minutes", *(f"{time},1" for time in [*times, "10:00:05"])]))
    assert log.schedule(30).peak < 0.55 and log.schedule().peak < 0.6
    assert log.schedule(30).total(600) == pytest.approx(61, abs=0.5)


def test_an_afternoon_on_a_twelve_hour_clock_follows_the_morning(csv_file, read):
    log = read(csv_file(["Day,In,Min", "Mon,11:00:00,1", "Mon,11:30:00,1", "Tue,1:00:00,1", "Tue,1:30:00,1"]))
    assert [time for time, rate in log.schedule(30).values.items() if rate] == [0, 120]
