"""Days under headings, side by side or on sheets; gaps; events; and counts."""

import itertools
import random

import pytest

import qteach as qt

HEAD = ["In", "Begin", "Out"]
TWO_DAYS = ["2026-03-02 09:00", "2026-03-03 09:10"]


@pytest.mark.parametrize(
    "headings",
    [("Mon", "Tue"), ("Tag 1", "Tag 2"), ("2026-03-02", "2026-03-03"), ("Date:,2/3/26", "Date:,3/3/26")],
)
@pytest.mark.parametrize("header", ["once", "under each heading", "over each heading"])
def test_days_under_sub_headings(truth, csv_file, read, headings, header):
    real = truth(TWO_DAYS)
    rows = real.times()
    first, second = {
        "once": ([HEAD, headings[0]], [headings[1]]),
        "under each heading": ([headings[0], HEAD], ["", headings[1], HEAD]),
        "over each heading": ([HEAD, headings[0]], [HEAD, headings[1]]),
    }[header]
    real.check(log := read(csv_file([*first, *rows[:60], *second, *rows[60:]])))
    assert log.skipped == {}


def test_a_repeated_header_may_have_its_columns_in_another_order(truth, csv_file, read):
    real = truth(TWO_DAYS, servers=2)
    rows = real.times()
    real.check(read(csv_file([HEAD, *rows[:60], HEAD[::-1], *(row[::-1] for row in rows[60:])])))


def test_a_remark_or_the_top_of_a_page_begins_no_session(truth, csv_file, read):
    real = truth()
    rows = real.times()
    waited, idle = (
        next(n for n in range(20, 60) if (rows[n][0] < rows[n][1]) == had) for had in (True, False)
    )
    real.check(read(csv_file([HEAD, *rows[:idle], "it began to rain", *rows[idle:]])))
    real.check(read(csv_file([HEAD, *rows[:waited], HEAD, *rows[waited:]])))
    file = csv_file([HEAD, *rows[:idle], HEAD, *rows[idle:]])
    with pytest.raises(ValueError, match="follows a second header, but the times run on. Give session=True"):
        read(file)
    real.check(read(file, session=False))


def test_headings_that_may_be_servers_or_days_are_settled_by_the_data_or_asked_about(truth, csv_file, read):
    real = truth(servers=2)
    rows = real.times(before=lambda one: [one.server])
    by_server = [[name, *(row[1:] for row in rows if row[0] == n)] for n, name in [(1, "Anna"), (2, "Ben")]]
    real.check(read(csv_file([HEAD, *by_server[0], *by_server[1]])))
    real = truth(TWO_DAYS)
    file = csv_file([HEAD, "Anna", *real.times()[:60], "Ben", *real.times()[60:]])
    with pytest.raises(ValueError, match="row 64: .* is under a new heading, and the same times come again"):
        read(file)
    real.check(read(file, session=True))


def test_days_side_by_side_are_all_read_or_asked_about(truth, csv_file, read):
    real = truth(TWO_DAYS)
    rows = real.times()
    wide = [[n, *left, *right] for n, (left, right) in enumerate(zip(rows[:60], rows[60:], strict=True), 1)]
    real.check(read(csv_file([["No", *HEAD, *HEAD], *wide])))
    names = [f"{name} {day}" for day in "AB" for name in HEAD]
    with pytest.raises(ValueError, match="Give arrived='In A', .*; or arrived='In B'"):
        read(csv_file([["No", *names], *wide]))


def test_a_day_that_lacks_a_column_does_not_borrow_its_neighbours(truth, csv_file, read):
    rows = truth(TWO_DAYS).times()
    wide = [[*left, *right[:2]] for left, right in zip(rows[:60], rows[60:], strict=True)]
    with pytest.raises(ValueError, match="row 2 from column 4 has nothing under 'Out'"):
        read(csv_file([[*HEAD, *HEAD[:2]], *wide]))


