import datetime as dt
import io

import numpy as np
import pandas as pd
import pytest

import qteach as qt

MINUTES = [1.5, 0.25, 2]


def column(*cells):
    """As pandas reads it from a file."""
    return pd.read_csv(io.StringIO("x;y\n" + "".join(f"{cell};0\n" for cell in cells)), sep=";")["x"]


@pytest.mark.parametrize("kind", [qt.Replay, qt.Empirical])
@pytest.mark.parametrize(
    "data",
    [
        MINUTES,
        np.array(MINUTES),
        column(*MINUTES),
        pd.Series(MINUTES, dtype="Float64", index=[7, 3, 5]),
        pd.Series(pd.to_timedelta(MINUTES, unit="min")),
        np.array([90, 15, 120], dtype="timedelta64[s]"),
        [dt.timedelta(minutes=m) for m in MINUTES],
    ],
)
def test_durations_come_in_many_forms(kind, data):
    assert kind(data, unit="min").values.tolist() == MINUTES


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (column(1, "", 2), "row 1 is missing"),
        (pd.Series([1, -2], index=["Ann", "Bo"]), "row Bo is -2.*negative"),
        (pd.Series(pd.to_timedelta(["1s", None])), "row 0 is a timedelta.*unit="),
        ([1, None], r"row 1 \(counting from 0\) is missing"),
        (column(1, "inf"), "row 1 is infinite"),
        (column(1, 2, "about 3"), "row 2 is 'about 3'"),
        (column("1,5", "2,5"), "row 0 is '1,5'.*decimal=','"),
        (pd.DataFrame({"service": [1]}), "one column"),
        ("times.csv", "a list, an array or a pandas column"),
        ([], "0 values"),
        ([10**400], "row 0.*too large"),
    ],
)
def test_a_bad_duration_names_its_row(data, message):
    with pytest.raises(ValueError, match=message):
        qt.Replay(data)


def test_a_cell_is_read_like_a_typed_number():
    assert qt.Replay(["１.５", " 2e0 ", "1 000"]).values.tolist() == [1.5, 2, 1000]


def desk(service, **options):
    model = qt.Model(**options)
    model.generator("door", interarrival=qt.Replay([1, 1]))
    model.queue("line")
    model.server("desk", service=service)
    model.connect("door", "line", "desk")
    return model


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [qt.Replay, qt.Empirical])
@pytest.mark.parametrize("data", [[30, 30], [dt.timedelta(seconds=30)] * 2])
def test_measured_times_are_converted_to_the_model_s_unit(kind, data):
    model = desk(kind(data, unit="s"), time_unit="minutes")
    assert qt.simulate(model).W.mean == pytest.approx(0.5)
    later = desk(kind(data, unit="s"))
    later.time_unit = "min"
    assert later["desk"].time == model["desk"].time


def test_a_unit_that_cannot_be_converted_is_refused():
    with pytest.raises(ValueError, match="unit is 'bananas'"):
        qt.Replay([30, 30], unit="bananas")
    with pytest.raises(ValueError, match="Server 'desk' has times in s.*'ticks'"):
        desk(qt.Replay([30, 30], unit="s"), time_unit="ticks")


def test_a_model_that_states_no_unit_takes_that_of_its_measurements():
    model = desk(qt.Replay([0.5, 0.5], unit="min"))
    assert (qt.simulate(model).W.mean, model.time_unit) == (pytest.approx(0.5), "min")


def in_two_units(service):
    model = qt.Model()
    model.server("desk", **service)
    model.queue("line", patience=qt.Empirical([1], unit="h"))
    model.generator("door", interarrival=qt.Replay([1, 1], unit="min"), size=qt.Replay([30, 30], unit="s"))
    model.connect("door", "line", "desk")
    return model


HALF_A_MINUTE = qt.Replay([30, 30], unit="s")


@pytest.mark.parametrize(
    "service", [{"service": HALF_A_MINUTE}, {"service": {"door": HALF_A_MINUTE}}, {"speed": 1}]
)
def test_measurements_in_several_units_are_converted_to_that_of_the_arrivals(service):
    model = in_two_units(service)
    assert (qt.simulate(model).W.mean, model.time_unit) == (pytest.approx(0.5), "min")
    assert model["line"].patience.mean == 60
    model.set("door", rate=0.5)
    assert (qt.simulate(model).W.mean, model.time_unit) == (pytest.approx(0.5), "min")
    in_seconds = in_two_units(service)
    in_seconds.time_unit = "s"
    assert qt.simulate(in_seconds).W.mean == pytest.approx(30)


def test_a_bare_rate_among_several_units_is_refused_until_the_unit_is_given():
    model = in_two_units({"rate": 2})
    with pytest.raises(ValueError, match=r"'desk' has no unit for its times.*Model\(time_unit='min'\)"):
        qt.simulate(model)
    model.time_unit = "min"
    assert qt.predict(model)["desk"].W == 0.5
