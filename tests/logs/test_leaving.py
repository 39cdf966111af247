"""Customers who left before their service, and rows whose service was not timed."""

import math
import random
from typing import NamedTuple

import numpy as np
import pytest
from scipy import stats

import qteach as qt
from qteach.experiments.shuffles import LoggedStation, _served

HEAD = ["Arrival", "Start", "End"]


class Call(NamedTuple):
    """In seconds. One who gave up has no start, and `ended` is when they left."""

    arrived: float
    started: float | None
    ended: float


def calls(count=80, servers=1, patience=100, seed=1, whole=True):
    """Erlang A at a load of 1, with a customer a minute."""
    rng, free, now, found = random.Random(seed), [0] * servers, 9 * 3600, []

    def draw(mean):
        return 4 + int(rng.expovariate(1 / mean)) if whole else rng.expovariate(1 / mean)

    for _ in range(count):
        now += draw(60)
        wait, limit = max(min(free) - now, 0), draw(patience)
        if wait > limit:
            found.append(Call(now, None, now + limit))
        else:
            found.append(Call(now, now + wait, now + wait + draw(60 * servers)))
            free[free.index(min(free))] = found[-1].ended
    return found


def clock(seconds):
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def times(call):
    return [clock(moment) for moment in call]


def check(log, made, servers=1):
    served = [one for one in made if one.started is not None]
    Wq, share = np.mean([one.started - one.arrived for one in served]) / 60, 1 - len(served) / len(made)
    assert (len(log), len(log.services)) == (len(made), len(served)) and share > 0.1
    assert log.lam == pytest.approx(60 * (len(made) - 1) / (made[-1].arrived - made[0].arrived))
    assert 60 / log.mu == pytest.approx(np.mean([one.ended - one.started for one in served]))
    assert log.abandonment == pytest.approx(share)
    assert log.waits is None or (log.Wq, log.servers) == (pytest.approx(Wq), servers)
    replay = qt.simulate(log.model(servers))
    assert (replay.Wq.mean, replay.abandonment.mean) == pytest.approx((Wq, share))


@pytest.mark.parametrize("mark", ["", "-", "0:00:00", "00:00", "12:00:00 AM", "n/a", "hung up"])
@pytest.mark.parametrize("servers", [1, 3])
def test_those_with_no_service_are_arrivals_who_gave_up(csv_file, read, mark, servers):
    made = calls(150, servers)  # It passes 11:00, from when 0:00:00 could be taken for noon.
    rows = [times(one) if one.started else [clock(one.arrived), mark, mark] for one in made]
    check(log := read(csv_file([HEAD, *rows])), made, servers)
    assert "were taken to have given up" in log.notes[-1] and "The abandonment is 0." in repr(log)


@pytest.mark.parametrize("mark", ["", "-", "0"])
def test_so_are_those_with_no_length_of_service(csv_file, read, mark):
    made = calls()
    rows = [(clock(one.arrived), one.ended - one.started if one.started else mark) for one in made]
    check(log := read(file := csv_file(["Arrival,Service (s)", *rows])), made)
    assert math.isnan(log.patience)  # Nothing tells how long anyone waited.
    whole = [times(one) if one.started else [clock(one.arrived), "", ""] for one in made]
    assert read(file, servers=1).patience == pytest.approx(read(csv_file([HEAD, *whole])).patience)


# The header, and the cells after the arrival for one who was served and for one who left.
SEEN_LEAVING = {
    "an end with no start": ("Start,End", "{start},{end}", ",{end}"),
    "a start with no end": ("Left the queue,End", "{start},{end}", "{end},"),
    "a service of no length": ("Start,End", "{start},{end}", "{end},{end}"),
    "a column of its own": ("Start,End,Hung up at", "{start},{end},", ",,{end}"),
    "a wait": ("Wait (s),Service (s)", "{wait},{service}", "{stay},0"),
    "an outcome": ("Start,End,Outcome", "{start},{end},answered", "{arrived},{end},abandoned"),
}


@pytest.mark.parametrize("form", SEEN_LEAVING)
def test_where_leaving_was_timed_patience_is_the_time_waited_over_those_who_left(csv_file, read, form):
    made, (head, served, left) = calls(), SEEN_LEAVING[form]
    rows = []
    for arrived, started, ended in made:
        cells = {"arrived": clock(arrived), "end": clock(ended), "stay": ended - arrived}
        if started:
            cells |= {"start": clock(started), "wait": started - arrived, "service": ended - started}
        rows.append(f"{clock(arrived)},{(served if started else left).format(**cells)}")
    check(log := read(csv_file([f"Arrival,{head}", *rows])), made)
    waited = sum((one.started or one.ended) - one.arrived for one in made)
    assert 60 * log.patience == pytest.approx(waited / sum(one.started is None for one in made))