def test_no_sheet_is_lost_for_a_stray_cell_or_another_order_of_columns(truth, workbook, read):
    real = truth([*TWO_DAYS, "2026-03-04 09:00"])
    mon, tue, wed = (real.times()[first : first + 60] for first in (0, 60, 120))
    tue[7] = [*tue[7], None, "fire drill"]
    file = workbook(
        A=[[*HEAD, None, "by Kim"], *mon], B=[HEAD, *tue], C=[HEAD[::-1], *(row[::-1] for row in wed)]
    )
    real.check(read(file, sheet=True))
    file = workbook(A=[HEAD, *mon], B=[["In", "From", "To"], *tue])
    with pytest.raises(ValueError, match="2 sheets hold times"):
        read(file)
    with pytest.raises(ValueError, match="'B' has nothing under 'Begin'"):
        read(file, sheet=True, arrived="In", started="Begin", ended="Out")


@pytest.mark.parametrize(
    ("rows", "gaps"),
    [
        ("Interarrival (min),Service (min) / ,4 / 8,1 / 6,4 / 1,3", [8, 6, 1]),
        ("Interarrival (min),Service (min) / 0,4 / 8,1 / 6,4 / 1,3", [8, 6, 1]),
        ("Interarrival (min),Service (min) / 2,4 / 8,1 / 6,4 / 1,3", [2, 8, 6, 1]),
        ("Service (min),Time to next arrival (min) / 4,8 / 1,6 / 4,1 / 3,-", [8, 6, 1]),
        ("No,Gap (s),Service (min) / 4,60,3 / 2,480,1 / 1,-,4 / 3,360,4", [8, 6, 1]),
        (
            "No,IAT,Service / 1,-,0:04:00 / 2,0:08:00,0:01:00 / 3,0:06:00,0:04:00 / 4,0:01:00,0:03:00",
            [8, 6, 1],
        ),
        ("No,Gap (min),Service (min) / 1,-,4 / 2,8,1 / 3,6,4 / 4,1,3 / Total,15,12", [8, 6, 1]),
    ],
)
def test_gaps_as_textbooks_give_them(csv_file, read, rows, gaps):
    log = read(csv_file(rows.split(" / ")))
    assert log.gaps.tolist() == gaps and log.services.tolist() == [4, 1, 4, 3]
    assert qt.simulate(log.model()).Wq.mean == pytest.approx(3 / 4)


def test_gaps_are_never_taken_for_times_and_none_may_be_missing(csv_file, read):
    rng = random.Random(1)
    file = csv_file(
        ["Arrival (min),Service (min)", *((rng.randint(1, 8), rng.randint(1, 6)) for _ in range(20))]
    )
    with pytest.raises(ValueError, match=r"seems to hold the gaps.* Give gap='Arrival \(min\)'"):
        read(file)
    assert len(read(file, gap="Arrival (min)").gaps) == 20
    file = csv_file(["Gap (min),Service (min)", ",4", "8,1", ",4", "1,3"])
    with pytest.raises(ValueError, match="row 4: '' is no gap, so the later arrivals are not known"):
        read(file)
    assert read(file, session=True).sessions == 2


@pytest.mark.parametrize(
    "events", [("arrive", "start", "leave"), ("tuli", "alkoi", "lähti"), ("1", "2", "3")]
)
@pytest.mark.parametrize("ids", ["each their own", "from 1 each day"])
def test_a_row_for_each_event(truth, csv_file, read, events, ids):
    real = truth(TWO_DAYS, servers=2)
    rows = sorted(
        [moment, number if ids == "each their own" else number % 60, event]
        for number, one in enumerate(real.customers)
        for moment, event in zip((one.arrived, one.started, one.ended), events, strict=True)
    )
    rows.sort(key=lambda row: (row[0], events.index(row[2])))
    file = csv_file([["Timestamp", "Case", "Activity"], *rows])
    real.check(read(file))
    real.check(read(file, **dict(zip(["arrived", "started", "ended"], events, strict=True))))


