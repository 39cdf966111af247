"""`Checks`: the self-checks as a table in a notebook."""

from html import escape

from ..engine.randomness import checked_seed
from ..experiments.checks import Check, run_checks

# Only these few tags, and no style sheet, since an export from JupyterLab would print any other as text.
_WHOLE = "max-width:46rem;font:14px/1.35 system-ui,sans-serif;font-variant-numeric:tabular-nums"
_ROW = "display:flex;flex-wrap:wrap;gap:.2em 1em;align-items:center;padding:.6em 0;border-top:1px solid #8886"
_MUTED = "display:block;opacity:.75;font-size:.9em"


class Checks:
    """Runs the self-checks, with new random numbers unless given a `seed`, and shows them as a table."""

    def __init__(self, seed: int | None = None) -> None:
        self.seed = checked_seed(seed)
        self.results = run_checks(self.seed)

    @property
    def passed(self) -> bool:
        """Whether all of them did."""
        return all(check.passed for check in self.results)

    def __repr__(self) -> str:
        good = sum(check.passed for check in self.results)
        return f"{good} of {len(self.results)} checks passed, with seed {self.seed}."

    def _repr_html_(self) -> str:
        rows = "".join(map(_row, self.results))
        return f'<div style="{_WHOLE}">{rows}<div style="{_ROW}"><strong>{self!r}</strong></div></div>'


def _row(check: Check) -> str:
    figures = {
        "measured": f"{check.measured:,.5g}",
        "expected": f"{check.expected:,.5g}",
        "tolerance": f"± {check.tolerance:.2g}" if check.tolerance else "0",
    }
    cells = "".join(
        f'<div style="flex:1"><span style="{_MUTED}">{name}</span> {text}</div>'
        for name, text in figures.items()
    )
    verdict, colour = ("✓ passed", "success") if check.passed else ("✗ FAILED", "error")
    return f"""<div style="{_ROW}">
<div style="display:grid;flex:1 1 16em"><strong>{escape(check.name)}</strong>
<b style="color:var(--jp-{colour}-color0)">{verdict}</b></div>
<div style="display:flex;flex:1 1 20em;text-align:right">{cells}</div>
<div style="{_MUTED};flex-basis:100%">{escape(check.method)}</div></div>"""
