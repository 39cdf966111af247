"""The sandbox and its links."""

from pathlib import Path
from urllib.parse import parse_qsl

import pytest

import qteach as qt
from qteach.labs.sandbox import LABS

# Links that were copied with format 1. They must open whole for ever, so never edit them.
STORED = (Path(__file__).parent / "links-v1.txt").read_text(encoding="utf-8").split()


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


@pytest.mark.parametrize("link", STORED, ids=lambda link: link.split("&")[1])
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
    ("query", "cause"), [("?lab=nope&lam=1", "no lab"), ("?v=2&lam=1", "format"), ("?lam=1&" * 999, "longer")]
)
def test_a_link_that_cannot_be_understood_opens_the_first_lab_untouched(query, cause):
    sandbox = opened(query)
    assert sandbox.lab.lam == 8 and cause in sandbox.reports[0]
