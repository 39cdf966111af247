"""Files, links and code. The samples of version 1 are frozen: every release must open them."""

import base64
import json
import zlib
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from scipy import stats

import qteach as qt
from qteach.labs.builder.gallery import GALLERY

HERE = Path(__file__).parent
FILE = (HERE / "drawing-v1.json").read_text(encoding="utf-8")
LINK = (HERE / "link-v1.txt").read_text(encoding="utf-8").strip()
ODD_NAMES = [
    '"); import os; ("',
    'it\'s "so"',
    "back\\slash\\",
    "two\nlines",
    "<b>&amp;",
    "__proto__",
    "café ☕",
]


def link_to(content):
    return "drawing=1." + base64.urlsafe_b64encode(zlib.compress(content)).decode()


def altered(**changes):
    return json.dumps(json.loads(FILE) | changes)


def is_the_sample(hand):
    builder = hand.builder
    assert not hand.refusal and pytest.approx(1) == builder.theory.W and hand.places["slow ☕"] == (450, 150)
    assert (builder.seed, builder.against) == (7, "fast_rate") and builder._live.exposed == ["jobs_rate"]
    return True


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_version_1_opens_whole_and_is_saved_as_it_was(hand, encoding):
    hand = hand()
    hand.open_file(FILE.replace("\n", "\r\n").encode(encoding))
    assert is_the_sample(hand) and json.loads(hand.ask("file")) == json.loads(FILE)


@pytest.mark.parametrize("link", [LINK, f"<{LINK}>.", f"{LINK[:90]}\r\n {LINK[90:]}", quote(LINK, safe="")])
def test_a_link_of_version_1_opens_however_it_was_passed_on(hand, link):
    hand = hand()
    hand.do("open", "link", link)
    assert is_the_sample(hand) and not hand.parts["editor"]["is_locked"]


def test_a_locked_link_moves_only_by_its_sliders(hand):
    hand = hand()
    hand.ask("begin", LINK, altered(settings={"seed": 3}))
    hand.do("pick", ["fast"])
    for action in [["delete"], ["add", "sink"], ["undo"], ["open", "blank"], ["sliders", []]]:
        hand.do(*action)
    assert hand.parts["scene 0"]["kind"] == "diagram" and hand.builder.seed == 7
    hand.screen.type(jobs_rate=3)
    assert hand.theory("Time in system") == "2.00" and "λ = 3" in hand.parts["scene 0"]["svg"]


def test_what_the_browser_kept_comes_back_once_over_what_the_page_began_with(hand):
    hand = hand(qt.Model.single_queue(1, 2))
    assert hand.parts["kept"] == ""
    assert not hand.ask("begin", "", FILE)["kept_is_unread"] and is_the_sample(hand)
    assert json.loads(hand.parts["kept"]) == json.loads(FILE)
    hand.do("undo")
    hand.ask("begin", "", FILE)  # A notebook's page is reloaded over the same kernel.
    assert list(hand.builder.model.components) == ["arrivals", "queue", "server"]


def test_what_a_newer_qteach_kept_is_set_aside(hand):
    hand = hand()
    assert hand.ask("begin", "", altered(version=2))["kept_is_unread"] and "upgrade" in hand.refusal


BAD_FILES = {
    "": "no saved drawing",
    FILE[:200]: "damaged at line",
    "[1, 2]": "holds no drawing",
    "[" * 100_000: "no saved drawing",
    " " * 5_000_001: "over 5 MB",
    altered(version=2): "version 2",
    altered(model=None): "not a saved model",
    altered(places={"jobs": [0, 0]}): "one for each component",
    FILE.replace("450", "1e999"): "A place is",
    FILE.replace("450", "NaN"): "A place is",
    altered(settings=[]): '"settings" must be',
    altered(sliders="jobs_rate"): '"sliders" must be',
    altered(run="import os"): "A key of the drawing",
    FILE.replace('"rate": 3.0', '"rate": "__import__(\'os\')"'): "not a number",
    FILE.replace('"kind": "router"', '"kind": "exec"'): "kind of component",
    FILE.replace("☕", "\\ud83d"): "half of a letter",
}


