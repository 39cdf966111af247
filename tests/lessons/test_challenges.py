"""A challenge ticks only for what its words ask."""

import json
import re
from pathlib import Path

import pytest

import qteach as qt

# What students' browsers have stored the first release's questions under. Never edit it.
STORED_KEYS = json.loads((Path(__file__).parent / "stored-keys.json").read_text(encoding="utf-8"))
REWORDED = {"feba93a0415c5d26"}  # Lesson 3's second challenge: its answer lay on the way to the first's.

# For each challenge with one right answer: the slider that it is about, and typed values that just miss.
ONE_ANSWER = {
    ("01", 0): ("arrivals_scv", []),
    ("01", 1): ("arrivals_rate", []),
    ("02", 0): ("lam", [5.95, 6.001]),
    ("02", 1): ("mu", [15.99, 16.05]),
    ("03", 0): ("arrivals_rate", [0.755]),
    ("03", 1): ("arrivals_rate", []),
    ("04", 0): ("lam", []),
    ("04", 1): ("mu", [1.425, 1.45]),
    ("06", 0): ("K", []),
    ("06", 1): ("mu", [12.75]),
    ("07", 0): ("K", []),
    ("08", 0): ("packets_rate", [0.775, 0.785]),
    ("08", 1): ("link_rate", [1.285, 1.295]),
    ("09", 0): ("arrivals_rate", [8.35, 8.49]),
    ("09", 1): ("server_count", []),
    ("10", 1): ("weight_B", [0.1]),
    ("12", 0): ("delay", [0, 0.115]),
    ("12", 1): ("mu", [12.33, 12.45]),
    ("14", 0): ("servers", []),
    ("15", 0): ("urgent", [0.605, 0.615]),
    ("15", 1): ("lam", [0.795, 0.808]),
    ("16", 0): ("lam", [0.935, 0.945]),
    ("16", 1): ("scv", []),
    ("17", 0): ("weight", []),
    ("17", 1): ("size", []),
    ("18", 0): ("agents_count", []),
    ("18", 1): ("agents_count", []),
    ("19", 0): ("agents_count", []),
    ("19", 1): ("calls_rate", [44.9]),
    ("20", 0): ("cashiers_count_60", []),
    ("20", 1): ("cashiers_count_90", []),
    ("21", 0): ("users_count", []),
    ("21", 1): ("disk_rate", [13.45]),
    ("22", 0): ("places", []),
    ("22", 1): ("stitching", [1.55]),
}

# The settings that the numbered steps of each lesson ask for, in order, for each of its labs.
STEPS = {
    "01": [[{"arrivals_scv": 1}, {"barista_scv": 1}]],
    "02": [[{"lam": 9}, {"lam": 9.9}, {"lam": 10}, {"mu": 20}, {"lam": 18}]],
    "03": [[{"arrivals_rate": 0.5}]],
    "04": [[{"lam": 0.5}]],
    "05": [[{"run_length": 10_000}, {"run_length": 1000}, {"lam": 0.5}]],
    "06": [[{"lam": 10}, {"lam": 5}, {"lam": 9}, {"K": 20}, {"K": 30}]],
    "07": [[{"K": 100}, {"lam": 9}]],
    "08": [[{"link_scv": 0}, {"link_scv": 4}, {"packets_rate": 0.8}]],
    "09": [[{"server_count": 2}, {"server_count": 3}], [{"server_count": 100}, {"arrivals_rate": 80}]],
    "10": [[{"weight_B": 0}, *({"weights": [a, 100 - a]} for a in (87, 55, 75)), {"K_B": 1}, {"K_B": None}]],
    "11": [[{"policy": name} for name in ("round-robin", "shortest-queue", "wrr")], [{"weights": "1 2 3"}]],
    "12": [
        [
            *({"routing": name} for name in ("lowest-latency", "adaptive", "fewest-hops")),
            *({"lam": 12}, {"routing": "adaptive"}, {"routing": "fewest-hops", "lam": 9}),
            {"fixed_sending": True},
        ]
    ],
    "13": [[{"detection_delay": 2}], [{"routing": "adaptive"}, {"smoothing": 0.9}]],
    "14": [[]],
    "15": [[*({"discipline": name} for name in ("priority", "preemptive", "priority")), {"lam": 0.98}]],
    "16": [[{"discipline": name, "scv": scv} for scv in (1, 10) for name in ("sjf", "srpt", "ps", "fifo")]],
    "17": [[{"download": 1.5}, {"discipline": "round-robin"}, {"discipline": "wfq"}, {"call": 1}]],
    "18": [[*({"agents_count": count} for count in range(50, 54)), {"calls_rate": 52}]],
    "19": [
        [
            *({"agents_count": count} for count in range(49, 44, -1)),
            {"line_patience": 10},
            {"line_patience": 0.5},
        ],
        [],
    ],
    "20": [[{"cashiers_count_30": 2}, {"cashiers_count_30": 1}, {"cashiers_count_0": 0}]],
    "21": [
        [
            {"processor_rate": 40},
            {"processor_rate": 20},
            {"disk_rate": 20},
            {"disk_rate": 10},
            {"users_count": 10},
            {"users_count": 60},
        ]
    ],
    "22": [
        [
            *({"places": places} for places in (2, 4, 0)),
            {"scv": 0.2},
            {"scv": 0},
            {"scv": 1},
            {"stitching": 2},
        ]
    ],
}


