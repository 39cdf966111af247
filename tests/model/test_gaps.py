"""`gaps` reads clock times as people write them, or says what is in doubt."""

import datetime as dt
import io

import numpy as np
import pandas as pd
import pytest

import qteach as qt

pytestmark = pytest.mark.filterwarnings("error")

MINUTES = [1.5, 0.25, 2]
STAMPS = ["2026-03-02 09:00:00", "2026-03-02 09:01:30", "2026-03-02 09:01:45", "2026-03-02 09:03:45"]


def column(*cells):
    """As pandas reads it from a file."""
    return pd.read_csv(io.StringIO("x;y\n" + "".join(f"{cell};0\n" for cell in cells)), sep=";")["x"]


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


@pytest.mark.parametrize(
    ("times", "minutes"),
    [
        (["08.55", "08.58", "09.02"], [3, 4]),
        (["9:01 AM", "9:04 AM", "9:08 AM"], [3, 4]),
        (["11:58am", "12:01\u202fPM", "1 p.m."], [3, 59]),
        (["12:05 AM", "1:05 AM"], [60]),
        (["04:51.0", "05:03.0"], [0.2]),
        (["09:00Z", "10:05+01:00"], [5]),
        (["2026-01-31 9:05", "2026/1/31 9:07 AM", "2026-01-31T09:10"], [2, 3]),
        (["2026-01-31T23:58Z", "2026-02-01 1:03 +0100"], [5]),
        (["07.01.14", "07.02.44"], [1.5]),
        (["8.55.00", "8.55.30"], [0.5]),
        (["9h05", "9h07"], [2]),
        (["9:05 CET", "9:07 CET"], [2]),
        (["31/01/2026 23:58", "01/02/2026 0:03"], [5]),
        (["5 Jan 2026, 9:05 am", "5 Jan 2026, 9:06 am"], [1]),
        (["2026-01-31", "2026.02.01"], [1440]),
        ([905, 915], [10]),
        (["９：０１", "９：０４"], [3]),
    ],
)
def test_what_has_one_meaning_is_read(times, minutes):
    assert qt.gaps(times, unit="min").tolist() == pytest.approx(minutes)


@pytest.mark.parametrize(
    ("times", "format", "minutes"),
    [
        (column("08.55", "08.58", "09.02"), "h.mm", [3, 4]),
        (["07.01.14", "07.02.14"], "h.mm", [1]),
        ([905, 955, 1005], "hhmm", [50, 10]),
        ([855, 858, 902], "hhmm", [3, 4]),
        ([1.05, 2.31, 3.07], "h.mm", [86, 36]),
        (["0:45", "1:15"], "m:ss", [0.5]),
        (["0:45", "1:15"], "h.mm", [30]),
        ([46083.996528, 46084.0], "days", [5]),
        ([0.378472, 0.381944], "days", [5]),
        (column(46083.375, 46083.376042), "days", [1.5]),
        (["59:58.5", "1:00:04.5"], "m:ss", [0.1]),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_format_that_settles_it(times, format, minutes):
    with pytest.raises(ValueError, match=f"format='{format}'"):
        qt.gaps(times, unit="min")
    assert qt.gaps(times, unit="min", format=format).tolist() == pytest.approx(minutes)


def test_a_start_is_part_of_the_doubt_and_a_format_settles_it_either_way():
    with pytest.raises(ValueError, match="format='days'"):
        qt.gaps([46083.378472], unit="min", start=46083.375)
    assert qt.gaps([46083.378472], unit="min", start=46083.375, format="days").tolist() == [5]
    assert qt.gaps([905, 955, 1005], unit="min", format="number").tolist() == [50, 50]
    assert qt.gaps([8.55, 9.02], unit="min", format="number").tolist() == pytest.approx([0.47])


@pytest.mark.parametrize("decimals", [0, 1, 2, 6])
def test_plain_times_since_the_start_raise_no_doubt(decimals):
    rng = np.random.default_rng(1)
    for _ in range(100):
        times = rng.exponential(2, 30).cumsum().round(decimals)
        assert qt.gaps(times, unit="min") == pytest.approx(np.diff(times))


@pytest.mark.parametrize(
    ("times", "start"),
    [
        (["9:01", "9:03"], "9:00"),
        (["9:01 AM", "9:03 AM"], "9:00"),
        (["2026-01-31 9:01", "2026-01-31 9:03"], "09:00:00"),
        (pd.to_datetime(["2026-01-31 9:01", "2026-01-31 9:03"]).tz_localize("Asia/Tokyo"), dt.time(9)),
        (["01:00.0", "03:00.0"], 0),
    ],
)
def test_a_start_gives_one_gap_for_each_time(times, start):
    assert qt.gaps(times, unit="s", start=start).tolist() == [60, 120]


@pytest.mark.parametrize(
    ("start", "message"),
    [("9:02", "start is 9:02, which is after the first row"), (0, "start is a number"), ("?", "start is '")],
)
def test_a_bad_start_is_named(start, message):
    with pytest.raises(ValueError, match=message):
        qt.gaps(["9:01", "9:03"], unit="s", start=start)


def test_the_change_to_summer_time_adds_no_hour():
    times = pd.to_datetime(["2026-03-29 01:59", "2026-03-29 03:01"]).tz_localize("Europe/Paris")
    assert qt.gaps(times, unit="min").tolist() == [2]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (column("9:00", "9:05", "9:02"), "row 2.*earlier.*Sort"),
        (column("23:59", "00:01"), "midnight"),
        (pd.to_datetime(column(STAMPS[0], "")), "row 1 is missing"),
        (column("02/03/2026 09:00", "03/03/2026 09:00"), "row 0.*format="),
        (column("9:00", "1:05 PM"), "row 1.*24-hour"),
        (column("9:00", STAMPS[1]), "row 1.*Use one form"),
        (["09:00Z", "09:05"], "row 1.*zone"),
        (["1:59 CET", "3:01 CEST"], "row 1.*another zone"),
        (["13:05 PM", "13:06 PM"], "row 0"),
        (["3/4", "4/4"], "row 0.*'3/4'"),
        ([1, 10**400], "row 1"),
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


@pytest.mark.parametrize(("unit", "gap"), [("hrs", 0.5), ("Mins.", 30), ("µs", 1.8e9), ("us", 1.8e9)])
def test_measurements_and_questions_know_the_same_units(unit, gap):
    assert qt.gaps(["9:00", "9:30"], unit=unit).tolist() == pytest.approx([gap])
    assert qt.Question("How long?", answer=1800, unit="s", tolerance=0).mark(f"{gap:.1f} {unit}").correct
