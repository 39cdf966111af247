"""Rounds, answers and seats, with no server."""

import math

import pytest

from qteach.course.lecture import limits
from qteach.course.lecture.answers import echo, read_answer
from qteach.course.lecture.prompts import read_prompt
from qteach.course.lecture.room import LectureRoom
from qteach.course.lecture.seats import NoSeat, Seats


@pytest.fixture
def room(prompts):
    """A choice, which one phone has answered."""
    room = LectureRoom()
    room.ask(prompts["choice"])
    room.answer("ada", room.round.id, 0)
    return room


def test_a_phone_has_one_answer_which_it_can_change_until_the_round_closes(room):
    room.answer("ada", room.round.id, 2)
    room.answer("bob", room.round.id, 1)
    with pytest.raises(ValueError, match="not one of the choices"):
        room.answer("bob", room.round.id, 3)
    room.show(room.round.id)
    with pytest.raises(ValueError, match="has closed"):
        room.answer("ada", room.round.id, 0)
    assert room.round.answers == [1, 2]


def test_an_answer_for_an_earlier_round_counts_in_neither(room):
    first = room.round
    room.ask_again(first.id)
    with pytest.raises(ValueError, match="has closed"):
        room.answer("bob", first.id, 1)
    assert [one.answers for one in room.current.rounds] == [[0], []]
    assert "ada" not in repr(room.polls)


def test_a_second_press_of_ask_again_opens_no_further_round(room):
    first = room.round.id
    room.ask_again(first)
    with pytest.raises(ValueError, match="That round is over"):
        room.ask_again(first)
    room.ask_again(room.round.id)
    assert len(room.current.rounds) == 2


def test_another_question_closes_the_round_and_the_first_can_be_taken_up_again(room, prompts):
    choice = room.current
    room.ask(prompts["number"])
    assert not choice.rounds[0].is_open
    room.ask(prompts["choice"])  # It only leads back to the answers.
    room.show(choice.rounds[0].id)
    assert room.current.prompt.kind == "number" and room.round.is_open
    number = room.round
    room.ask_again(choice.rounds[0].id)
    assert room.current is choice and room.round.is_open and not number.is_open
    room.ask(prompts["number"])  # Nobody answered it, so it opens again.
    assert room.round is number and number.is_open


def test_a_revealed_question_starts_afresh_and_its_tallies_are_kept(room, prompts):
    room.reveal(room.round.id, None)
    with pytest.raises(ValueError, match="has been revealed"):
        room.ask_again(room.round.id)
    room.ask(prompts["choice"])
    assert [(poll.is_revealed, poll.rounds[0].count) for poll in room.polls] == [(True, 1), (False, 0)]


def test_a_lecture_holds_only_so_many_rounds(room, prompts):
    for _ in range(limits.ROUNDS - 1):
        room.ask_again(room.round.id)
        room.answer("ada", room.round.id, 0)
    with pytest.raises(ValueError, match="holds 200 rounds"):
        room.ask(prompts["number"])
    assert len(room.polls) == 1 and room.round.is_open
    room.forget()
    room.ask(prompts["number"])


@pytest.mark.parametrize(
    ("kind", "typed", "value", "said"),
    [
        ("number", "0,5", 0.5, "0.5 s"),
        ("number", "480 ms", 0.48, "0.48 s"),
        ("number", "inf", math.inf, "∞"),
        ("number", "-0", 0, "0 s"),
        ("share", "5 %", 0.05, "5 %"),
        ("share", "1/4", 0.25, "25 %"),
    ],
)
def test_a_number_is_read_as_on_a_card_and_said_back(prompts, kind, typed, value, said):
    answer = read_answer(prompts[kind], typed)
    assert (answer, echo(prompts[kind], answer)) == (value, said)


@pytest.mark.parametrize(
    ("kind", "response", "why"),
    [
        ("choice", True, "not one of the choices"),
        ("choice", -1, "not one of the choices"),
        ("choice", "No", "not one of the choices"),
        ("number", "hello", "Type a number"),
        ("number", "1,000", "two ways"),
        ("number", "3 cats", "Its unit is “s”"),
        ("number", "1e300", "too large"),
        ("number", "1" * 101, "too long"),
        ("number", 5, "as it was typed"),
        ("share", "150 %", "from 0 % to 100 %"),
        ("sketch", [[0, 0]], "from 2 to 101 points"),
        ("sketch", [[0, 0]] * 102, "from 2 to 101 points"),
        ("sketch", [[0, 0], [69, 1]], "all the way across"),
        ("sketch", [[100, 0], [0, 1]], "left to right"),
        ("sketch", [[0, 0], [0, 1], [100, 1]], "left to right"),
        ("sketch", [[0, 0], [101, 1]], "inside its axes"),
        ("sketch", [[0, 0], [100, 1.01]], "inside its axes"),
        ("sketch", [[0, 0], [100, math.nan]], "inside its axes"),
        ("sketch", [[0, 0], [100, "1"]], "a column and a height"),
        ("sketch", [[0, 0], [100, 1, "hello"]], "a column and a height"),
    ],
)
def test_a_bad_response_is_refused_with_its_cause(prompts, kind, response, why):
    with pytest.raises(ValueError, match=why):
        read_answer(prompts[kind], response)


@pytest.mark.parametrize(
    ("kind", "change", "why"),
    [
        ("choice", {"text": "x" * 2001}, "has 2,001 characters"),
        ("choice", {"choices": list("abcdefghijklm")}, "has 13 choices"),
        ("choice", {"kind": "challenge"}, "kind of card"),
        ("number", {"unit": None}, "The unit is None"),
        ("sketch", {"axes": {}}, "no x axis"),
        ("sketch", {"axes": {"x": {"low": 0, "high": 1, "log": True}}}, "cannot run from 0 to 1"),
    ],
)
def test_a_question_that_cannot_be_asked_says_why(cards, kind, change, why):
    with pytest.raises(ValueError, match=why):
        read_prompt(cards[kind] | change, "A lesson")


def test_a_full_room_gives_away_only_the_seat_of_one_who_left_without_answering():
    seats = Seats(3)
    for phone in ("ada", "bob", "cy"):
        seats.enter(phone, ())
    seats.leave("ada")
    seats.leave("bob")
    seats.enter("dee", answered={"ada"})
    with pytest.raises(NoSeat, match="full, at 3 phones"):
        seats.enter("bob", answered={"ada"})
    seats.enter("ada", answered={"ada"})
    assert seats.present == 3


def test_a_locked_room_lets_back_only_those_who_were_in_it():
    seats = Seats(3)
    seats.enter("ada", ())
    seats.leave("ada")
    seats.is_locked = True
    seats.enter("ada", ())
    with pytest.raises(NoSeat, match="locked"):
        seats.enter("bob", ())


def test_each_phone_has_a_rate_of_its_own_which_outlasts_its_connection():
    now = 0
    seats = Seats(3, clock=lambda: now)
    seats.enter("ada", ())
    seats.enter("bob", ())
    assert [seats.may_send("ada") for _ in range(11)] == [True] * 10 + [False]
    seats.leave("ada")
    seats.enter("ada", ())
    assert not seats.may_send("ada") and seats.may_send("bob")
    now = limits.MESSAGE_WINDOW
    assert seats.may_send("ada")
