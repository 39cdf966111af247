"""What a still picture of a lab shows: its charts, and the settings that they belong to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..drawing.charts import Chart
from .lab import LiveLab

SECONDS_RUN = 30  # Of watching, which is what a chart over time holds.
FIRST_LOOK = 2.5  # The most seconds that a quick picture waits for every point to appear.
SECOND_LOOK = 0.3  # And then for them to improve.
MOST_SETTINGS = 40  # In a caption.


@dataclass(frozen=True)
class Snapshot:
    charts: Sequence[Chart]
    columns: int
    caption: str


def snapshot(lab: LiveLab, views: Sequence[str], quick: bool) -> Snapshot:
    """The long runs of `views` are finished first, unless it is `quick`. The animated run stays as it is."""
    if not any(run.sim.now for run in lab.runs):  # Its charts over time would be empty.
        lab = lab.twin()
        lab.watch_for(SECONDS_RUN)
    with lab.worker.aside():
        lab.panels_of(views)
        lab.worker.work(FIRST_LOOK, only_awaited=True)
        lab.worker.work(SECOND_LOOK if quick else math.inf)
        rows = lab.panels_of(views)
    charts = [panel for row in rows.values() for panel in row if isinstance(panel, Chart)]
    count = len(charts) if len(lab.runs) == 1 else len(lab.runs)
    return Snapshot(charts, 2 if count == 4 else min(count, 3), caption(lab))


def caption(lab: LiveLab) -> str:
    """Every parameter, whether or not its control is shown, and then any warning."""
    said = lab.parameters()
    if len(said) > MOST_SETTINGS:
        said[MOST_SETTINGS:] = [f"and {len(said) - MOST_SETTINGS} more"]
    warning = lab.playback.status(lab.runs, lab.settings["hide_theory"], errors=()).warning
    return "; ".join([*said, f"seed {lab.settings['seed']}.\n{warning}"]).strip()
