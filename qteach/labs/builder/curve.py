"""The builder's curve, which lets an edit's own figures go first."""

from dataclasses import replace
from typing import Any

from ...drawing.charts import Axis, Chart
from ...live.views.curves.chooser import ChosenCurve

LARGE = 10  # Components. With more, theory for a whole curve takes long enough to be felt.


class PatientCurve(ChosenCurve):
    """After an edit of a large model it is empty for one frame. The old curve there would be a wrong one."""

    lab: Any  # A DrawnLab.

    def start(self) -> None:
        super().start()
        self._drawn = Chart("", Axis(""), Axis(""), [])
        self._drawn_under: object = None
        self._is_put_off = False

    def draw(self) -> Chart:
        others = self.against.others(self.lab.settings)
        is_large = len(self.run.model.components) > LARGE
        self._is_put_off = self.lab.is_just_edited and is_large and others != self._drawn_under
        if self._is_put_off:
            return replace(self._drawn, series=[], marks=[], note="")
        chart = super().draw()
        self._drawn_under = self.against.others(self.lab.settings)
        return chart

    def coming(self) -> str:
        return "curve to come" if self._is_put_off else super().coming()
