"""From a lab's panels to the parts of its picture."""

from dataclasses import dataclass
from typing import Any

from ..drawing.charts import Chart
from ..drawing.panels import ChainPanel, Panel, Table, TokensPanel, as_json
from ..drawing.plots import Size, fitted

KINDS = {Chart: "chart", Table: "table", ChainPanel: "chain", TokensPanel: "tokens"}
Part = dict[str, Any]


@dataclass(frozen=True)
class _Painted:
    panel: Panel
    size: Size
    part: Part


class Painter:
    """It leaves charts for static/chart.js to draw."""

    def __init__(self) -> None:
        self.size = Size()
        self._painted: dict[str, _Painted] = {}

    def paint(self, key: str, panel: Panel) -> Part:
        """The JSON for one panel. It is the same object as last time if the panel is."""
        last = self._painted.get(key)
        if last is None or last.panel is not panel or last.size != self.size:
            part = self._chart(key, panel) if isinstance(panel, Chart) else as_json(panel)
            last = self._painted[key] = _Painted(panel, self.size, {"kind": KINDS[type(panel)], **part})
        return last.part

    def _chart(self, key: str, chart: Chart) -> Part:
        return as_json(fitted(chart, self.size))
