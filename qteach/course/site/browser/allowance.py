"""How much one run of a cell may show. Without a bound, a loop would fill the tab's memory and freeze it."""

from .outputs import LONGEST, Output

MOST_VALUES = 1000
MOST_WIDGETS = 100
MOST_MARKUP = 5_000_000  # Characters, with those of pictures.
CUT = "\n… and more, which is not shown.\n"


class Allowance:
    """Each sort of thing has its own, so that a lab still shows after too much has been printed."""

    def __init__(self) -> None:
        self._left = {"text": LONGEST, "markup": MOST_MARKUP, "values": MOST_VALUES, "widgets": MOST_WIDGETS}

    def take(self, output: Output) -> list[Output]:
        """What is shown for it: itself, or as much as fits and a note, or nothing once that was said."""
        costs = _costs(output)
        if any(self._left[name] < 0 for name in costs):
            return []
        room_for_text = self._left["text"]
        for name, cost in costs.items():
            self._left[name] -= cost
        if all(self._left[name] >= 0 for name in costs):
            return [output]
        beginning = output["text"][:room_for_text] if output["kind"] == "printed" else ""
        return [{"kind": "printed", "text": beginning + CUT}]


def _costs(output: Output) -> dict[str, int]:
    if output["kind"] == "printed":
        return {"text": len(output["text"])}
    if output["kind"] == "widget":
        return {"widgets": 1}
    return {"values": 1, "markup": len(output.get("html") or output.get("text", ""))}