def challenges_of(lesson):
    for prediction in lesson.widgets(qt.Question, qt.Sketch):
        prediction.skip()
    return lesson.widgets(qt.Challenge)


def is_met_at(challenge, **settings):
    challenge.lab.set(**settings)
    if challenge.lab.long_run is None and "servers" in settings:  # A replay is judged by its long run.
        challenge.lab.settle()
    return challenge.met


@pytest.mark.parametrize(("number", "place"), ONE_ANSWER)
def test_only_the_right_step_of_the_slider_will_do(notebook, number, place):
    challenge = challenges_of(notebook(number))[place]
    name, near_misses = ONE_ANSWER[number, place]
    assert challenge.solve()
    slider, right = challenge.lab._live.controls[name], challenge.lab.settings[name]
    neighbours = [round(right + steps * slider.step, 9) for steps in (-2, -1, 1, 2)]
    for value in [*near_misses, *(value for value in neighbours if value >= slider.low)]:
        assert not is_met_at(challenge, **{name: value}), value
    assert is_met_at(challenge, **{name: right})


def test_every_challenge_for_a_most_or_a_least_is_held_to_one_step(lesson):
    extreme = r"\b(most|least|highest|slowest|fewest (?!hops)|as few|just (fast )?enough)"
    for place, challenge in enumerate(lesson.widgets(qt.Challenge)):
        assert (lesson.path.name[:2], place) in ONE_ANSWER or not re.search(extreme, challenge.text)


def test_the_steps_of_the_experiment_meet_no_challenge(lesson):
    challenges = challenges_of(lesson)
    for lab, steps in zip(lesson.widgets(qt.Lab), STEPS[lesson.path.name[:2]], strict=True):
        for step in steps:
            lab.set(**step)
            assert not any(challenge.met for challenge in challenges), step


@pytest.mark.parametrize(("number", "place"), [key for key in ONE_ANSWER if key[1] == 0 and key[0] < "12"])
def test_sliding_to_the_first_answer_does_not_pass_the_second(notebook, number, place):
    first, second = challenges_of(notebook(number))
    lab, name = first.lab, ONE_ANSWER[number, place][0]
    starts = [lab.settings[name], *(step[name] for step in STEPS[number][0][-1:] if name in step)]
    first.solve()
    right, step = lab.settings[name], lab._live.controls[name].step
    low, high = min(right, *starts), max(right, *starts)
    for i in range(round((high - low) / step) + 1):
        lab.set(**{name: round(low + i * step, 9)})
        assert not second.met, lab


def test_lesson_5_waits_for_the_line_under_its_chart(notebook):
    challenge = challenges_of(notebook("05"))[0]
    live = challenge.lab._live
    assert not is_met_at(challenge, run_length=100_000)
    while not challenge.met:
        live.worker.work(0.01)
    low, high = re.findall(r"between (\S+) and (\S+)\.", live.panels()["scatter"][0].note)[0]
    assert 8.5 < float(low) < float(high) < 11.5


def test_lesson_12_is_not_solved_by_a_cut_and_its_repair(notebook):
    challenges = challenges_of(notebook("12"))
    lab = challenges[0].lab
    lab.routing = "lowest-latency"
    for change in (lab.cut, lab.repair):
        change("A", "B")
        for _ in range(10):
            assert not any(challenge.met for challenge in challenges)
            lab.advance(0.1)


def test_lesson_13_needs_a_cut_that_is_made_with_the_right_delay(notebook):
    challenge = challenges_of(notebook("13"))[0]
    lab = challenge.lab
    lab.cut("A", "B")
    assert not is_met_at(challenge, detection_delay=0.15)
    for delay in (0.1, 0.2, 0.15):
        lab.repair("A", "B")
        lab.detection_delay = delay
        lab.cut("A", "B")
        assert challenge.met == (delay == 0.15)


def test_answers_stored_with_the_first_release_still_belong_to_their_questions(lesson):
    keys = {card._prompt["id"] for card in lesson.widgets(qt.Question, qt.Sketch, qt.Challenge)}
    assert set(STORED_KEYS.get(lesson.path.name[:2], ())) - REWORDED <= keys
