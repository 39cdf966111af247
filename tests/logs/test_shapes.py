"""A log gives the same figures in every shape that a student may save it in."""

import datetime as dt
import random
import subprocess
import sys

import pandas as pd
import pytest

HEAD = ["In", "Begin", "Out"]
NAMED = {"arrived": "In", "started": "Begin", "ended": "Out"}
THREE_DAYS = ["2026-03-02 09:00", "2026-03-03 09:20", "2026-03-05 14:00"]
EVENINGS = ["2026-03-02 23:30", "2026-03-03 23:10", "2026-03-04 23:20"]

CLOCKS = {
    "colons": lambda t: f"{t:%H:%M:%S}",
    "no leading zero": lambda t: f"{t.hour}:{t:%M:%S}",
    "dots": lambda t: f"{t:%H.%M.%S}",
    "AM and PM": lambda t: f"{t:%I:%M:%S %p}".lstrip("0"),
    "p.m. after a narrow space": lambda t: f"{t:%I:%M:%S}\u202f{'a' if t.hour < 12 else 'p'}.\xa0m.",
    "full width": lambda t: f"{t:%H：%M：%S}",
    "with a word": lambda t: f"{t:%H:%M:%S} Uhr",
    "ISO": lambda t: t.isoformat(),
    "ISO with a zone": lambda t: f"{t.isoformat()}+05:30",
    "day first": lambda t: f"{t:%d/%m/%Y %H:%M:%S}",
    "month first": lambda t: f"{t.month}/{t.day}/{t:%y %I:%M:%S %p}",
    "German": lambda t: f"{t:%d.%m.%Y %H:%M:%S}",
    "a month's name": lambda t: f"{t.day} {t:%b %Y %H:%M:%S}",
    "since 1970": lambda t: int(t.replace(tzinfo=dt.UTC).timestamp()),
}


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("hour", ["00:00", "08:00", "11:30", "13:00", "23:30"])
def test_the_figures_depend_neither_on_the_hour_nor_on_how_it_is_written(truth, csv_file, read, clock, hour):
    real = truth([f"2026-03-02 {hour}"], servers=2)
    file = csv_file([HEAD, *real.times(CLOCKS[clock])])
    real.check(log := read(file, **NAMED))
    real.check(read(file))  # The columns are found unaided, too.
    usual = read(csv_file([HEAD, *truth(servers=2).times()]), **NAMED)
    assert log.schedule() == usual.schedule() and usual.notes == []
    assert (log.arrival_scv, log.service_scv) == (usual.arrival_scv, usual.service_scv)


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", ", ", "  "])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_separators_encodings_and_foreign_headers(truth, csv_file, read, separator, encoding):
    real = truth()
    file = csv_file([["Arrivée", "Début", "Départ"], *real.times()], separator, encoding)
    real.check(read(file, arrived="ARRIVÉE", started="début ", ended="Départ"))


def test_a_title_empty_rows_units_and_totals(truth, csv_file, read):
    real = truth()
    rows = real.rows(lambda one: ["", f"{one.arrived:%X}", f"{one.seconds / 60:.9f}".replace(".", ",")])
    top = ["sep=;", "Kantine, Woche 10", "Datum;02.03.2026;ab;09:00", "", ";Ankunft;Dauer", ";hh:mm:ss;min"]
    file = csv_file([*top, *rows[:9], ";;", "", *rows[9:], "Summe;;75,2", ";;"], ";")
    for log in (read(file, arrived="ankunft", service="DAUER"), read(file)):
        real.check(log)
        assert log.skipped == {69: "holds a summary"} and "2 empty rows were skipped." in log.notes


def test_a_file_with_no_header(truth, csv_file, read):
    real = truth()
    real.check(read(csv_file(real.times())))


