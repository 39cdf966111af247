"""Counts, spreads and medians."""

import json
import math
import random
from dataclasses import asdict, replace

import pytest

from qteach.course.lecture import sketches
from qteach.course.lecture.room import LectureRoom
from qteach.course.lecture.spread import spread
from qteach.course.lecture.tallies import table, tally


def vote(room, prompt, *rounds):
    room.ask(prompt)
    for responses in rounds:
        room.ask_again(room.round.id)
        for phone, response in enumerate(responses):
            room.answer(str(phone), room.round.id, response)
    return room.current


def test_the_last_two_rounds_with_answers_are_shown(prompts):
    poll = vote(LectureRoom(), prompts["choice"], [0], [0, 0, 2], [1, 2], [])
    assert tally(poll)["rounds"] == [
        {"number": 2, "answered": 3, "counts": [2, 0, 1]},
        {"number": 3, "answered": 2, "counts": [0, 1, 1]},
    ]


@pytest.mark.parametrize(
    "values", [[2, 3, 3, 4, 5, 5, 5, 8, 10, 12], [10] * 9, [1, 2], [0.02, 0.1, 0.25, 0.3]]
)
@pytest.mark.parametrize("wild", [1e12, math.inf, -1e9])
def test_one_wild_number_is_counted_beside_the_axis_and_does_not_stretch_it(values, wild):
    calm, shaken = spread([values], "s"), spread([[*values, wild]], "s")
    (histogram,) = shaken.rounds
    assert (shaken.ticks, histogram.counts) == (calm.ticks, calm.rounds[0].counts)
    assert (histogram.below, histogram.above) == ((0, 1) if wild > 0 else (1, 0))


@pytest.mark.parametrize(
    "shares", [[0.12, 0.5], [0.02, 0.9], [0.12, 0.12, 0.5], [0.1, 0.11, 0.12, 0.13, 0.5]]
)
def test_a_second_opinion_is_on_the_axis(shares):
    (histogram,) = spread([shares], "%").rounds
    assert sum(histogram.counts) == len(shares)


def test_the_same_time_in_two_units_is_saved_as_one_plain_number(prompts):
    headings, *rows = table([vote(LectureRoom(), prompts["number"], ["700 ms", "0.7", "0.1", "100 ms"])])
    cells = [[row[headings.index(name)] for name in ("number", "count", "median")] for row in rows]
    assert json.dumps(cells) == "[[0.1, 2, 0.4], [0.7, 2, 0.4]]"


def test_a_round_number_sits_in_the_middle_of_its_bar_over_its_tick():
    result = spread([[0.05, 0.1, 0.1, 0.1, 0.2, 0.3]], "%")
    (histogram,) = result.rounds
    (tick,) = (tick for tick in result.ticks if tick.label == "10 %")
    assert histogram.median == tick
    assert tick.place == pytest.approx((histogram.counts.index(3) + 0.5) / len(histogram.counts))


def test_guesses_over_many_powers_of_ten_get_a_log_axis():
    result = spread([[0, 0.01, 0.1, 0.1, 1, 1, 1, 10, 10, 100, 1000]], "s")
    (histogram,) = result.rounds
    assert result.log and histogram.below == 1
    assert [count for count in histogram.counts if count] == [1, 2, 3, 2, 1, 1]


@pytest.mark.parametrize("truth", [0, 0.001, 40, 5000])
def test_the_axis_holds_the_answer_however_wrong_the_room_is(truth):
    result = spread([[1, 2, 2, 3, 5]], "s", truth)
    assert 0 < result.truth.place < 1
    assert sum(map(bool, result.rounds[0].counts)) >= 3


def test_any_numbers_give_a_spread_that_counts_each_once():
    rng = random.Random(1)
    odd = [0.0, 1.0, 1 + 1e-15, -1.0, 5e-324, 1e-20, 1e15, -1e15, 999.9999, 1000.0, math.inf, -math.inf]
    for _ in range(1500):
        pool = rng.sample(odd, 3) + [rng.lognormvariate(0, rng.choice([0.01, 1, 8])) for _ in range(4)]
        pool = rng.sample(pool, rng.randint(1, 7))
        rounds = [rng.choices(pool, k=rng.randint(1, 12)) for _ in range(2)]
        result = spread(rounds, "s", rng.choice([None, None, 1e300, *odd]))
        json.dumps(asdict(result), allow_nan=False)
        assert len(result.ticks) >= 2 and all(0 < tick.place < 1 for tick in result.ticks), rounds
        for values, one in zip(rounds, result.rounds, strict=True):
            assert sum(one.counts) + one.below + one.above == len(values) and len(one.counts) <= 61


def level(height, start=0, end=100):
    return ((start, height), (end, height))


def test_the_median_of_sketches_is_taken_in_each_column(prompts):
    rising = ((0, 0.0), (100, 1.0))
    columns = sketches.columns([level(0.2), level(0.6), rising], *prompts["sketch"].axes)
    assert [(columns[i].x, columns[i].median) for i in (0, 40, 100)] == [(0, 2), (0.4, 4), (1, 6)]


@pytest.mark.parametrize(("short", "long", "last"), [(6, 4, 0.8), (5, 5, 1), (1, 2, 0.8), (0, 1, 1)])
def test_the_median_stops_where_too_few_sketches_go_on(prompts, short, long, last):
    curves = [level(0.1, end=80)] * short + [level(0.9)] * long
    assert sketches.columns(curves, *prompts["sketch"].axes)[-1].x == last


def test_a_log_axis_runs_between_powers_of_ten_as_the_pad_does(prompts):
    x, y = prompts["sketch"].axes
    y = replace(y, low=0.02, high=50, log=True)
    assert sketches.line(((0, 0.0), (100, 1.0)), x, y).y == [0.01, 100]
    assert sketches.columns([level(0.25), level(0.75)], x, y)[0].median == 1


def test_the_table_has_every_round_of_every_question(prompts):
    room = LectureRoom()
    vote(room, prompts["choice"], [0, 0], [1], [2])
    vote(room, prompts["number"], ["2", "2000 ms", "inf"])
    vote(room, prompts["sketch"], [[[0, 0.1], [100, 0.1]], [[0, 0.5], [100, 0.5]]], [])
    headings, *cells = table(room.polls)
    rows = [
        {name: cell for name, cell in zip(headings, row, strict=True) if cell is not None} for row in cells
    ]
    assert [row["count"] for row in rows[:9]] == [2, 0, 0, 0, 1, 0, 0, 0, 1]
    assert [(row["number"], row["count"], row["median"]) for row in rows[9:11]] == [(2, 2, 2), ("inf", 1, 2)]
    assert len(rows) == 11 + 101
    about = {"poll": 3, "lesson": "A lesson", "question": "Draw W.", "round": 1, "answered": 2, "unit": "W"}
    assert rows[-1] == about | {"x": 1, "count": 2, "lower quartile": 2, "median": 3, "upper quartile": 4}