def test_an_event_of_giving_up(csv_file, read):
    made, rows = calls(), []
    for number, (arrived, started, ended) in enumerate(made):
        events = {"enter": arrived, "connect": started, "complete" if started else "abandon": ended}
        rows += [(clock(moment), number, event) for event, moment in events.items() if moment]
    check(log := read(csv_file(["Time,Call,Event", *rows])), made)
    assert "left='abandon'" in log.notes[0]


@pytest.mark.parametrize("servers", [1, 4])
def test_patience_is_found_even_where_leaving_was_not_timed(csv_file, read, servers):
    made = calls(6000, servers, whole=False)
    rows = [one if one.started else (one.arrived, "-", "-") for one in made]
    log = read(
        csv_file(["Arrival (s),Start,End", *rows]),
        time_unit="s",
        arrived="Arrival (s)",
        started="Start",
        ended="End",
    )
    assert log.patience == pytest.approx(100, rel=0.11)  # Its standard error is about 3 %.
    theory = qt.theory.erlang_a(1 / 60, 1 / 60 / servers, servers, 1 / 100)
    assert log.abandonment == pytest.approx(theory.abandonment, rel=0.15)
    # A what-if needs the patience of the served, and the services of those who left.
    better = qt.theory.erlang_a(log.lam, log.mu, servers + 1, 1 / log.patience)
    worse = qt.theory.erlang_a(log.lam, log.mu / 2, servers, 1 / log.patience)
    slow = log.model(servers)
    slow.set("server", speed=0.5)
    assert qt.simulate(slow).abandonment.mean == pytest.approx(worse.abandonment, rel=0.1)
    assert qt.simulate(log.model(servers + 1)).abandonment.mean == pytest.approx(better.abandonment, rel=0.2)


def test_patience_agrees_with_scipys_fit_to_censored_data(csv_file, read):
    made, free, bounds = calls(), 0, []
    for arrived, started, ended in made:
        bounds.append((started - arrived, math.inf) if started else (0, free - arrived))
        free = ended if started else free
    _, scale = stats.expon.fit(stats.CensoredData.interval_censored(*zip(*bounds, strict=True)), floc=0)
    rows = [times(one) if one.started else [clock(one.arrived), "-", "-"] for one in made]
    assert 60 * read(csv_file([HEAD, *rows])).patience == pytest.approx(scale, rel=1e-4)


def test_with_nobody_leaving_patience_is_endless(truth, csv_file, read):
    log = read(csv_file([HEAD, *truth().times()]))
    assert (log.abandonment, log.patience, log.model()["queue"].patience) == (0, math.inf, None)


def test_a_short_service_that_was_rounded_to_0_is_a_service(csv_file, read):
    rng = np.random.default_rng(1)
    rows = zip(rng.exponential(3, 200).cumsum().round(), rng.exponential(2, 200).round(), strict=True)
    log = read(csv_file(["Arrival (min),Service (min)", *rows]))
    assert log.abandonment == 0 and np.count_nonzero(log.services == 0) > 20


def test_a_service_that_ends_at_midnight_is_a_service(csv_file, read):
    log = read(
        csv_file(
            [HEAD, "23:50:00,23:50:00,23:57:00", "23:56:00,23:57:00,0:00:00", "23:58:00,0:00:00,0:04:00"]
        )
    )
    assert log.services.tolist() == [7, 3, 4] and log.abandonment == 0


def test_a_row_whose_service_was_not_timed_still_counts_as_an_arrival(truth, csv_file, read):
    rows = truth().times()
    whole = read(csv_file([HEAD, *rows]))
    rows[5][2], rows[9][1], rows[20][2], rows[30][2] = "", "?", "09:61:00", rows[0][0]
    rows[-2][1:] = rows[-1][1:] = "", ""  # They were still in line when watching ended.
    log = read(csv_file([HEAD, *rows]))
    assert (len(log), log.lam, log.abandonment, log.servers) == (60, whole.lam, 0, 1)
    assert log.services.tolist() == np.delete(whole.services, [5, 9, 20, 30, 58, 59]).tolist()
    assert list(log.skipped) == [7, 11, 22, 32, 60, 61]
    assert log.notes[1].startswith("6 rows count only for the arrival: row 7 has nothing under 'End'; row 11")


def test_blanks_of_those_who_met_a_free_server_are_asked_about(truth, csv_file, read):
    rows = [[row[0], "", ""] if row[0] == row[1] and n % 2 else row for n, row in enumerate(truth().times())]
    file, blanks = csv_file([HEAD, *rows]), sum(row[1] == "" for row in rows)
    with pytest.raises(ValueError, match="a server was free. Give unserved='left' .* unserved='served'"):
        read(file)
    assert read(file, unserved="left").abandonment == blanks / 60
    assert (read(file, unserved="served").abandonment, len(read(file, unserved="served"))) == (0, 60)


