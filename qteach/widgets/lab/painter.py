"""From a lab's panels to the parts of its picture, by way of the renderer that draws its charts."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from ...drawing.charts import Axis, Chart
from ...drawing.panels import ChainPanel, GridPanel, Panel, Table, TokensPanel, as_json
from ...drawing.plots import Size, fitted
from ...model.inputs.values import one_of
from .parcel import Parcel

if TYPE_CHECKING:
    from .figure import LiveFigure

KINDS = {Table: "table", ChainPanel: "chain", GridPanel: "grid", TokensPanel: "tokens"}
Part = dict[str, Any]


@dataclass(frozen=True)
class _Painted:
    panel: Panel
    size: Size
    part: Part


class Painter:
    """It leaves charts for chart.js to draw. `repaint()` has the lab draw again."""

    name = "svg"

    def __init__(self, repaint: Callable[[], object]) -> None:
        self.size = Size()
        self.parcel = Parcel()
        self._repaint = repaint
        self._painted: dict[str, _Painted] = {}
        self._figures: dict[str, LiveFigure] = {}  # Only bqplot's painter makes any.

    def paint(self, key: str, panel: Panel) -> Part:
        """The JSON for one panel. It is the same object as last time if the panel is."""
        last = self._painted.get(key)
        if last is None or last.panel is not panel or last.size != self.size:
            if isinstance(panel, Chart):
                part = {"kind": "chart", **self._chart(key, panel)}
            else:
                part = {"kind": KINDS[type(panel)], **as_json(panel)}
            last = self._painted[key] = _Painted(panel, self.size, part)
        return last.part

    def _chart(self, key: str, chart: Chart) -> Part:
        return as_json(fitted(chart, self.size))

    def with_additions(self, key: str, chart: Chart) -> Chart:
        """The chart, with what a teacher has added to its figure."""
        return self._figures[key].with_additions(chart) if key in self._figures else chart

    def additions(self) -> object:
        """Something that changes whenever those do."""
        blank = Chart("", Axis(""), Axis(""), [])
        added = {key: as_json(self.with_additions(key, blank)) for key in self._figures}
        return [(key, one) for key, one in added.items() if one != as_json(blank)]

    def resend(self) -> None:
        """Send all the state of its figures."""
        for live in self._figures.values():
            live.resend()

    def close(self) -> None:
        """Free its figures."""
        for live in self._figures.values():
            live.close()


class BqplotPainter(Painter):
    """It keeps a figure for each chart. The page still gets the plot, for the legend and for saving."""

    name = "bqplot"
    _in_use = False

    @classmethod
    def warm_up(cls) -> None:
        """Import bqplot now if a lab will need it. A covered lab would otherwise take that time to open."""
        if cls._in_use:
            from . import figure  # noqa: F401

    def __init__(self, repaint: Callable[[], object]) -> None:
        super().__init__(repaint)
        BqplotPainter._in_use = True

    def figure(self, key: str, chart: Chart) -> Any:
        """A chart's `bqplot.Figure`. If the lab has not been uncovered yet, its marks are empty."""
        if key not in self._figures:
            self._live_figure(key).draw(chart, self.size, blank=True)
        return self._figures[key].figure

    def _live_figure(self, key: str) -> "LiveFigure":
        from .figure import LiveFigure  # Late, because bqplot brings pandas with it.

        if key not in self._figures:
            self._figures[key] = LiveFigure(self.parcel, partial(self._restyled, key))
        return self._figures[key]

    def _restyled(self, key: str) -> None:
        self._painted.pop(key, None)
        self._repaint()

    def _chart(self, key: str, chart: Chart) -> Part:
        live = self._live_figure(key)
        part = as_json(live.draw(chart, self.size))
        for entry in part["legend"]:
            entry["colour"] = live.colour(entry["series"])
        return part | {"figure": live.figure.model_id}


def painter_for(charts: str | None, repaint: Callable[[], object]) -> Painter:
    """The renderer that is named, or else the one that `qteach serve --charts` chose, or else bqplot."""
    painters = {painter.name: painter for painter in (BqplotPainter, Painter)}
    if charts is None:
        name = one_of(os.environ.get("QTEACH_CHARTS") or "bqplot", "QTEACH_CHARTS", painters)
    else:
        name = one_of(charts, "charts", painters)
    return painters[name](repaint)