LENGTHS = {
    "seconds": (lambda s: s, {"service_unit": "seconds"}),
    "minutes": (lambda s: s / 60, {"service_unit": "min"}),
    "with its unit": (lambda s: f"{s} sec", {}),
    "in two units": (lambda s: f"{s // 60}m {s % 60}s", {}),
    "with primes": (lambda s: f"{s // 60}'{s % 60}''", {}),
    "h:mm:ss": (lambda s: dt.timedelta(seconds=s), {}),
    "as pandas writes it": (lambda s: pd.Timedelta(seconds=s), {}),
    "a stopwatch": (lambda s: f"{s // 60:02}:{s % 60:02}.0", {}),
    "m:ss": (lambda s: f"{s // 60}:{s % 60:02}", {"service_format": "mm:ss"}),
    "m.ss": (lambda s: s // 60 + s % 60 / 100, {"service_format": "m:ss"}),
    "m:ss that a spreadsheet took for h:mm": (
        lambda s: f"{s // 60}:{s % 60:02}:00",
        {"service_format": "m:ss"},
    ),
    "thousands": (lambda s: f"{1000 * s:,}.0", {"service_unit": "ms"}),
}


@pytest.mark.parametrize("form", LENGTHS)
def test_service_lengths(truth, csv_file, read, form):
    real, (write, options) = truth(), LENGTHS[form]

    def cells(one):
        length = write(one.seconds)
        return f"{one.arrived:%X}", round(length, 9) if isinstance(length, float) else length

    log = read(csv_file([["In", "Took"], *real.rows(cells)], "\t"), arrived="In", service="Took", **options)
    real.check(log)
    assert log.waits is None and log.servers is None


@pytest.mark.parametrize("moment", ["started", "ended"])
def test_a_length_with_either_end_gives_the_observed_waits(truth, csv_file, read, moment):
    real = truth(servers=3)
    rows = real.rows(lambda one: [f"{one.arrived:%X}", f"{getattr(one, moment):%X}", one.seconds])
    file = csv_file([["In", moment, "Service (s)"], *rows])
    for log in (read(file, arrived="In", service="service s", **{moment: moment}), read(file)):
        real.check(log)
        assert log.waits is not None


DATES = {
    "ISO": lambda day: f"{day:%Y-%m-%d}",
    "day first": lambda day: f"{day:%d/%m/%Y}",
    "month first": lambda day: f"{day.month}/{day.day}/{day:%y}",
    "dots": lambda day: f"{day:%d.%m.%y}",
    "in words": lambda day: f"{day:%A %d %B %Y}",
    "a spreadsheet's count": lambda day: (day - dt.datetime(1899, 12, 30)).days,
}


def orders(rows):
    yield rows
    yield rows[::-1]
    yield random.Random(1).sample(rows, len(rows))
    yield sorted(rows, key=lambda row: row[1])


@pytest.mark.parametrize("form", DATES)
@pytest.mark.parametrize("openings", [THREE_DAYS, EVENINGS], ids=["days", "evenings"])
@pytest.mark.parametrize("changes_at_midnight", [True, False])
def test_sessions_by_a_column_of_dates(truth, csv_file, read, form, openings, changes_at_midnight, sized):
    real = truth(openings, servers=2)

    def before(one):
        day = one.arrived if changes_at_midnight else dt.datetime.fromisoformat(openings[one.session])
        return DATES[form](day), one.server

    every = as_logged, _, shuffled, _ = list(orders(real.times(CLOCKS["dots"], before)))
    for rows in sized([as_logged, shuffled], every):
        file = csv_file([["Tanggal", "Loket", "Kedatangan", "Mulai", "Selesai"], *rows], ";")
        real.check(read(file, arrived="kedatangan", started="mulai", ended="selesai", session="tanggal"))
        real.check(read(file))


@pytest.mark.parametrize("openings", [THREE_DAYS, EVENINGS], ids=["days", "evenings"])
def test_sessions_by_name_or_by_the_nights_between_them(truth, csv_file, read, openings):
    real = truth(openings, servers=2)
    named = real.times(before=lambda one: [["Senin", "Selasa", "Kamis"][one.session], one.server])
    for rows in orders(named):
        real.check(read(csv_file([["Wann", "Wer", *HEAD], *rows]), **NAMED, session="Wann"))
    once = [row if i % 60 == 0 else ["", *row[1:]] for i, row in enumerate(named)]  # As with merged cells.
    real.check(read(csv_file([["Hari", "Wer", *HEAD], *once]), **NAMED))
    for rows in orders(real.times(CLOCKS["ISO"])):
        real.check(log := read(csv_file([HEAD, *rows]), **NAMED))
        assert "breaks between sessions: 2 in all" in " ".join(log.notes)


@pytest.mark.parametrize("hour", ["09:00", "23:30"])
def test_rows_out_of_order(truth, csv_file, read, hour):
    real = truth([f"2026-03-02 {hour}"], servers=2)
    rows = real.times(before=lambda one: ["", one.server])
    for mixed in [*list(orders(rows))[1:], rows[30:] + rows[:30], [*rows[:7], *rows[8:], rows[7]]]:
        real.check(log := read(csv_file([["", "Till", *HEAD], *mixed]), **NAMED))
        assert log.notes == ["The rows were out of order, and have been sorted by arrival."]


@pytest.mark.parametrize("count", [60, 520])  # The longer lasts for more than one turn of the clock.
def test_a_twelve_hour_clock_with_no_am_or_pm(truth, csv_file, read, count):
    real = truth(["2026-03-02 12:00"], count=count)
    real.check(log := read(csv_file([HEAD, *real.times(lambda t: f"{t:%I:%M:%S}")]), **NAMED))
    assert "12-hour clock" in log.notes[0]


@pytest.mark.parametrize("with_dates", [True, False])
def test_a_log_that_goes_round_the_clock_is_one_session(truth, csv_file, read, with_dates):
    real = truth(count=2500)
    rows = real.times(before=lambda one: [one.arrived.date() if with_dates else "-"])
    real.check(log := read(csv_file([["On", *HEAD], *rows]), **NAMED))
    assert log.schedule().period == 24 * 60


def test_a_change_to_summer_time_is_no_idle_hour(truth, csv_file, read):
    real = truth(["2026-03-29 00:30"])

    def local(moment):
        offset = dt.timezone(dt.timedelta(hours=2 if moment.hour else 1))
        return moment.replace(tzinfo=dt.UTC).astimezone(offset).isoformat()

    real.check(read(csv_file([HEAD, *real.times(local)]), **NAMED))


@pytest.mark.parametrize("write", [lambda t: t, dt.datetime.time, CLOCKS["AM and PM"]])
def test_a_workbook(truth, workbook, read, write, tmp_path):
    real = truth(EVENINGS, servers=2)
    rows = real.times(write, before=lambda one: [None, one.arrived.date()])
    file = workbook(
        Notes=[["Group 4"], ["Rooms", 12, 14]], Log=[["Our log"], [], [None, "Date", *HEAD], *rows]
    )
    (path := tmp_path / "LOG.XLSX").write_bytes(file.getvalue())
    real.check(read(path, **NAMED, session="Date"))
    real.check(read(str(path)))


def test_a_workbook_with_a_sheet_for_each_day(truth, workbook, read):
    real = truth(THREE_DAYS[:2])
    rows = real.rows(lambda one: [one.arrived.time(), dt.timedelta(seconds=one.seconds)])
    file = workbook(Mon=[["In", "Took"], *rows[:60]], Tue=[["in", "took"], *rows[60:]])
    with pytest.raises(ValueError, match="2 sheets have the same columns. Give sheet=True.* sheet='Tue'"):
        read(file, arrived="In", service="Took")
    real.check(read(file, arrived="In", service="Took", sheet=True))
    truth().check(read(file, arrived="In", service="Took", sheet="mon"))


def test_a_data_frame(truth, csv_file, read):
    real = truth(THREE_DAYS)
    frame = pd.DataFrame(real.times(lambda moment: moment), columns=HEAD)
    real.check(read(frame, **NAMED))
    real.check(read(frame.set_index("In").tz_localize("Asia/Jakarta"), **NAMED))
    real.check(read(frame.assign(Took=frame.Out - frame.Begin), arrived="In", service="Took"))
    real.check(read(pd.read_csv(csv_file(["Our log,,", HEAD, *real.times(CLOCKS["ISO"])])), **NAMED))
    frame.index += 100
    frame.loc[105, "Out"] = pd.NaT
    assert read(frame, **NAMED).skipped == {105: "has nothing under 'Out'"}


def test_a_file_that_was_opened_as_text(truth, csv_file, read, tmp_path):
    real, path = truth(), tmp_path / "log.txt"
    path.write_bytes(csv_file([HEAD, *real.times()], "\t", "utf-8-sig").getvalue())
    with open(path, encoding="utf-8") as file:
        real.check(read(file, **NAMED))


def test_it_needs_neither_pandas_nor_scipy(truth, csv_file, workbook, tmp_path):
    real = truth(THREE_DAYS)
    rows = [["Date", *HEAD], *real.times(before=lambda one: [f"{one.arrived:%d %B %Y}"])]
    (tmp_path / "log.csv").write_bytes(csv_file(rows).getvalue())
    (tmp_path / "log.xlsx").write_bytes(workbook(Log=rows).getvalue())
    program = """
import sys
sys.modules.update(pandas=None, scipy=None, bqplot=None, matplotlib=None)
import qteach as qt
for name in ("log.csv", "log.xlsx"):
    lab = qt.Lab(qt.read_log(name), charts="svg")
    lab.settle()
    print(lab.long_run.Wq.mean)
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert list(map(float, done.stdout.split())) == pytest.approx([real.figures()[0]] * 2), done.stderr


def lines(text):
    return text.split(" / ")


TWO_DAYS = "9:00,2 / 9:04,2 / 9:08,2 / 9:01,2 / 9:05,2 / 9:09,2"
HOURLY = " / ".join(f"2026-03-0{day} {hour}:00,2" for day in (2, 3, 4) for hour in range(9, 17))
# The file, its options, and then the number of sessions, the mean gap and the mean service.
SMALL = {
    "whole minutes under mm:ss": ("In,Service (mm:ss) / 9:00,00:02:00 / 9:03,00:01:00", {}, (1, 3, 1.5)),
    "a header that spells out three fields": ("In (hh: mm: ss),Min / 9:00:00,2 / 9:03:00,1", {}, (1, 3, 1.5)),
    "three fields under mm:ss": ("In (mm:ss),Min / 0:01:00,2 / 0:04:00,1", {}, (1, 3, 1.5)),
    "lengths like small hours": ("In,Service / 9:00,00:02:00 / 9:03,00:01:00 / 9:06,00:03:00", {}, (1, 3, 2)),
    "few rows to a date": (
        "Date,In,Min / 2/3/26,9:00,2 / 2/3/26,9:04,2 / 3/3/26,9:01,2 / 3/3/26,9:05,2 / 4/3/26,9:02,2",
        {},
        (3, 4, 2),
    ),
    "sessions where the time goes back": (f"In,Min / {TWO_DAYS}", {"session": True}, (2, 4, 2)),
    "the same, newest first": (" / ".join(["In,Min", *lines(TWO_DAYS)[::-1]]), {"session": True}, (2, 4, 2)),
    "weeks and days": (
        "Week,Day,In,Min / 1,Mon,9:00,2 / ,,9:04,2 / ,Tue,9:00,2 / ,,9:04,2 / 2,Mon,9:01,2 / ,,9:05,2",
        {},
        (3, 4, 2),
    ),
    "a morning and an afternoon": (
        "Day,In,Min / Mon,9:00,2 / Mon,9:04,2 / Mon,14:00,2 / Mon,14:04,2",
        {},
        (2, 4, 2),
    ),
    "one customer an hour": (f"In,Min / {HOURLY}", {}, (3, 60, 2)),
    "a summary": (
        "No,In,Min / 1,0,4 / 2,8,1 / 3,14,4 / Total time,22,9 / Max,14,4",
        {"clock_unit": "min"},
        (1, 7, 3),
    ),
    "a customer called Max": ("Who,In,Min / Ann,9:00,4 / Max,9:08,1 / Bo,9:14,4", {}, (1, 7, 3)),
    "a wait and a price": (
        "In,Time in queue (min),Price,Service time / 9:00,0,7,2 / 9:03,0,9,1 / 9:06,1,4,3",
        {"service_unit": "min"},
        (1, 3, 2),
    ),
    "random digits": ("In,Random digits for service,Service (min) / 9:00,84,2 / 9:03,10,2", {}, (1, 3, 2)),
    "a start after noon": ("In,Min / 1:05:10,2 / 1:08:00,2", {"start": "13:00"}, (1, 4, 2)),
}


@pytest.mark.parametrize("case", SMALL)
def test_small_logs(csv_file, read, case):
    text, options, expected = SMALL[case]
    log = read(csv_file(lines(text)), **options)
    assert (log.sessions, 1 / log.lam, 1 / log.mu) == pytest.approx(expected)


@pytest.mark.parametrize("dummy", ["1900-01-01", "2026-12-01"])
def test_a_date_that_pandas_filled_in_gives_way_to_a_column_of_dates(truth, csv_file, read, dummy):
    real = truth(EVENINGS)
    file = csv_file(
        [["Date", *HEAD], *real.times(lambda t: f"{dummy} {t:%X}", lambda one: [one.arrived.date()])]
    )
    real.check(read(file, **NAMED))
    real.check(read(file, **NAMED, session="Date"))


def test_columns_that_only_look_like_sessions_are_left_alone(truth, csv_file, read):
    real, rng = truth(), random.Random(1)
    head = ["Session type", "Same day appointment", "Booked on", "Fee", "Day"]

    def before(one):
        side_table = ["Mon", "Tue", "Wed"][place] if (place := real.customers.index(one)) < 3 else ""
        booked = f"2026-02-1{rng.randrange(5)}"
        return rng.choice("AB"), rng.choice("YN"), booked, rng.choice([45000, 50000]), side_table

    real.check(read(csv_file([[*head, *HEAD], *real.times(before=before)]), **NAMED))
