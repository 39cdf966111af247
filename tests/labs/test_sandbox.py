"""The sandbox and its links."""

import random
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

import qteach as qt
from qteach.labs.sandbox import LABS

# Links that were copied with each format. They must open whole for ever, so never edit them.
STORED, WITH_CABLES = (
    (Path(__file__).parent / f"links-v{n}.txt").read_text(encoding="utf-8").split() for n in (1, 2)
)


def opened(query):
    sandbox = qt.Sandbox()
    sandbox.follow(query)
    return sandbox


def test_a_lab_is_made_when_first_opened_starts_paused_and_is_kept():
    sandbox = qt.Sandbox()
    assert sandbox.lab is None
    sandbox.follow("")
    first = sandbox.lab
    assert isinstance(first, qt.MM1Lab) and not first.playing and len(sandbox._labs) == 1
    for key in ("buffer", "mm1"):
        sandbox._tabs._handle_custom_msg({"open": key}, [])
    assert sandbox.lab is first and len(sandbox._labs) == 2


def test_a_link_restores_the_lab_its_sliders_and_its_seed():
    original = opened("?lab=router")
    original.lab.set(weights=[0, 0, 1 / 3], K_C=4, seed=77, lam=0.1 + 0.2, hide_theory=True, speed=0.25)
    copy = opened(original.query)
    assert copy.reports == [] and copy.lab.settings == original.lab.settings
    for lab in (original.lab, copy.lab):
        lab.advance(100)
    assert pytest.approx(original.lab.this_run.W) == copy.lab.this_run.W


def test_every_lab_has_a_stored_link():
    assert {dict(parse_qsl(link[1:]))["lab"] for link in STORED} == set(LABS)


@pytest.mark.parametrize("link", STORED + WITH_CABLES, ids=lambda link: link.split("&")[1])
def test_a_stored_link_opens_whole(link):
    sandbox = opened(link)
    assert sandbox.reports == []
    assert set(parse_qsl(link[1:])) <= set(parse_qsl(sandbox.query[1:]))


def test_bad_and_unknown_values_are_reported_and_the_rest_is_used():
    sandbox = opened("?lab=buffer&lam=-1&mu=7,5&K=&colour=red&theme=dark")
    assert (sandbox.lab.lam, sandbox.lab.mu, sandbox.lab.K) == (9, 7.5, 10)
    assert len(sandbox.reports) == 3
    assert all(any(word in report for report in sandbox.reports) for word in ("λ", "Room K", "'colour'"))


@pytest.mark.parametrize(
    ("query", "cause"), [("?lab=nope&lam=1", "no lab"), ("?v=3&lam=1", "format"), ("?lam=1&" * 999, "longer")]
)
def test_a_link_that_cannot_be_understood_opens_the_first_lab_untouched(query, cause):
    sandbox = opened(query)
    assert sandbox.lab.lam == 8 and cause in sandbox.reports[0]


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(n, marks=pytest.mark.slow) for n in range(4, 12))]
)
def test_a_link_restores_a_network_with_its_cuts_and_single_cables(seed):
    rng = random.Random(seed)
    original = opened(f"?lab=network&scene={rng.choice(['two-paths', 'backbone', 'data-centre'])}")
    cables = list(original.lab.model.links)
    for _ in range(6):
        changes = [{"mu": rng.uniform(5, 50)}, {"K": rng.choice([None, 3])}, {"delay": rng.random()}]
        original.lab.set(cable=rng.choice(["all", *rng.sample(cables, 3)]), **rng.choice(changes))
    original.lab.cable = rng.choice(["all", cables[0]])
    for ends in rng.sample(cables, rng.randrange(3)):
        original.lab.cut(*ends)
    copy = opened(original.query)
    assert copy.reports == [] and copy.lab.cuts == original.lab.cuts and copy.query == original.query
    assert copy.lab.sim.model.key() == original.lab.sim.model.key()


def test_a_link_holds_a_setting_that_has_no_control_on_the_page():
    original = opened("?lab=variability")
    original.lab.queue_waiting_places = 4
    assert opened(original.query).lab.model.key() == original.lab.model.key()


def test_a_bad_cut_or_cable_is_reported_and_the_rest_is_used():
    sandbox = opened("?v=2&lab=network&cut=A–Z&cut=A–B&mu.A–C=-1&lam.A–C=1&mu.Z=1&mu.C–B=20")
    assert len(sandbox.reports) == 4 and sandbox.lab.cuts == [("A", "B")]
    assert [link.mu for link in sandbox.lab.model.links.values()] == [10, 20]
    assert "no setting called 'cut'" in opened("?cut=A–B").reports[0]


def test_hidden_theory_stays_hidden_in_the_next_tab_from_its_first_picture():
    sandbox = opened("?lab=buffer")
    for key, hidden in [("mm1", True), ("buffer", True), ("mm1", False)]:
        sandbox.lab.hide_theory = hidden
        sandbox._tabs._handle_custom_msg({"open": key}, [])
        assert (sandbox.lab._first["readout 0"]["rows"][0][-1] == "hidden") == hidden
