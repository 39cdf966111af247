"""The example sheets, worked for many students by formulas that do not come from qteach."""

from itertools import count
from math import exp, factorial
from pathlib import Path

import pytest

from qteach.course.marking.running import widgets_of
from qteach.widgets.homework.problem import Problem

LESSONS = Path(__file__).parents[2] / "lessons"


def loss(rho, K):
    return rho**K / sum(rho**n for n in range(K + 1))


def erlang_b(a, c):
    return a**c / factorial(c) / sum(a**n / factorial(n) for n in range(c + 1))


def erlang_c(a, c):
    return c * erlang_b(a, c) / (c - a * (1 - erlang_b(a, c)))


def fewest(rate, percent):
    return next(c for c in count(rate + 1) if 1 - erlang_c(rate, c) * exp((rate - c) / 3) >= percent / 100)


def most_users(processor, disk, limit):
    def G(n):  # The normalising constant of the product form.
        states = [(i, j) for i in range(n + 1) for j in range(n + 1 - i)]
        return sum(processor**i * disk**j * 2000 ** (n - i - j) / factorial(n - i - j) for i, j in states)

    return next(n - 1 for n in count(1) if n * G(n) / G(n - 1) - 2000 >= 1000 * limit)


SOLUTIONS = {
    "networking": [
        lambda lam, mu: f"{1000 / (mu - lam):.3g}",
        lambda lam, mu, K: f"{100 * loss(lam / mu, K):.3g} %",
        lambda lam, percent: {"K": next(K for K in count(1) if 100 * loss(lam / 100, K) < percent)},
        lambda excess: [1, 2],
        lambda total, fast, slow: [(total / 2 >= slow) + (total / 2 >= fast)],
    ],
    "operations": [
        lambda calls, agents: f"{60 * erlang_c(calls / 10, agents) / (10 * agents - calls):.3g}",
        lambda calls, agents: f"{100 * erlang_b(calls / 10, agents):.3g} %",
        lambda rate, percent: {"agents_count": fewest(rate, percent)},
        lambda centres: [2],
        lambda: [0, 1],
    ],
    "performance": [
        lambda lam, scv: f"{lam / (100 - lam) * (1 + scv) * 5:.3g}",
        lambda lam, scv: f"{1000 / (100 - lam):.3g}",
        lambda: [2, 3],
        lambda processor, disk: [int(disk > processor)],
        lambda **numbers: {"users_count": most_users(**numbers)},
    ],
}


@pytest.mark.parametrize("name", SOLUTIONS)
def test_the_right_answers_get_full_marks_and_near_misses_get_none(name, sized):
    with widgets_of(LESSONS / f"homework/{name}.ipynb") as widgets:
        *problems, free_text = [widget for widget in widgets if isinstance(widget, Problem)]
        assert free_text.mark("a", "Because.").points is None
        (with_lab,) = [problem for problem in problems if problem.task.kind == "lab"]
        students = {str(with_lab.numbers(f"s{n}")): f"s{n}" for n in range(100)}
        assert not any(with_lab.mark(student, {}).points for student in students.values()), "an untouched lab"
        for problem, solve in zip(problems, SOLUTIONS[name], strict=True):
            for student in (f"s{n}" for n in range(sized(2, 5) if problem.task.kind == "lab" else 60)):
                answer = solve(**problem.numbers(student))
                assert problem.mark(student, answer).points == problem.task.points, (problem, student)
                for setting, value in answer.items() if isinstance(answer, dict) else ():
                    assert [problem.mark(student, {setting: value + step}).points for step in (-1, 1)] == [
                        0,
                        0,
                    ]


def test_the_students_index_leads_to_none_of_them():
    assert {path.stem for path in (LESSONS / "homework").iterdir()} == SOLUTIONS.keys()
    assert not any("homework/" in path.read_text(encoding="utf-8") for path in LESSONS.glob("*.ipynb"))
