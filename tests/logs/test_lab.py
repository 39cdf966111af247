"""The lab of a log, and the form before it, with no browser."""

import json
import math
from collections import Counter

import numpy as np
import pytest

import qteach as qt
from qteach.experiments import shuffles

HEAD = ["In", "Begin", "Out"]
DAYS = ["2026-03-02 09:00", "2026-03-03 09:00"]


def panel(lab, name):
    return lab._live.panels()[name][0]


def ladder(lab):
    lab.settle()
    return {row[0]: row[2:] for row in panel(lab, "ladder").rows}


def number(cell):
    return float(cell.removeprefix("≈ ").split()[0])


@pytest.fixture
def lab_of(csv_file, read):
    def make(arrivals, services, **options):
        rows = zip(np.round(arrivals, 4), np.round(services, 4), strict=True)
        log = read(csv_file(["In (min),Service (min)", *rows]), decimal=".")
        return qt.Lab(log, charts="svg", views=options.pop("views", ["ladder"]), **options)

    return make


def test_the_ladder_follows_the_sliders(truth, csv_file, read):
    real = truth(DAYS, servers=2)
    log = read(csv_file([HEAD, *real.times(str)]))
    lab = qt.Lab(log, charts="svg")
    rows = ladder(lab)
    assert list(rows) == ["M/M/2", "Kingman", "Resampled", "Time-varying", "Replayed", "Observed"]
    assert rows["Observed"] == rows["Replayed"] and "agrees with the observed" in panel(lab, "ladder").lead
    kingman = qt.theory.kingman(log.lam, log.mu, log.arrival_scv, log.service_scv, 2)
    expected = [qt.theory.mmc(log.lam, log.mu, 2).Wq, kingman.Wq, real.figures()[0]]
    assert [number(rows[name][0]) for name in ("M/M/2", "Kingman", "Replayed")] == pytest.approx(
        expected, 5e-3
    )

    lab.advance(100)  # In mid-run, the ladder is still that of the whole log.
    lab.set(servers=1, service_speed=2, waiting_places=2)
    rows = ladder(lab)
    Wq, lost, _ = real.figures(1, 3, 2)
    assert list(map(number, rows["Replayed"])) == pytest.approx([Wq, 100 * lost], 5e-3)
    assert number(rows["M/M/1/3"][0]) == pytest.approx(qt.theory.mm1k(log.lam, 2 * log.mu, 3).Wq, 5e-3)
    lead = panel(lab, "ladder").lead
    assert f"from {rows['Observed'][0]} to {rows['Replayed'][0]} min, but {rows['Replayed'][1]} are" in lead
    lab.hide_theory = True
    assert ladder(lab)["Kingman"] == ["hidden"] * 2 and "assumption" not in panel(lab, "ladder").lead


@pytest.mark.parametrize(("servers", "places"), [(1, None), (3, None), (2, 2)])
def test_for_a_long_markov_log_every_rung_is_the_formula(lab_of, servers, places):
    rng = np.random.default_rng(1)
    arrivals, services = rng.exponential(1, 40_000).cumsum(), rng.exponential(0.6 * servers, 40_000)
    lab = lab_of(arrivals, services, servers=servers, waiting_places=places)
    formula, *others, _ = (row[0] for row in ladder(lab).values())
    if places is not None:
        assert others.pop(0) == "–"  # Kingman's formula knows of no limit.
    assert list(map(number, others)) == pytest.approx([number(formula)] * len(others), rel=0.12)
    assert "No assumption" in panel(lab, "ladder").lead


def rushes(rng, count):
    """Three in four come in the first third."""
    return count * np.sort(
        np.where(rng.random(count) < 0.75, rng.uniform(0, 1 / 3, count), rng.uniform(1 / 3, 1, count))
    )


def poisson(rng, count):
    return rng.exponential(1, count).cumsum()


def exponential(rng, count):
    return rng.exponential(0.6, count)


