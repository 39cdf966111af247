"""The control for a knob."""

from ..drawing.rounding import round_up
from ..live.controls import Choice, Control, Slider, scale_slider
from ..live.rate_slider import RateSlider
from ..model.kinds import Queue
from ..model.kinds.knobs import Count, Knob, Names, Rate, RoundRange
from ..model.model import Model
from .knobs import LabKnob


def control(lab_knob: LabKnob, models: dict[str, Model], in_rows: bool) -> Control:
    """With `in_rows`, the controls of one station or router share a row, and so their labels are short."""
    knob = lab_knob.knob
    model = models[lab_knob.systems[0]]
    name = lab_knob.component
    system = f"{lab_knob.systems[0]}, " if len(lab_knob.systems) < len(models) else ""
    made = by_reach(knob, model.time_unit)
    made.note = knob.note
    if knob.row and isinstance(made, Slider):
        made.group = f"{system}{name}: {knob.row}"
        made.upright = True
        return made

    owner = "" if in_rows else f"{system}{name}: "
    made.label = owner + knob.label
    if isinstance(made, RateSlider):
        words, bracket, unit = made.mean_label.partition(" (")
        made.mean_label = f"{owner}{words}{knob.branch and f' for {knob.branch}'}{bracket}{unit}"
    if in_rows:
        servers = model.servers(name) if isinstance(model[name], Queue) else []
        made.group = system + (servers[0].name if len(servers) == 1 else name)
        made.note = ""
        if knob.label.endswith(unit := f" (per {model.time_unit})"):
            made.label = knob.label.removesuffix(unit)
            made.unit = unit
    return made


def by_reach(knob: Knob, time_unit: str) -> Control:
    """The control alone, as the knob describes it."""
    label = knob.label
    reach = knob.reach
    if isinstance(reach, Names):
        return Choice(label, knob.value, {name: name for name in reach.explained}, explained=reach.explained)
    if isinstance(reach, Rate):
        return RateSlider(label, knob.value, reach.high, interval=reach.interval, time_unit=time_unit)
    if isinstance(reach, RoundRange):
        return scale_slider(label, knob.value, reach.high, zero=reach.zero)
    if isinstance(reach, Count):
        high = min(round_up(reach.high), reach.most)
        return Slider(
            label,
            knob.value,
            reach.least,
            high,
            least=reach.least,
            most=reach.most,
            whole=True,
            unlimited=reach.unlimited,
        )
    return Slider(
        label,
        knob.value,
        reach.low,
        reach.high,
        reach.step,
        most=reach.most,
        whole=reach.whole,
        unlimited=reach.unlimited,
    )
