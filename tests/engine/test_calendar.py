"""The calendar, against a sorted list."""

import math
import random

import pytest

from qteach.engine.calendar import Calendar


@pytest.mark.parametrize("seed", range(5))
def test_it_gives_what_was_not_cancelled_in_order_and_forgets_the_rest(seed):
    rng, calendar, due = random.Random(seed), Calendar(), []
    for _ in range(3000):
        action = rng.random()
        if action < 0.52 or not due:
            due.append((rng.randrange(50), next(calendar.service_tickets), "part", None))
            calendar.add(due[-1])
        elif action < 0.9:
            calendar.cancel(due.pop(rng.randrange(len(due)))[1])
        else:
            assert calendar.pop() == min(due)
            due.remove(min(due))
        assert calendar.next_time == (min(due)[0] if due else math.inf)
        assert calendar.upcoming(3) == sorted(due)[:3]
        assert len(calendar.heap) <= 2 * len(due) + 100
    assert sorted(calendar.events()) == sorted(due)


def test_stretching_one_parts_events_does_not_revive_a_cancelled_one():
    calendar = Calendar()
    for entry in [(2, 0, "a", None), (4, 1, "a", None), (5, 2, "b", None), (6, 3, "a", None)]:
        calendar.add(entry)
    calendar.cancel(1)
    calendar.stretch("a", now=1, factor=5)
    assert [(event.time, event.ticket) for event in calendar.upcoming(9)] == [(5, 2), (6, 0), (26, 3)]
