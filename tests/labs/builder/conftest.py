"""A stand-in for the builder's page."""

import base64
from functools import partial
from itertools import count

import pytest

import qteach as qt


class Hand:
    """Works a paused builder as its page's scripts do."""

    def __init__(self, builder, screen):
        self.builder, self.screen, self._tokens = builder, screen, count()
        self.do = screen.press

    @property
    def parts(self):
        return self.screen.parts

    @property
    def fields(self):
        return [field for section in self.parts["form"]["sections"] for field in section["fields"]]

    @property
    def marks(self):
        return {one["name"]: one["mark"] for one in self.parts["scene 0"]["handles"] if one["mark"]}

    @property
    def places(self):
        return {one["name"]: (one["x"], one["y"]) for one in self.parts["scene 0"]["handles"]}

    @property
    def refusal(self):
        return " ".join([self.parts["editor"]["refusal"], *(f["error"] for f in self.fields)]).strip()

    def pick(self, *picked):
        self.do("pick", list(picked))

    def field(self, label):
        """The first whose name, as a screen reader says it, begins so."""
        spoken = [
            (f"{f['group']}: {f['label']}" if f.get("group") else f.get("label"), f) for f in self.fields
        ]
        return next(field for name, field in spoken if name and name.startswith(label))

    def fill(self, label, value=None):
        """A menu's entry goes by its words."""
        field = self.field(label)
        value = {words: key for key, words, _ in field.get("options", ())}.get(value, value)
        self.do("edit", self.parts["form"]["picked"], field["name"], value)

    def ask(self, question, *details):
        token = str(next(self._tokens))
        reply = self.do("ask", token, question, *details)["parts"]["replies"][token]
        return reply.get("answer", reply)

    def open_file(self, content):
        content = content.encode() if isinstance(content, str) else content
        self.do("open", "file", base64.b64encode(content).decode(), "“mine.json”")

    def theory(self, label):
        return self.screen.row("readout", label)[-1]


@pytest.fixture
def hand(screen):
    """`hand(model)` has a new builder. The charts are drawn by the renderer that takes no time."""
    made = []

    def make(model=None, **options):
        made.append(qt.Builder(model, **{"charts": "svg", **options}))
        # ipywidgets would only log what a request raises.
        made[-1]._handle_custom_msg = partial(made[-1]._answer, None)
        return Hand(made[-1], screen(made[-1]))

    yield make
    for builder in made:
        builder.close()


@pytest.fixture
def from_python():
    """`from_python(code)` is the model that it makes."""

    def run(code):
        names = {}
        exec(code, names)
        return names["model"]

    return run
