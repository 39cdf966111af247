"""Prompts as cards send them, and a server with a lecture."""

import re

import pytest

from qteach.course.lecture.prompts import read_prompt


@pytest.fixture(scope="session")
def cards():
    """The `_prompt` of a card of each kind."""
    axes = {"x": {"low": 0, "high": 1, "label": "ρ"}, "y": {"low": 0, "high": 10, "label": "W"}}
    return {
        "choice": {"id": "c0ffee", "kind": "question", "text": "Which?", "choices": ["=1+1", "$W_q$", "No"]},
        "number": {"id": "5ec0d5", "kind": "question", "text": "How long?", "choices": [], "unit": "s"},
        "share": {"id": "5a4e00", "kind": "question", "text": "How many?", "choices": [], "unit": "%"},
        "sketch": {"id": "c04fe0", "kind": "sketch", "text": "Draw W.", "axes": axes},
    }


@pytest.fixture(scope="session")
def prompts(cards):
    return {name: read_prompt(card, "A lesson") for name, card in cards.items()}


@pytest.fixture(scope="session")
def start_lecture():
    """`start_lecture(servers, folder, *args)` is a server's URL, whose `.lectern` is the private link."""

    def start(servers, folder, *args):
        url = servers.serve(folder, "--lecture", *args)
        url.lectern = re.search(r"http://\S+/lectern/\S+", url.program.output())[0]
        return url

    return start
