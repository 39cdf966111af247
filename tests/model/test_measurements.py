import datetime as dt
import io

import numpy as np
import pandas as pd
import pytest

import qteach as qt

MINUTES = [1.5, 0.25, 2]
STAMPS = ["2026-03-02 09:00:00", "2026-03-02 09:01:30", "2026-03-02 09:01:45", "2026-03-02 09:03:45"]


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
    "times",
    [
        STAMPS,
        pd.to_datetime(column(*STAMPS)),
        pd.to_datetime(column(*STAMPS)).dt.time,
        np.array(STAMPS, dtype="datetime64[ns]"),
        column("9:00", "9:01:30", " 09:01:45", "9:03:45"),
        [10, 11.5, 11.75, 13.75],
    ],
)
def test_clock_times_come_in_many_forms(times):
    assert qt.gaps(times, unit="minutes").tolist() == MINUTES


def test_a_start_gives_one_gap_for_each_time():
    assert qt.gaps(["9:01", "9:03"], unit="s", start="9:00").tolist() == [60, 120]


def test_the_change_to_summer_time_adds_no_hour():
    times = pd.to_datetime(["2026-03-29 01:59", "2026-03-29 03:01"]).tz_localize("Europe/Paris")
    assert qt.gaps(times, unit="min").tolist() == [2]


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
    ],
)
def test_a_bad_duration_names_its_row(data, message):
    with pytest.raises(ValueError, match=message):
        qt.Replay(data)


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (column("9:00", "9:05", "9:02"), "row 2.*earlier.*Sort"),
        (column("23:59", "00:01"), "midnight"),
        (pd.to_datetime(column(STAMPS[0], "")), "row 1 is missing"),
        (column("02/03/2026 09:00", "03/03/2026 09:00"), "row 0.*format="),
        (column("9:00", "1:05 PM"), "row 1.*24-hour"),
        (column("9:00", STAMPS[1]), "row 1.*Use one form"),
        (column(46083.375, 46083.37604), "spreadsheet's date"),
        (["9:00"], "two or more"),
    ],
)
def test_a_bad_clock_time_names_its_row(times, message):
    with pytest.raises(ValueError, match=message):
        qt.gaps(times, unit="min")


def test_numbers_that_look_like_spreadsheet_dates_are_taken_with_a_start():
    assert qt.gaps([46083.5, 46085.75], unit="s", start=46083).tolist() == [0.5, 2.25]


def test_an_unknown_unit_is_refused():
    with pytest.raises(ValueError, match="unit is 'm'"):
        qt.gaps([1, 2], unit="m")


def test_a_cell_is_read_like_a_typed_number_but_never_as_a_fraction():
    assert qt.Replay(["１.５", " 2e0 ", "1 000"]).values.tolist() == [1.5, 2, 1000]
    with pytest.raises(ValueError, match="row 0.*'3/4'"):
        qt.gaps(["3/4", "4/4"], unit="d")


@pytest.mark.parametrize(("unit", "gap"), [("hrs", 0.5), ("Mins.", 30), ("µs", 1.8e9), ("us", 1.8e9)])
def test_measurements_and_questions_know_the_same_units(unit, gap):
    assert qt.gaps(["9:00", "9:30"], unit=unit).tolist() == pytest.approx([gap])
    assert qt.Question("How long?", answer=1800, unit="s", tolerance=0).mark(f"{gap:.1f} {unit}").correct