@pytest.mark.parametrize(("servers", "places"), [(1, None), (3, None), (2, 1), (2, 0)])
def test_a_shuffle_lets_people_leave_as_the_engine_does(servers, places):
    gaps, services = np.random.default_rng(1).exponential([[1], [servers]], (2, 500))
    model = qt.Model.single_queue(1, 1, servers, None if places is None else servers + places)
    model.set("arrivals", interarrival=qt.Replay(gaps), size=qt.Replay(services))
    model.set("server", speed=1)
    model.set("queue", patience=qt.Fixed(0.8))
    result = qt.simulate(model)
    everyone = np.ones(500, bool)
    station = LoggedStation(
        gaps, everyone, np.array([0]), everyone, services, servers, places, 1, everyone * 0.8
    )
    assert _served(station, gaps, services, np.random.default_rng(1)) == pytest.approx(
        (result.Wq.mean, result.blocking.mean + result.abandonment.mean)
    )


def test_the_ladder_gains_erlang_a_which_the_lower_rungs_then_agree_with(csv_file, read, monkeypatch):
    monkeypatch.setattr("qteach.experiments.shuffles.CUSTOMERS", 1)
    rows = [one if one.started else (one.arrived, "", one.ended) for one in calls(4000, 2, whole=False)]
    log = read(
        csv_file(["Arrival (s),Start,End", *rows]), arrived="Arrival (s)", started="Start", ended="End"
    )
    lab = qt.Lab(log, charts="svg", views=["ladder"])
    lab.settle()
    table = lab._live.panels()["ladder"][0]
    rungs = {row[0]: [float(cell.split()[0]) for cell in row[2:]] for row in table.rows[2:]}
    assert list(rungs) == ["Erlang A", "Resampled", "Time-varying", "Replayed", "Observed"]
    assert table.head[-1] == "gave up" and table.rows[table.line][0] == "Replayed"
    theory = qt.theory.erlang_a(log.lam, log.mu, 2, 1 / log.patience)
    assert rungs["Erlang A"] == pytest.approx([theory.Wq, 100 * theory.abandonment], rel=5e-3)
    assert rungs["Replayed"] == rungs["Observed"]
    assert all(figures == pytest.approx(rungs["Erlang A"], rel=0.1) for figures in rungs.values())
    assert "No assumption of Erlang A" in table.lead
    lab.servers = 3
    lab.settle()
    assert f"give up where {table.rows[-1][-1]} did" in lab._live.panels()["ladder"][0].lead


@pytest.mark.parametrize("seed", range(5))
def test_a_clock_that_shows_only_minutes_makes_nobody_give_up(csv_file, read, seed):
    rows = [[moment[:-3] for moment in times(one)] for one in calls(40, patience=1e9, seed=seed)]
    log = read(csv_file([HEAD, *rows]))
    assert log.abandonment == 0 and len(log.services) == 40 and 0 in log.services


def test_zeros_among_whole_minutes_are_asked_about_if_few_others_are_short(csv_file, read):
    file = csv_file(
        ["Arrival (min),Service (min)", *((3 * n + n % 2, [4, 0, 5, 6][n % 4]) for n in range(24))]
    )
    with pytest.raises(ValueError, match="6 of the services have a length of 0. Give unserved='left'"):
        read(file)
    assert (read(file, unserved="left").abandonment, read(file, unserved="served").abandonment) == (0.25, 0)


def test_an_arrival_at_0_00_00_among_mornings_is_none(truth, csv_file, read):
    real = truth()
    real.check(log := read(csv_file([HEAD, "0:00:00,9:10:00,9:11:00", *real.times()])))
    assert log.skipped == {2: "has '0:00:00' under 'Arrival', which stands for no time"}


@pytest.mark.parametrize("seed", range(5))
def test_a_length_of_0_beside_an_end_of_0_is_one_reading_and_not_two(csv_file, read, seed):
    real = calls(40, patience=150, seed=seed)
    served = [one for one in real if one.started is not None]
    rows = [
        [clock(arrived), clock(started or 0), clock(ended if started else 0), ended - (started or ended)]
        for arrived, started, ended in real
    ]
    log = read(csv_file([["vru_entry", "ser_start", "ser_exit", "ser_time"], *rows]))
    assert log.abandonment == pytest.approx(1 - len(served) / len(real))
    assert log.Wq == pytest.approx(np.mean([one.started - one.arrived for one in served]) / 60)
