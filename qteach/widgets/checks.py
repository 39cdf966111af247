"""`Checks`: the self-checks as a table in a notebook."""

from html import escape

from ..engine.randomness import checked_seed
from ..experiments.checks import Check, run_checks
from .assets import styles


class Checks:
    """Runs the self-checks, with new random numbers unless given a `seed`, and shows them as a table."""

    def __init__(self, seed: int | None = None) -> None:
        self.seed = checked_seed(seed)
        self.results = run_checks(self.seed)

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.results)

    def __repr__(self) -> str:
        good = sum(check.passed for check in self.results)
        return f"{good} of {len(self.results)} checks passed, with seed {self.seed}."

    def _repr_html_(self) -> str:
        rows = "".join(map(_row, self.results))
        return f'<style>{styles("checks")}</style><div class="qt qt-checks">{rows}<p>{self!r}</p></div>'


def _row(check: Check) -> str:
    figures = {
        "measured": f"{check.measured:,.5g}",
        "expected": f"{check.expected:,.5g}",
        "tolerance": f"± {check.tolerance:.2g}" if check.tolerance else "0",
    }
    cells = "".join(f"<div><dt>{name}</dt><dd>{text}</dd></div>" for name, text in figures.items())
    verdict = '<b class="qt-passed">✓ passed</b>' if check.passed else '<b class="qt-failed">✗ FAILED</b>'
    title = f"<strong>{escape(check.name)}</strong>"
    return (
        f"<section><header>{title} {verdict}</header><dl>{cells}</dl><p>{escape(check.method)}</p></section>"
    )