def test_events_of_ids_that_cannot_be_told_apart_are_refused(truth, csv_file, read):
    rows = [
        [number % 60, event, getattr(one, event)]
        for number, one in enumerate(truth(TWO_DAYS).customers)
        for event in ("arrived", "started", "ended")
    ]
    with pytest.raises(ValueError, match="Give each customer an id of their own"):
        read(csv_file([["ID", "Event", "Time"], *random.Random(1).sample(rows, len(rows))]))


COUNTS = {
    "ranges": "Slot,Customers / 11:30-12:00,6 / 12:00-12:30,15 / 12:30-13:00,0 / 13:00-13:30,9",
    "a 12-hour clock": "Slot,Calls / 11:30 - 12:00,6 / 12:00 - 12:30,15 / 12:30 - 1:00,0 / 1:00 - 1:30,9",
    "AM and PM": "N,When / 6,11:30 am to 12 pm / 15,12 to 12:30 pm / -,12:30 to 1 pm / 9,1 to 1:30 pm",
    "last minutes": "Zeit;Anzahl / 9.00–9.29;6 / 9.30–9.59;15 / 10.00–10.29;0 / 10.30–10.59;9 / Summe;30",
    "beginnings": "Time,Arrivals / 23:00,6 / 23:30,15 / 0:00,0 / 0:30,9",
    "from and to": "From,To,Count / 9:00,9:30,6 / 9:30,10:00,15 / 10:00,10:30,0 / 10:30,11:00,9",
    "minutes": "Minute,Arrivals / 0-30,6 / 30-60,15 / 60-90,0 / 90-120,9",
    "shuffled": "Slot,Customers / 12:30-13:00,0 / 11:30-12:00,6 / 13:00-13:30,9 / 12:00-12:30,15",
    "a column a day": "Slot,Mon,Tue / 9:00-9:30,4,8 / 9:30-10:00,20,10 / 10:00-10:30,0,0 / 10:30-11:00,9,",
    "days one under the other": "Day,Time,Calls / Mon,9:00,4 / Mon,9:30,15 / Mon,10:00,0 "
    "/ Mon,10:30,9 / Tue,9:00,8",
}


@pytest.mark.parametrize("form", COUNTS)
def test_counts_by_period_give_a_schedule(csv_file, read, form):
    log = read(csv_file(COUNTS[form].split(" / ")))
    assert log.schedule().values == pytest.approx({0: 0.2, 30: 0.5, 60: 0, 90: 0.3, 120: 0})


def test_counts_have_a_rate_and_say_why_they_have_no_replay(csv_file, read):
    log = read(csv_file(COUNTS["ranges"].split(" / ")), time_unit="h")
    assert (len(log), log.sessions, log.lam) == (30, 1, 15) and "30 arrivals" in repr(log)
    assert log.schedule(1) == qt.Schedule({0: 21, 1: 9, 2: 0})
    for ask in (log.model, lambda: qt.Lab(log), log.fit):
        with pytest.raises(ValueError, match="only counts of arrivals by period"):
            ask()
    hours = read(csv_file(["Hour,Calls", *((hour, 60 * (hour % 3)) for hour in range(24))]))
    assert hours.schedule() == qt.Schedule(
        dict(zip(range(0, 1440, 60), itertools.cycle([0, 1, 2]))), period=1440
    )


def test_even_times_beside_bare_numbers_may_be_counts_or_customers(csv_file, read):
    file = csv_file(["Klokka,Tall", "9:00,4", "9:15,11", "9:30,7", "9:45,2"])
    with pytest.raises(ValueError, match="period='Klokka', count='Tall'") as asked:
        read(file)
    assert "arrived='Klokka', service='Tall'" in str(asked.value)
    assert len(read(file, count="Tall")) == 24
