"""A student's numbers, a problem's wording, and its key."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

import qteach as qt
from qteach.homework.wording import filled
from qteach.widgets.homework.lab_task import standing
from qteach.widgets.shared.cells import CellRun

VARY = {"lam": range(1000), "mu": [10, 12.5, 15]}


@pytest.fixture
def sheet():
    return qt.Homework("Sheet 3")


def test_an_id_keeps_its_numbers_in_every_release(sheet):
    problem = sheet.problem("{lam} {mu}", vary=VARY)
    assert [problem.numbers(student) for student in ("ab123", "zoë 7")] == [
        {"lam": 26, "mu": 15},
        {"lam": 620, "mu": 15},
    ]
    assert problem.task.id == "6156373e60c3efe4"


@pytest.mark.parametrize(
    "typed", ["ZOË 7", "  zoë   7\n", "Zoe\u0308\u00a07", "\ufeffzoë ７\u200b", "zoë\t7"]
)
def test_an_id_is_the_same_however_it_is_typed_or_pasted(sheet, typed):
    problem = sheet.problem("{lam}", vary=VARY)
    assert problem.numbers(typed) == problem.numbers("zoë 7") != problem.numbers("zoë 8")


def test_neighbouring_ids_spread_evenly_over_all_combinations(sheet):
    problem = sheet.problem("{a} {b}", vary={"a": [1, 2, 3], "b": [1, 2, 3]})
    counts = Counter(tuple(problem.numbers(f"s{n}").values()) for n in range(1800))
    assert len(counts) == 9 and chisquare(list(counts.values())).pvalue > 1e-4


def test_problems_that_vary_alike_describe_one_system(sheet):
    one = sheet.problem("{lam}", vary={"lam": np.linspace(0.1, 0.9, 9)})
    other = sheet.problem("{K} {lam}", vary={"K": [1, 2], "lam": [n / 10 for n in range(1, 10)]})
    assert all(one.numbers(f"s{n}")["lam"] == other.numbers(f"s{n}")["lam"] for n in range(50))


def test_values_that_go_together_stay_together(sheet):
    rows = [{"lam": 1, "mu": 2}, {"lam": 8, "mu": 9}]
    problem = sheet.problem("{lam} {mu}", vary=rows)
    assert {tuple(problem.numbers(f"s{n}").values()) for n in range(50)} == {(1, 2), (8, 9)}


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("From ${K}-${K}, or {p:.0%}", "From $10-$10, or 5%"),
        (r"$\frac{K}{n} W_{q}^{K} < {p:.0%}$", r"$\frac{10}{n} W_{q}^{10} < {5%}$"),
        ("States {0, 1, …} at {p}", "States {0, 1, …} at 0.05"),
    ],
)
def test_numbers_go_into_prices_and_formulas(text, shown):
    assert filled(text, {"K": 10, "p": 0.05}) == shown


@pytest.mark.parametrize(
    ("typed", "points", "mistake"),
    [
        *[(typed, 2, "") for typed in ("0.5", "0,51", "490 ms", " 1/2 s ")],
        *[(typed, 0, "") for typed in ("0.511", "inf", "", None)],
        ("0.4", 0, "The wait."),
        ("500", 0, "1000 times too large"),
        *[(typed, 0, "cannot be read") for typed in ("half", 0.5, ["0.5"], "nan", "9" * 9999)],
    ],
)
def test_a_number_is_right_within_its_tolerance(sheet, typed, points, mistake):
    problem = sheet.problem("W?", vary={"lam": [8], "unused": [1]}, unit="s", points=2)
    problem.key(lambda lam: 1 / (10 - lam), mistakes={0.4: "The wait."})
    marked = problem.mark("a", typed)
    assert (marked.points, marked.right_answer) == (points, "0.5 s")
    assert mistake in marked.mistake and bool(mistake) == bool(marked.mistake)


def test_a_bare_share_below_one_is_queried_on_the_page(sheet):
    problem = sheet.problem("Loss?", unit="%")
    problem.key(0.008)
    assert [problem.task.read(typed, {}) for typed in ("0.8 %", "8", "1/125")] == ["0.8 %", "8 %", "0.8 %"]
    with pytest.raises(ValueError, match="Type 0.8 % or 80 %"):
        problem.task.read("0,8", {})
    assert problem.mark("a", "0.008").points == 1


def test_a_key_that_fails_at_the_end_of_a_list_warns_its_teacher(sheet):
    problem = sheet.problem("W?", vary={"lam": [6, 7, 8], "mu": [8, 9]})
    with pytest.warns(UserWarning, match="lam = 8, mu = 8, with ZeroDivisionError"):
        problem.key(lambda lam, mu: 1 / (mu - lam))


def test_ticking_everything_gains_nothing(sheet):
    one = sheet.problem("One?", choices=["a", "b", "c"])
    some = sheet.problem("Some?", choices=["a", "b", "c"], several=True)
    one.key("b")
    some.key(["c", "b"])
    answers = [[1], [2, 1], [0, 1, 2], [-2], [True], [1.0], "b", []]
    assert [one.mark("a", answer).points for answer in answers] == [1, 0, 0, 0, 0, 0, 0, 0]
    assert [some.mark("a", answer).points for answer in answers] == [0, 1, 0, 0, 0, 0, 0, 0]


def test_a_goal_can_read_the_long_run(sheet):
    problem = sheet.problem("W < 0.3", lab=lambda: qt.MM1Lab(lam=1, controls=["lam"], views=[]))
    problem.key(lambda lab: lab.long_run.W.high < 0.3)
    assert [problem.mark("a", {"lam": lam}).points for lam in (5, 7.5)] == [1, 0]


@pytest.mark.parametrize(
    ("make", "moves"),
    [
        (lambda: qt.RouterLab(controls=["weights", "policy", "K"]), {"weight_A": 9, "K_B": 4}),
        (lambda: qt.ClassifierLab(), {"weights": "3 1 2"}),
        (lambda: qt.NetworkLab(controls=["mu", "routing", "K"]), {"mu": 77.7}),
        (lambda: qt.Lab(lambda c=2: qt.Model.single_queue(1, 1, c=c), c=range(1, 9)), {"c": 5}),
    ],
)
def test_what_is_handed_in_of_a_lab_makes_the_same_system_again(sheet, make, moves):
    lab = make()
    before = lab.model.key()
    lab.set(**moves)
    problem = sheet.problem("Match it.", lab=make)
    problem.key(lambda marked: marked.model.key() == lab.model.key() != before)
    assert problem.mark("a", standing(lab).answer).points == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"text": "{lamda}", "vary": VARY}, "Did you mean 'lam'"),
        ({"text": r"$\lambda = {lamda}$", "vary": VARY}, "Did you mean 'lam'"),
        ({"text": "{lam:d}", "vary": {"lam": [1, 1.5]}}, "cannot show the value 1.5"),
        ({"vary": {"lam": {6, 7}}}, "Give a list"),
        ({"vary": {"lam": 6}}, "Give a list"),
        ({"vary": {"lam": []}}, "from 1 to"),
        ({"vary": {"lam": range(10**12)}}, "10,000"),
        ({"vary": {"lam": [math.nan]}}, "finite"),
        ({"vary": [{"a": 1}, {"b": 1}]}, "same names"),
        ({"points": -1}, "points"),
        ({"choices": {"a": "", "b": ""}}, "Give a list"),
        ({"choices": ["a", "a "]}, "the same"),
        ({"several": True}, "with choices"),
        ({"unit": "s", "free_text": True}, "one kind"),
        ({"lab": "BufferLab"}, "Give a function"),
        ({"lab": lambda lam: qt.MM1Lab(lam)}, "'lam'.*Add it to vary"),
        ({"lab": lambda: qt.NetworkLab()}, "cable and scene"),
    ],
)
def test_a_bad_problem_is_refused_with_its_cause(sheet, options, cause):
    with pytest.raises(ValueError, match=cause):
        sheet.problem(**{"text": "Find W."} | options)
    assert sheet._issued["problems"] == []


@pytest.mark.parametrize(
    ("options", "key", "cause"),
    [
        ({}, {"answer": "0.5"}, "must give a number"),
        ({}, {"answer": lambda rho: 1}, "'rho'"),
        ({"unit": "%"}, {"answer": 5}, "share from 0 to 1"),
        ({"choices": ["Yes", "No"]}, {"answer": "yes"}, "Did you mean 'Yes'"),
        ({"choices": ["Yes", "No"]}, {"answer": ["Yes", "No"]}, "several=True"),
        ({"choices": ["Yes", "No"]}, {"answer": "Yes", "tolerance": 0.1}, "only for"),
        ({"free_text": True}, {"answer": "Bursts."}, "explain="),
    ],
)
def test_a_bad_key_is_refused_with_its_cause(sheet, options, key, cause):
    with pytest.raises(ValueError, match=cause):
        sheet.problem("Find W.", **options).key(**key)


def test_a_cell_that_is_run_again_adds_no_problem_but_a_twin_is_refused(sheet, monkeypatch):
    def run(cell, number, text):
        monkeypatch.setattr("qteach.widgets.homework.sheet.running_cell", lambda: CellRun(cell, number))
        sheet.problem(text)

    for cell, number, text in [
        ("a", "1", "One?"),
        ("b", "2", "Two?"),
        ("a", "3", "One?"),
        ("", "", "Three?"),
    ]:
        run(cell, number, text)
    assert [posed["number"] for posed in sheet._issued["problems"]] == [1, 2, 3]
    for cell, number, text in [("c", "4", "One?"), ("a", "3", "One?"), ("", "", "Three?")]:
        with pytest.raises(ValueError, match="already has"):
            run(cell, number, text)


def test_choices_that_a_students_numbers_make_the_same_are_both_right(sheet):
    problem = sheet.problem("Throughput?", vary={"lam": [10], "mu": [10]}, choices=["{lam}", "{mu}", "None"])
    problem.key("{lam}")
    assert [problem.mark("s1", [place]).points for place in range(3)] == [1, 1, 0]


def test_zero_is_right_for_a_key_that_only_rounding_keeps_from_it(sheet):
    problem = sheet.problem("How many are lost?")
    problem.key(0.1 + 0.2 - 0.3)
    assert [problem.mark("s1", typed).points for typed in ("0", "0.001")] == [1, 0]
    problem.key(1e-9)
    assert problem.mark("s1", "0").points == 0


def test_a_mistake_that_fails_for_some_numbers_voids_no_mark(sheet):
    problem = sheet.problem("λ = {lam}. Find the loss.", vary={"lam": [8, 10]})
    problem.key(0.1, mistakes={lambda lam: 1 / (10 - lam): "That is W."})
    marks = {(one.points, one.feedback) for one in (problem.mark(f"s{n}", "0.5") for n in range(30))}
    assert marks == {(0, "That is W."), (0, "")}
