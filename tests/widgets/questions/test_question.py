import json
import math
import re

import pytest

import qteach as qt

CHOICES = {"It doubles": "Think of spare capacity.", "Fivefold": "From 5 spare to 1."}


def test_the_page_is_sent_neither_answer_nor_feedback():
    def sent(question):
        state = question.get_state()
        return json.dumps({name: state[name] for name in state if name not in ("_esm", "_css", "layout")})

    choice = sent(qt.Question("Delay?", CHOICES, answer="Fivefold", explain="Because"))
    number = sent(qt.Question("Delay?", answer=0.731, mistakes={0.2: "Wait alone"}, explain="Because"))
    assert choice.count("Fivefold") == choice.count("It doubles") == 1
    assert not re.search(r"spare|Because|0\.731|Wait alone", choice + number)


def test_a_wrong_choice_gets_its_own_feedback_and_the_right_one_explained(ask):
    question = qt.Question("Delay?", CHOICES, answer="Fivefold", explain="So there.")
    assert ask(question, response="It doubles") == {
        "correct": False,
        "given": "It doubles",
        "feedback": "Think of spare capacity.",
        "answer": "Fivefold",
        "explain": "From 5 spare to 1. So there.",
    }
    assert ask(question, response="Fivefold")["correct"]


def test_reading_text_back_or_refusing_it_gives_nothing_away(ask):
    question = qt.Question("Delay?", answer=0.5, unit="s")
    assert ask(question, ask="reading", response="500 ms") == {"given": "0.5 s"}
    for response in ["1,000", "soon", ["0.5"], 0.5]:
        assert list(ask(question, response=response)) == ["problem"]


@pytest.mark.parametrize(
    ("answer", "unit", "right", "wrong"),
    [
        (
            0.05,
            "%",
            ["0.05", "0,05", "5 %", "1/20", "5e-2", "5", "5 per cent", "５％"],
            ["0.05 %", "50", "0.5"],
        ),
        (0.05, "", ["0.05", "5 %"], ["5"]),
        (
            0.5,
            "s",
            ["0.45", "0.55", "0.5s", "1/2 Seconds", "500 ms", "5e-1 s"],
            ["0.449", "0.551", "0.5 ms", "∞"],
        ),
        (290, "min", ["290 mins", "4,8 h"], ["290 s"]),
        (4, "packets", ["4", "4 packet"], ["3"]),
        (9, "/s", ["9/s", "18/2 /s"], ["90"]),
        (math.inf, "s", ["∞", "inf", "infinite", "inf s", "∞ ms"], ["1e300", "-inf"]),
        (0, "s", ["0", "0,0 ms"], ["0.001"]),
    ],
)
def test_numbers_are_marked_within_tolerance_and_in_their_unit(answer, unit, right, wrong):
    question = qt.Question("How much?", answer=answer, unit=unit)
    assert [text for text in right + wrong if question.mark(text).correct] == right


@pytest.mark.parametrize(
    ("unit", "text", "hint"),
    [
        ("%", "1", "1 % or 100 %"),
        ("%", "150", "from 0 % to 100 %"),
        ("%", "-5 %", "from 0 % to 100 %"),
        ("%", "5 s", "number alone"),
        ("s", "5 %", "not a percentage"),
        ("s", "5 kg", "Its unit is “s”"),
        ("", "5 s", "number alone"),
        ("s", "about 5", "Type a number"),
        ("s", "1 " * 500, "too long"),
    ],
)
def test_text_that_does_not_fit_the_unit_gets_a_hint(unit, text, hint):
    with pytest.raises(ValueError, match=hint):
        qt.Question("How much?", answer=0.5, unit=unit).mark(text)


def test_a_small_percentage_typed_without_its_sign_is_recognised():
    question = qt.Question("Loss?", answer=0.004, unit="%")
    assert question.mark("0.4") == (False, "40 %", "If you meant 0.4 %, you were right.")
    assert question.mark("40 %").feedback == question.mark("40").feedback == ""


def test_a_likely_mistake_gets_the_feedback_of_the_nearest():
    question = qt.Question("L?", answer=4, mistakes={3.2: "Lq", 3: "three", math.inf: "stable"})
    assert [question.mark(text).feedback for text in ["3.15", "3.05", "∞", "9"]] == [
        "Lq",
        "three",
        "stable",
        "",
    ]


@pytest.mark.parametrize("tolerance", [0, 0.001, 0.005, 0.1])
def test_the_answer_as_shown_would_be_marked_right(ask, tolerance):
    for answer in [1.004999, 2 / 3, 12345.678]:
        question = qt.Question("W?", answer=answer, unit="s", tolerance=tolerance)
        assert question.mark(ask(question)["answer"]).correct


def test_only_an_edit_to_what_is_asked_makes_a_new_question():
    def name(text="W?", answer=0.5, **more):
        return qt.Question(text, answer=answer, **more)._prompt["id"]

    assert name() == name(explain="New words", tolerance=0.2) == name(answer=0.5 + 1e-15)
    edited = [name(), name("Wq?"), name(answer=0.4), name(unit="s")]
    edited += [name(choices=CHOICES, answer=choice) for choice in CHOICES]
    assert len(set(edited)) == 6


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": " ", "answer": 1}, "The question is"),
        ({"answer": "Fivefold"}, "no choices"),
        ({"answer": math.nan}, "must be a number"),
        ({"answer": 5, "unit": "%"}, "0.05 for 5 %"),
        ({"answer": 1, "tolerance": 5}, "tolerance"),
        ({"answer": 1, "mistakes": {1.05: "Near"}}, "would be marked right"),
        ({"answer": 1, "mistakes": [2]}, "Give a dict"),
        ({"choices": ["a", "b"], "answer": "a"}, "Give a dict"),
        ({"choices": CHOICES, "answer": "fivefold"}, "Did you mean 'Fivefold'"),
        ({"choices": {"a": "", "b": ""}, "answer": "a"}, "feedback for 'b'"),
        ({"choices": CHOICES, "answer": "Fivefold", "unit": "s"}, "for a number"),
    ],
)
def test_a_badly_written_question_names_its_fault(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        qt.Question(**{"text": "How much?", **arguments})