@pytest.mark.parametrize("content", BAD_FILES, ids=range(len(BAD_FILES)))
def test_a_bad_file_or_link_is_explained_and_leaves_the_drawing_alone(hand, content):
    hand = hand(qt.Model.single_queue(1, 2))
    for attempt in (hand.open_file, lambda text: hand.do("open", "link", link_to(text.encode()))):
        attempt(content)
        assert BAD_FILES[content] in hand.refusal and "as it was" in hand.refusal
        assert not hand.parts["editor"]["can_undo"] and pytest.approx(1) == hand.builder.theory.W


def test_no_cut_or_changed_letter_of_a_link_gives_another_drawing(hand):
    hand = hand()
    start = LINK.index("drawing=")
    for place in range(start, len(LINK) - 1, 7):
        for link in (LINK[:place], LINK[:place] + ("A" if LINK[place] != "A" else "B") + LINK[place + 1 :]):
            hand.do("open", "link", link)
            assert "was not opened" in hand.refusal


def test_a_drawing_too_large_for_a_link_can_still_be_saved(hand):
    model = qt.Model.single_queue(1, 2)
    model.set("server", service=qt.Empirical(np.random.default_rng(1).exponential(0.5, 6000)))
    hand = hand(model)
    assert "Save it as a file" in hand.ask("link", False)["refusal"]
    saved = hand.ask("file")
    hand.do("open", "blank")
    hand.open_file(saved)
    assert hand.builder.model.key() == model.key()
    hand.do("open", "link", "drawing=1." + "A" * 100_000)
    assert "longer than 30,000" in hand.refusal


def test_a_model_alone_opens_and_a_bad_setting_is_only_reported(hand):
    hand = hand()
    hand.open_file(json.dumps(qt.Model.single_queue(1, 2).to_dict()))
    assert hand.theory("Time in system") == "1.00"
    hand.open_file(altered(settings={"seed": "x", "speed": 4, "jobs_rate": 99, "hide_theory": [], "zoom": 1}))
    assert "Some settings were ignored. Seed" in hand.refusal
    assert (hand.builder.speed, hand.builder.jobs_rate) == (4, 2)


def test_the_code_is_plain(hand):
    assert hand(GALLERY["Overflow"].model()).ask("python").splitlines()[2:] == [
        'model = qt.Model(time_unit="min")',
        'model.generator("calls", rate=8)',
        'model.queue("main group", waiting_places=0)',
        'model.server("lines", rate=1, count=8)',
        'model.queue("spare group", waiting_places=0)',
        'model.server("spare lines", rate=1, count=4)',
        'model.connect("calls", "main group", "lines")',
        'model.connect("main group", "spare group", "spare lines", when="lost")',
    ]


@pytest.mark.parametrize("law", [qt.Fixed(1), stats.uniform(0, 1), qt.Empirical([1, 2]).with_mean(0.3)])
def test_names_stay_text_in_the_code(hand, from_python, law):
    model = qt.Model(time_unit="'\"\n")
    for name in ODD_NAMES:
        model.generator(name, rate=0.1)
    model.queue("#", waiting_places=dict.fromkeys(ODD_NAMES, 1))
    model.server("\x00", service=law)
    for name in ODD_NAMES:
        model.connect(name, "#", "\x00")
    assert from_python(hand(model).ask("python")).to_dict() == model.to_dict()


def test_a_link_shows_its_drawing_even_in_a_builder_that_waits_for_a_prediction(hand):
    question = qt.Question("How long?", answer=1)
    hand = hand(after=question)
    assert hand.ask("begin", "", "") and hand.parts["state"]["covered"]
    hand.ask("begin", LINK, "")
    assert hand.theory("Time in system") == "1.00" and not question.done
