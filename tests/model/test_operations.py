"""Schedules, and what is refused or said of patience, balking, holding and populations."""

import math
from itertools import islice

import pandas
import pytest

import qteach as qt


def test_a_schedule_may_be_given_in_any_order_or_as_a_series():
    rush = qt.Schedule({0: 0.5, 60: 1.5, 90: 0.5})
    assert rush == qt.Schedule({90.0: 0.5, 0: 0.5, 60: 1.5}) == qt.Schedule(pandas.Series(rush.values))
    assert [rush.at(time) for time in (0, 59.9, 60, 90, 1e9)] == [0.5, 0.5, 1.5, 0.5, 0.5]
    assert (rush.total(240), rush.peak_from(60), rush.peak_from(90)) == (150, 1.5, 0.5)


def test_a_period_repeats_and_each_value_holds_from_its_own_rounded_time():
    shifts = qt.Schedule({0: 1, 0.1: 2, 0.2: 0}, period=0.3)
    assert all(shifts.at(time) == value for time, value in islice(shifts.steps(), 3000))
    assert shifts.total(3.15) == pytest.approx(3.2)


@pytest.mark.parametrize(
    ("values", "period", "words"),
    [
        ([1, 2], None, "dict of values by their times"),
        ({}, None, "dict of values"),
        ({9: 1}, None, "begins at 9"),
        ({"9:00": 1}, None, "time is '9:00', which is not a number"),
        ({0: -1}, None, "value at 0 is -1"),
        ({0: math.nan}, None, "not a number"),
        ({0: 1, 24: 2}, 24, "period must be longer"),
        (dict.fromkeys(range(10_001), 1), None, "at most 10,000"),
    ],
)
def test_a_bad_schedule_is_refused(values, period, words):
    with pytest.raises(ValueError, match=words):
        qt.Schedule(values, period)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("queue", {"patience": 2}, r"'queue': patience is 2.*Exponential\(mean="),
        ("queue", {"patience": qt.Fixed(0)}, "waiting_places=0"),
        ("queue", {"balking": 0.3}, "'queue': balking is 0.3. Give the chance"),
        ("queue", {"balking": lambda n: 1 / n}, r"balking\(0\) failed with ZeroDivisionError"),
        ("queue", {"balking": lambda n: 30}, r"balking\(0\) is 30. It must be at most 1"),
        ("queue", {"when_full": "block"}, "'drop', 'hold'"),
        ("queue", {"waiting_places": qt.Schedule({0: 1})}, "cannot be a Schedule"),
        ("server", {"rate": qt.Schedule({0: 1})}, "'server': rate cannot be a Schedule"),
        ("server", {"count": qt.Schedule({0: 1, 5: 1.5})}, "count from the time 5 is 1.5"),
    ],
)
def test_a_bad_option_is_refused_by_name(name, options, words):
    model = qt.Model.single_queue(1, 2)
    with pytest.raises(ValueError, match=words):
        model.set(name, **options)
        model.checked()


@pytest.mark.parametrize(
    ("names", "when", "words"),
    [
        (("server", "later"), "lost", "Server 'server' is not a queue"),
        (("queue", "server"), "lost", "Connect to that queue"),
        (("queue", "later"), "full", "must be one of: 'lost'"),
        (("queue", "later"), None, "when='lost'"),
        (("queue", "later", "server"), "lost", "a server pulls from a queue"),
    ],
)
def test_a_bad_link_for_the_lost_changes_nothing(names, when, words):
    model = qt.Model.single_queue(1, 2, K=1)
    model.delay("later", 1)
    before = model.key()
    with pytest.raises(ValueError, match=words):
        model.connect(*names, when=when)
    assert model.key() == before


def test_the_lost_cannot_come_back_in_no_time():
    model = qt.Model.single_queue(1, 2, K=1)
    model.connect("queue", "queue", when="lost")
    with pytest.raises(ValueError, match="takes no time"):
        model.checked()


def closed(count=3, think=0, **queue):
    model = qt.Model()
    model.population("users", count, think)
    model.queue("queue", **queue)
    model.server("cpu", rate=1)
    model.connect("users", "queue", "cpu")
    return model


def test_members_who_could_be_dropped_for_ever_in_no_time_are_refused():
    closed(waiting_places=2).checked()
    closed(think=1, waiting_places=0).checked()
    for options in ({"waiting_places": 1}, {"balking": lambda n: 0.5}):
        with pytest.raises(ValueError, match="'users' does not think.*at 'queue'"):
            closed(**options).checked()


def test_a_closed_system_is_not_closed_by_a_link():
    model = closed()
    with pytest.raises(ValueError, match="go back to it by themselves"):
        model.connect("cpu", "users")
    model.connect("cpu", "queue")
    with pytest.raises(ValueError, match="circle for ever"):
        model.checked()


def test_measured_patience_is_converted_to_the_models_unit():
    model = qt.Model(time_unit="min")
    model.queue("line", patience=qt.Empirical([30, 90], unit="s"))
    assert model["line"].patience.mean == 1


def test_what_is_ignored_or_counted_oddly_is_said():
    assert "nobody's patience runs out" in closed(discipline="ps", patience=qt.Fixed(1)).caveats()[0]
