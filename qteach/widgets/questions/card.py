"""What the question widgets share: a name in the browser's storage, and a way to be asked things."""

import hashlib
import json
from typing import Any

import traitlets

from ..shared.hosted import Hosted, with_maths


def fingerprint(*parts: Any) -> str:
    """A question's name in storage. It comes from the content, so an edited question starts afresh."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


class Card(Hosted):
    """A box in the lesson's column. `_prompt` is all that the page knows before the student acts.

    Its `repr` is what GitHub and a PDF show in its place, so that says no more than the prompt does.
    """

    _prompt = traitlets.Dict().tag(sync=True)

    def __init__(self, kind: str, **prompt: Any) -> None:
        self.kind = kind
        super().__init__(_prompt=with_maths({"kind": kind, **prompt}))
        self.on_msg(self._receive)

    @property
    def storage_keys(self) -> list[str]:
        """The name that its answer is stored under, and then any that an earlier release used."""
        return [self._prompt[name] for name in ("id", "formerly") if name in self._prompt]

    def _receive(self, _widget: object, request: object, _buffers: object) -> None:
        if not isinstance(request, dict):
            return
        try:
            reply = with_maths(self._reply(request))
        except ValueError as error:
            reply = {"problem": str(error)}
        self.send({"ticket": request.get("ticket"), **reply})

    def _reply(self, request: dict[str, Any]) -> dict[str, Any]:
        return {}


class PredictionCard(Card):
    """A prediction, which a lab and the rest of a served page wait for."""

    done = traitlets.Bool(False, help="Whether the student has answered or skipped.").tag(sync=True)

    def skip(self) -> None:
        """Let the lesson go on without an answer. The student can still give one."""
        self.done = True
