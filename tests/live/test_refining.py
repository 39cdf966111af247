"""How a lab shares the processor, on a pretend machine whose clocks move only when told to."""

import gc
import itertools
import weakref

import pytest

import qteach as qt
from qteach.live import refining
from qteach.live.refining import Study, Task, Worker

FRAME, PIECE = 0.02, 0.004


class Machine:
    """`rivals` other processes want the same core."""

    def __init__(self):
        self.wall = self.cpu = 0.0
        self.rivals = 0

    def perf_counter(self):
        return self.wall

    def thread_time(self):
        return self.cpu

    def endless(self):
        for piece in itertools.count():
            self.cpu += PIECE
            self.wall += PIECE * (1 + self.rivals)
            yield piece

    def share(self, worker, seconds):
        """The share of a core that the worker takes over this many seconds of frames."""
        wall, cpu = self.wall, self.cpu
        while self.wall < wall + seconds:
            worker.work_politely()
            self.wall += FRAME
        return (self.cpu - cpu) / (self.wall - wall)


@pytest.fixture
def machine(monkeypatch):
    monkeypatch.setattr(refining, "time", pretend := Machine())
    return pretend


def working(machine, rank=1):
    worker = Worker()
    worker.keep(Task(machine.endless())).rank = rank
    return worker


def test_a_lone_lab_refines_for_about_half_of_the_time(machine):
    assert 0.4 < machine.share(working(machine), 30) < 0.55


def test_thirty_crowded_labs_leave_most_of_a_core_free_but_still_get_on(machine):
    worker, machine.rivals = working(machine), 2
    machine.share(worker, 30)
    assert 0 < 30 * machine.share(worker, 120) < 0.5
    assert not worker.hurried


def test_a_lab_speeds_up_again_when_the_crowd_has_gone(machine):
    worker, machine.rivals = working(machine), 5
    machine.share(worker, 120)
    machine.rivals = 0
    machine.share(worker, 30)
    assert machine.share(worker, 10) > 0.4
    assert worker.hurried


def test_a_first_look_gets_more_of_a_crowded_machine_than_a_refinement(machine):
    machine.rivals = 2
    first, later = (machine.share(working(machine, rank), 300) for rank in (0, 1))
    assert first > 1.5 * later


def test_a_study_that_is_left_behind_is_freed_without_waiting_for_a_collection():
    study = Study(qt.Model.single_queue(9, 10), seed=1, thorough=True, percentiles=False)
    while study.result is None:
        study.step()
    remains = weakref.ref(study.result)
    gc.disable()
    try:
        del study
        assert remains() is None
    finally:
        gc.enable()
