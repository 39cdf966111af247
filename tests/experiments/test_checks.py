"""The self-checks pass, and each fails when its subject is broken."""

from types import SimpleNamespace

import numpy as np
import pytest

import qteach as qt
from qteach.cli import main
from qteach.engine import queue, server
from qteach.engine.packets import simulation as network
from qteach.experiments import checks
from qteach.model.networks import routes


@pytest.fixture
def short(monkeypatch):
    monkeypatch.setattr(checks, "CUSTOMERS", 30_000)


def after(monkeypatch, owner, name, spoil):
    """Have `spoil(self)` follow each call of a method."""
    method = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda self, *a, **k: (method(self, *a, **k), spoil(self))[0])


def slow_server(patch):
    after(patch, server.ServerPart, "configure", lambda server: setattr(server, "scale", server.scale * 1.1))


def one_place_too_many(patch):
    after(patch, queue.QueuePart, "configure", lambda queue: setattr(queue, "places", queue.places + 1))


def wait_for_delay(patch):
    mm1 = qt.theory.mm1
    patch.setattr(qt.theory, "mm1", lambda lam, mu: SimpleNamespace(W=mm1(lam, mu).Wq))


def rate_for_mean(patch):
    rng = np.random.default_rng(1)
    wrong = SimpleNamespace(exponential=lambda mean, size: rng.exponential(1 / mean, size))
    patch.setattr(np.random, "default_rng", lambda seed: wrong)


def power_for_blocking(patch):
    patch.setattr(qt.theory, "mm1k", lambda lam, mu, K: SimpleNamespace(blocking=(lam / mu) ** K))


def costs_without_propagation(patch):
    cost = routes.link_cost
    patch.setattr(routes, "link_cost", lambda how, link, rate: cost(how, link.edited("ab", delay=0), rate))


def costs_without_traffic(patch):
    cost = routes.link_cost
    patch.setattr(routes, "link_cost", lambda how, link, rate: cost(how, link, 0))


def news_never_comes(patch):
    patch.setattr(network.News, "fire", lambda *_: None)


def cut_loses_count(patch):
    destroy = network.Channel.destroy
    patch.setattr(
        network.Channel, "destroy", lambda self, now: self.queue.waiting.clear() or destroy(self, now)
    )


def packets_vanish_from_the_wire(patch):
    after(patch, network.Channel, "configure", lambda channel: setattr(channel.wire, "fire", lambda *_: None))


def test_the_command_passes(capsys):
    assert main(["check"]) == 0
    assert "5 of 5 checks passed." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("check", "fault"),
    [
        (checks.engine_delay, slow_server),
        (checks.engine_delay, wait_for_delay),
        (checks.lindley_delay, wait_for_delay),
        (checks.lindley_delay, rate_for_mean),
        (checks.blocking, one_place_too_many),
        (checks.blocking, power_for_blocking),
        (checks.routing_tables, costs_without_propagation),
        (checks.routing_tables, costs_without_traffic),
        (checks.routing_tables, news_never_comes),
        (checks.conservation, cut_loses_count),
        (checks.conservation, packets_vanish_from_the_wire),
    ],
)
def test_a_check_fails_when_its_subject_is_broken(short, monkeypatch, check, fault):
    assert check(2).passed
    fault(monkeypatch)
    assert not check(2).passed


def test_with_one_place_the_loss_variance_is_that_of_a_two_state_chain():
    # An arrival finds the server busy with chance λ/(λ + μ), whatever the one before it found.
    assert checks._loss_variance(3, 7, 1) == pytest.approx(0.3 * 0.7)


@pytest.mark.parametrize("check", [checks.lindley_delay, checks.blocking])
def test_a_tolerance_is_five_standard_errors(monkeypatch, check):
    monkeypatch.setattr(checks, "CUSTOMERS", 2000)
    found = [check(seed) for seed in range(150)]
    spread = np.std([one.measured for one in found])
    assert spread == pytest.approx(found[0].tolerance / 5, rel=0.3)  # The spread is itself known to 6 %.


def test_the_page_computes_afresh_and_shows_a_failure(short, monkeypatch):
    first, second = qt.Checks(), qt.Checks()
    assert first.results[0].measured != second.results[0].measured
    assert qt.Checks(first.seed).results == first.results
    one_place_too_many(monkeypatch)
    broken = qt.Checks(seed=1)
    page = broken._repr_html_()
    assert not broken.passed and page.count("FAILED") == 1 and "4 of 5 checks passed" in page
    assert f"{broken.results[2].measured:.5g}" in page