CASES = {
    "No assumption of M/M/1 about": (poisson, exponential),
    "of a steady arrival rate fails": (rushes, exponential),
    "services are steadier": (poisson, lambda rng, n: rng.gamma(10, 0.06, n)),
    "services are more erratic": (poisson, lambda rng, n: rng.gamma(0.2, 3, n)),
    "gaps are steadier": (lambda rng, n: rng.gamma(10, 0.1, n).cumsum(), exponential),
    "gaps are more erratic": (lambda rng, n: rng.gamma(0.25, 4, n).cumsum(), exponential),
    "of Poisson arrivals fails: the gaps are steadier": (
        lambda rng, n: np.arange(n) / 1.5,
        lambda rng, n: rng.gamma(8, 0.075, n),
    ),
    "come in groups": (lambda rng, n: (4 * poisson(rng, n // 4)).repeat(4), exponential),
    "of independent customers fails": (poisson, lambda rng, n: np.sort(exponential(rng, n))[::-1]),
    "of a steady state fails": (poisson, lambda rng, n: rng.exponential(1.3, n)),
}


@pytest.mark.parametrize("words", CASES)
def test_the_sentence_names_the_assumption_that_was_broken(lab_of, words, monkeypatch):
    monkeypatch.setattr(shuffles, "MOST_RUNS", 100)
    said = Counter()
    for seed in range(10):
        rng = np.random.default_rng(seed)
        lab = lab_of(*(draw(rng, 240) for draw in CASES[words]), servers=1)
        lab.settle()
        said[words in panel(lab, "ladder").lead] += 1
    assert said[True] >= 8


def test_the_range_of_the_shuffles_holds_the_replay_of_nineteen_independent_logs_in_twenty(
    lab_of, monkeypatch
):
    monkeypatch.setattr(shuffles, "MOST_RUNS", 60)
    held = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        lab = lab_of(poisson(rng, 80), exponential(rng, 80), servers=1)
        rows = ladder(lab)
        low, high = map(float, rows["Resampled"][0].split("(")[1].rstrip(")").split(" to "))
        held += low <= number(rows["Replayed"][0]) <= high
    assert held >= 51  # Fewer has a chance of 1 in 1,000.


def test_servers_who_rest_while_people_wait_are_noticed(truth, csv_file, read):
    real = truth()
    rows = real.rows(lambda one: [one.arrived, one.started, one.seconds * 0.6])
    lab = qt.Lab(read(csv_file([["In", "Started", "Seconds"], *rows])), charts="svg")
    lab.settle()
    assert panel(lab, "ladder").lead.startswith("Even the replay misses: people really waited longer")
    lab.servers = 2
    lab.settle()
    assert "Even the replay misses" in panel(lab, "ladder").lead


def test_a_rush_is_still_named_when_less_room_turns_it_into_losses(lab_of):
    rng = np.random.default_rng(1)
    lab = lab_of(rushes(rng, 240), rng.gamma(10, 0.06, 240), servers=1, waiting_places=0)
    lab.settle()
    assert "Before your change: The assumption of a steady arrival rate fails" in panel(lab, "ladder").lead


def test_the_time_axis_is_no_longer_than_the_log(lab_of):
    lab = lab_of(np.arange(50), np.full(50, 0.5), views="trace", speed=1000)
    assert 49 < panel(lab, "trace").x.high < 60


@pytest.mark.parametrize("step", [1e-4, 1 / 60, 0.1, 0.5])
def test_exponential_times_lie_on_the_histograms_line_however_they_were_rounded(lab_of, step):
    rng = np.random.default_rng(1)
    services = (rng.exponential(2, 20_000) / step).round() * step
    bars, line = panel(lab_of(poisson(rng, 20_000), services, views="services"), "services").series
    assert (np.abs(bars.y - line.y) < 4.5 * np.sqrt(line.y / 20_000)).all() and bars.y.sum() > 0.97


@pytest.mark.parametrize("step", [0.1, 1, 5])
def test_so_do_the_gaps_of_poisson_arrivals_however_coarse_the_clock(lab_of, step):
    rng = np.random.default_rng(1)
    lab = lab_of(poisson(rng, 20_000) // step * step, exponential(rng, 20_000), views="gaps")
    bars, line = panel(lab, "gaps").series
    assert (np.abs(bars.y - line.y) < 4.5 * np.sqrt(line.y / 20_000)).all()


def test_arrivals_are_drawn_by_the_clock_across_midnight(truth, csv_file, read):
    log = read(csv_file([HEAD, *truth(["2026-03-02 23:30"]).times()]))
    lab = qt.Lab(log, charts="svg")
    assert lab._picture["arrivals 0"]["x"]["tick_labels"][:4] == ["23:30", "23:45", "0:00", "0:15"]
    assert panel(lab, "arrivals").series[0].y.tolist() == pytest.approx(
        list(log.schedule().values.values())[:-1]
    )


class Page:
    """Talks to a `LogLab` as static/logfile.js does."""

    def __init__(self):
        self.widget = qt.LogLab(charts="svg")
        self.widget._file.send = self._receive

    def _receive(self, message):
        self.form = json.loads(json.dumps(message, allow_nan=False))["form"]

    def drop(self, file, name="log.csv"):
        self.widget._file._handle_custom_msg({"file": name}, [memoryview(file.getvalue())])

    def choose(self, name, value):
        self.widget._file._handle_custom_msg({"choose": name, "value": value}, [])

    @property
    def values(self):
        return {spec["name"]: spec["value"] for spec in self.form["controls"] if spec["value"] is not None}


def test_the_form_proposes_columns_among_others_and_takes_corrections(truth, csv_file):
    real, page = truth(DAYS, servers=2), Page()
    head = ["No", "Gün", "Interarrival", "Kapı", "Gişe", "Wait", "B", "C", "Length"]

    def cells(one):
        lengths = [one.started - one.arrived, one.ended - one.started]
        number = real.customers.index(one) + 1
        before = one.arrived - real.customers[max(number - 2, 0)].arrived
        times = [one.arrived.time(), one.server, lengths[0], one.started.time(), one.ended.time()]
        return [number, one.arrived.date(), before, *times, lengths[1]]

    page.drop(csv_file([head, *real.rows(cells)], ";"))
    assert page.values == {"arrived": "Kapı", "started": "B", "ended": "C"}
    assert page.form["preview"]["columns"][1]["role"] == "date or session"
    real.check(page.widget.log)
    first = page.widget.lab
    assert first.servers == 2 and page.widget.children[1] is first

    page.choose("ended", None)
    assert "Choose the columns" in page.form["problem"]
    assert page.widget.lab is None and len(page.widget.children) == 1 and first.comm is None
    page.choose("service", "Length")
    real.check(page.widget.log)
    page.choose("start", "later")
    assert "The start is 'later'" in page.form["problem"] and page.widget.lab is None
    page.choose("start", " ")
    real.check(page.widget.log)


def test_the_form_asks_each_open_question_in_a_menu(truth, workbook):
    real, page = truth(DAYS, step=60), Page()
    rows = real.rows(lambda one: [int(f"{one.arrived:%H%M}"), one.seconds])
    page.drop(workbook(Mon=[["Came", "Took"], *rows[:60]], Tue=[["Came", "Took"], *rows[60:]]))
    for option, value in {"sheet": True, "format": "hhmm", "service_unit": "s"}.items():
        assert page.form["open"] == option and page.widget.lab is None and "=" not in page.form["problem"]
        page.choose(option, value)
    real.check(page.widget.log)
    page.choose("sheet", "Mon")
    truth(step=60).check(page.widget.log)


def test_the_menu_of_sheets_is_there_even_if_one_was_found(truth, workbook):
    real, page = truth(), Page()
    page.drop(workbook(Mine=[["Gap (min)", "Service (min)"], [1, 2], [3, 1]], Ours=[HEAD, *real.times()]))
    assert [option[1] for option in page.form["controls"][0]["options"]] == [
        "Ours (found)",
        "all of them",
        "Mine",
        "Ours",
    ]
    real.check(page.widget.log)
    page.choose("sheet", "Mine")
    assert page.values == {"sheet": "Mine", "gap": "Gap (min)", "service": "Service (min)"}
    assert page.widget.log.gaps.tolist() == [1, 3]


def test_the_form_offers_whole_readings_where_several_fit(csv_file):
    page = Page()
    page.drop(
        csv_file(["Door,Rope,Service (s)", "9:00:00,9:00:05,40", "9:01:00,9:01:09,50", "9:03:00,9:03:35,20"])
    )
    menu = next(spec for spec in page.form["controls"] if spec["name"] == page.form["open"])
    assert page.widget.lab is None and page.form["timeline"] is None and "=" not in page.form["problem"]
    page.choose(
        "reading", next(value for value, words, _ in menu["options"] if words.startswith("Arrived: Rope"))
    )
    assert page.values["arrived"] == "Rope" and page.widget.log.gaps.sum() == pytest.approx(3.5)


def test_the_first_customers_are_drawn_as_they_were_read(csv_file):
    page = Page()
    page.drop(csv_file([HEAD, "9:00,9:00,9:04", "9:01,9:04,9:10", "9:02,-,-", "9:05,-,9:08"]))
    drawn = [[tuple(mark.values()) for mark in row["marks"]] for row in page.form["timeline"]["rows"]]
    assert drawn == [
        [("service", 0, 0.4), ("arrival", 0, 0)],
        [("wait", 0.1, 0.4), ("service", 0.4, 1), ("arrival", 0.1, 0.1)],
        [("unserved", 0.2, 0.2)],
        [("wait", 0.5, 0.8), ("left", 0.8, 0.8), ("arrival", 0.5, 0.5)],
    ]
    assert page.form["timeline"]["ticks"][1] == {"at": 0.2, "label": "9:02"}
    assert page.form["summary"].replace("\xa0", " ").endswith("50.0 % gave up.")


def test_the_student_can_set_the_servers_where_the_times_show_them_too(truth, csv_file):
    page = Page()
    page.drop(csv_file([HEAD, *truth(servers=2).times()]))
    page.choose("servers", 3)
    assert "M/M/3" in ladder(page.widget.lab)
    page.choose("servers", 1)
    assert "do not fit one server" in page.form["notes"][-1]


def test_counts_are_drawn_as_rates_and_open_no_lab(csv_file):
    page = Page()
    page.drop(csv_file(["Period,Calls", "9:00-9:10,5", "9:10-9:30,20"]))
    assert [row["label"] for row in page.form["timeline"]["rows"]] == ["9:00–9:10: 0.500", "9:10–9:30: 1.00"]
    assert page.widget.lab is None and "no waits" in page.form["notes"][0]


def test_a_refused_file_leaves_the_one_before_and_none_is_kept_in_a_trait(
    truth, csv_file, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    page = Page()
    page.drop(csv_file([["Name", *HEAD], *truth().times(before=lambda one: ["private"])]), "private.csv")
    lab = page.widget.lab
    page.drop(csv_file(["9:00,1"] * 1_100_000), "big.csv")
    assert "“big.csv” was not read" in page.form["refusal"] and "limit of 8 MB" in page.form["refusal"]
    assert page.widget.lab is lab and page.form["name"] == "private.csv"
    assert all("private" not in str(one.get_state()) for one in (page.widget, *page.widget.children))
    page.widget._file._handle_custom_msg({"forget": True}, [])
    assert page.widget.log is None and "private" not in str(page.form) and not list(tmp_path.iterdir())


@pytest.mark.parametrize(("seconds", "unit"), [(0.002, "ms"), (2, "s"), (60, "min"), (40_000, "h")])
def test_the_unit_suits_the_log(csv_file, seconds, unit):
    page = Page()
    page.drop(csv_file(["Arrival (s),Service (s)", *((2.5 * i * seconds, seconds) for i in range(30))]))
    page.widget.lab.settle()
    assert page.widget.log.time_unit == unit and math.isclose(
        page.widget.lab.long_run.Wq.mean, 0, abs_tol=1e-9
    )


def test_a_guessed_number_of_servers_is_said_to_be_one_until_the_student_tells(csv_file):
    page = Page()
    page.drop(csv_file(["In,Minutes", "9:00,1", "9:03,2", "9:04,1"]))
    page.widget.lab.settle()
    lead = panel(page.widget.lab, "ladder").lead
    assert "so 1 is assumed" in lead and "3 customers are too few" in lead
    page.choose("servers", 2)
    assert "M/M/2" in ladder(page.widget.lab) and panel(page.widget.lab, "ladder").lead.startswith(
        "3 customers"
    )


def test_a_change_that_makes_no_difference_is_said_to_make_none(lab_of):
    lab = lab_of([0, 1, 5], [2, 1, 1], servers=1, waiting_places=3)
    lab.settle()
    assert "wait stays at 0.333 min." in panel(lab, "ladder").lead
