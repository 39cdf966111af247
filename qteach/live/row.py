"""One view of every system in a lab, with what works alike for all views: titles, hiding and pins."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..drawing.charts import PINNED, THEORY, Chart, on_one_scale
from ..drawing.panels import Panel
from .context import LabContext
from .controls import Settings
from .views.view import View


@dataclass(frozen=True, eq=False)
class Pin:
    """How things stood when "pin this curve" was pressed."""

    settings: Settings
    panels: dict[str, list[Panel]]


@dataclass(frozen=True)
class Pinned:
    """A row's panels when "pin this curve" was pressed, and how the settings then differed from now."""

    panels: Sequence[Panel]
    differences: Sequence[str]


class ViewRow:
    """A copy of a view for each run."""

    def __init__(self, lab: LabContext, view: View) -> None:
        self.lab = lab
        self.views = [copy.copy(view).attach(lab, run) for run in lab.runs]
        self._drawn: list[Panel] = []
        self._version = -1
        self.panels: list[Panel] = []  # As they were last drawn.

    def draw(self, pinned: Pinned | None) -> list[Panel]:
        """A panel for each run. They are the same records as last time if nothing has changed."""
        drawn = [view.draw() for view in self.views]
        if drawn != self._drawn or self._version != self.lab.version:
            self._drawn = drawn
            self._version = self.lab.version
            self.panels = [self._finish(i, panel, pinned) for i, panel in enumerate(drawn)]
            charts = [panel for panel in self.panels if isinstance(panel, Chart)]
            if len(charts) == len(drawn) > 1:
                self.panels = list(on_one_scale(charts))
        return self.panels

    def _finish(self, index: int, panel: Panel, pinned: Pinned | None) -> Panel:
        view = self.views[index]
        panel = replace(panel, title=view.run.named(panel.title))
        if not isinstance(panel, Chart):
            return panel
        if view.hide_theory:
            panel = _without_theory(panel)
        if pinned and view.pins and isinstance(old := pinned.panels[index], Chart):
            panel = view.with_pin(panel, old, pinned.differences)
        return panel


def can_pin(rows: Mapping[str, ViewRow]) -> bool:
    """Whether a pin would keep anything of what was last drawn."""
    pairs = [pair for row in rows.values() for pair in zip(row.views, row.panels, strict=True)]
    return any(view.pins and isinstance(panel, Chart) and view.kept(panel) for view, panel in pairs)


def shows_a_pin(rows: Mapping[str, ViewRow]) -> bool:
    """A pin shows nothing once the charts that it belongs to plot something else."""
    charts = [panel for row in rows.values() for panel in row.panels if isinstance(panel, Chart)]
    return any(one.role == PINNED for chart in charts for one in chart.series)


def _without_theory(chart: Chart) -> Chart:
    series = [one for one in chart.series if one.role != THEORY]
    marks = [replace(mark, y=None) for mark in chart.marks if mark.role != THEORY]
    return replace(chart, series=series, marks=marks)
