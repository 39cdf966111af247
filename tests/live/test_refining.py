"""How a lab shares the processor, on a pretend machine whose clocks move only when told to."""

import gc
import itertools
import math
import tracemalloc
import weakref

import pytest

import qteach as qt
from qteach.engine.arrays import lockstep
from qteach.live import backoff as sharing
from qteach.live import refining
from qteach.live.backoff import Turns
from qteach.live.refining import BackgroundTask, Extras, Study, Worker
from qteach.model.figures.metrics import Metric

PIECE = 0.004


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

    def share(self, turns, seconds):
        """The share of a core that a lab takes over this many seconds."""
        wall, cpu = self.wall, self.cpu
        while self.wall < wall + seconds:
            self.wall += max(turns.delay(), 0)
            turns.take()
        return (self.cpu - cpu) / (self.wall - wall)


@pytest.fixture
def machine(monkeypatch):
    pretend = Machine()
    for module in (refining, sharing):
        monkeypatch.setattr(module, "time", pretend)
    return pretend


class Refinement(BackgroundTask):
    has_figures = True


def working(*tasks):
    worker = Worker()
    for task in tasks:
        worker.keep(task)
    return Turns(worker)


def test_a_lone_lab_refines_for_most_of_the_time(machine):
    assert machine.share(working(Refinement(machine.endless())), 30) > 0.8


def test_thirty_crowded_labs_leave_most_of_a_core_free_but_still_get_on(machine):
    turns, machine.rivals = working(Refinement(machine.endless())), 2
    machine.share(turns, 30)
    assert 0 < 30 * machine.share(turns, 120) < 0.5
    assert turns.crowded


def test_a_lab_speeds_up_again_when_the_crowd_has_gone(machine):
    turns, machine.rivals = working(Refinement(machine.endless())), 5
    machine.share(turns, 120)
    machine.rivals = 0
    machine.share(turns, 30)
    assert machine.share(turns, 10) > 0.8
    assert not turns.crowded


def test_a_first_figure_gets_its_full_share_of_a_crowded_machine_before_any_other_work(machine):
    refinement, point, first = (
        Refinement(machine.endless()),
        BackgroundTask(machine.endless()),
        BackgroundTask(machine.endless()),
    )
    refinement.rank, point.is_point, first.rank = -2, True, 1
    machine.rivals = 2
    assert machine.share(working(refinement, point, first), 60) == pytest.approx(1 / 3, rel=0.01)
    assert refinement.progress == point.progress == 0


def test_one_busy_neighbour_does_not_keep_a_curve_waiting_for_its_points(machine):
    point, machine.rivals = BackgroundTask(machine.endless()), 1
    point.is_point = True
    turns = working(point)
    machine.share(turns, 30)
    assert 10 * machine.share(turns, 10) > 0.4  # Seconds of work, which is more than any curve's points take.


def test_on_a_crowded_machine_nothing_is_begun_in_mid_drag(machine):
    turns, machine.rivals = working(BackgroundTask(machine.endless())), 2
    machine.share(turns, 10)
    assert turns.delay() <= 0
    turns.note_change()
    assert turns.delay() == pytest.approx(sharing.STILL)


def test_a_study_that_is_left_behind_is_freed_without_waiting_for_a_collection():
    study = Study(qt.Model.single_queue(9, 10), seed=1, thorough=True, extras=Extras())
    while study.result is None:
        study.step()
    remains = weakref.ref(study.result)
    gc.disable()
    try:
        del study
        assert remains() is None
    finally:
        gc.enable()


def curve(worker, rooms=range(1, 7)):
    """Studies with finite room, which end after their third stage."""
    studies = [worker.study(qt.Model.single_queue(9, 10, K=K), seed=K) for K in rooms]
    for study in studies:
        study.watched.add(Metric("W"))
        study.hopeless = True
    return studies


def figures(studies):
    return [(study.customers, study.result.W, study.result.blocking) for study in studies]


@pytest.fixture(scope="module")
def alone():
    studies = curve(Worker())
    for study in studies:
        while not study.done:
            study.step()
    return figures(studies)


def until_in_lock_step(worker, monkeypatch):
    steps, step = [], lockstep._step
    with monkeypatch.context() as patch:
        patch.setattr(lockstep, "_step", lambda *arguments: steps.append(1) or step(*arguments))
        while not steps:
            assert worker.busy
            worker.work(0)


def test_a_curve_has_all_its_points_before_they_go_in_lock_step_to_the_same_figures(alone, monkeypatch):
    worker = Worker()
    studies = curve(worker)
    until_in_lock_step(worker, monkeypatch)
    assert not worker.awaited
    worker.work(math.inf)
    assert figures(studies) == alone


@pytest.mark.parametrize("staying", [(), (2, 3)])
def test_a_slider_may_leave_in_mid_step_and_come_back(alone, monkeypatch, staying):
    worker = Worker()
    curve(worker)
    until_in_lock_step(worker, monkeypatch)
    for _ in range(2):
        worker.forget()
        curve(worker, staying)
    worker.work(math.inf)
    studies = curve(worker)
    worker.work(math.inf)
    assert figures(studies) == alone


def test_an_interrupt_in_mid_step_spoils_no_figure(alone, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    worker = Worker()
    studies = curve(worker)
    until_in_lock_step(worker, monkeypatch)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(lockstep, "_step", interrupt)
        worker.work(math.inf)
    worker.work(math.inf)
    assert figures(studies) == alone


def test_a_study_that_fails_leaves_the_others_alone(alone):
    worker = Worker()
    studies = curve(worker)
    broken = worker.study(qt.Model(), seed=1)
    worker.work(math.inf)
    assert broken.error and figures(studies) == alone


def test_the_arrays_of_a_curve_that_is_left_behind_are_freed(monkeypatch):
    worker = Worker()
    curve(worker)
    worker.work(math.inf, only_awaited=True)
    tracemalloc.start()
    try:
        until_in_lock_step(worker, monkeypatch)
        held = tracemalloc.get_traced_memory()[0]
        worker.forget()
        worker.forget()
        assert tracemalloc.get_traced_memory()[0] < 0.4 * held
    finally:
        tracemalloc.stop()
