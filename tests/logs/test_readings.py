"""Which column is which is weighed against the data, and so is the number of servers."""

import datetime as dt
import pickle
import random

import pytest

import qteach as qt

HEAD = ["In", "Begin", "Out"]


def clock(moment):
    return f"{moment:%H:%M:%S}"


@pytest.mark.parametrize("name", ["Served", "Service time", "Bedient um", "Klokka"])
@pytest.mark.parametrize("moment", ["started", "ended"])
@pytest.mark.parametrize("servers", [1, 3])
def test_the_data_tell_an_end_from_a_start(truth, csv_file, read, name, moment, servers):
    real = truth(servers=servers)
    rows = real.rows(lambda one: [one.seconds, clock(getattr(one, moment)), clock(one.arrived)])
    real.check(log := read(csv_file([["Secs", name, "Came"], *rows])))
    assert f"{moment}={name!r}" in log.notes[0]


def test_where_a_name_and_the_data_disagree_it_asks(truth, csv_file, read):
    real = truth()
    rows = real.rows(lambda one: [clock(one.arrived), clock(one.ended), one.seconds])
    file = csv_file([["In", "Start", "Service (s)"], *rows])
    with pytest.raises(
        ValueError, match="'Start' does not hold the ends.* ended='Start'.* or .*started='Start'"
    ) as asked:
        read(file)
    assert str(pickle.loads(pickle.dumps(asked.value))) == str(asked.value)
    real.check(read(file, ended="Start"))


def test_a_length_that_was_rounded_up_past_its_stay_is_no_fault(truth, csv_file, read):
    real = truth()
    rows = real.rows(lambda one: [clock(one.arrived), clock(one.ended), round(one.seconds / 60, 1)])
    log = read(csv_file([["In", "Out", "Service (min)"], *rows]))
    assert log.skipped == {} and log.servers == 1 and log.Wq == pytest.approx(real.figures()[0], abs=0.02)


@pytest.mark.parametrize("name", ["Ticket", "Kunden-Nr.", "Vuoro", ""])
def test_an_id_with_holes_is_no_time(truth, csv_file, read, name):
    real, rng = truth(), random.Random(1)
    ids = iter(sorted(rng.sample(range(9000), 60)))
    first = real.customers[0].arrived
    rows = real.rows(lambda one: [next(ids), (one.arrived - first).seconds, one.seconds])
    real.check(read(csv_file([[name, "t (s)", "Took (s)"], *rows])))
    with pytest.raises(ValueError, match="arrived"):
        read(csv_file([[name, "Took (s)"], *(row[::2] for row in rows)]), service_unit="s")


def test_a_count_is_no_service(truth, csv_file, read):
    rng = random.Random(1)
    rows = truth().rows(lambda one: [clock(one.arrived), rng.randint(1, 40)])
    with pytest.raises(ValueError, match="Neither the names nor the times .* service='Basket'"):
        read(csv_file([["In", "Basket"], *rows]))


@pytest.mark.parametrize("servers", [1, 3])
@pytest.mark.parametrize(
    "columns",
    [
        {"Start": "started", "End": "ended", "Seconds": "seconds"},
        {"Time": "started", "Took (s)": "seconds"},
        {"Timestamp": "ended", "Took (s)": "seconds"},
        {"Arrived": "started", "Service (s)": "seconds"},
    ],
    ids=list,
)
def test_a_log_with_no_arrivals_is_refused_whatever_its_names(truth, csv_file, read, servers, columns):
    rows = truth(servers=servers, count=90).rows(lambda one: [getattr(one, own) for own in columns.values()])
    file = csv_file([list(columns), *rows])
    for options in ({}, {"arrived": next(iter(columns)), "service": list(columns)[-1]}):
        with pytest.raises(ValueError, match="The log has no arrivals"):
            read(file, **options)


def test_so_is_one_whose_server_pauses_between_customers(truth, csv_file, read):
    rng = random.Random(1)
    rows = truth().rows(lambda one: [one.started, one.seconds - rng.randint(8, 14)])
    with pytest.raises(ValueError, match="The log has no arrivals"):
        read(csv_file([["Time", "Took (s)"], *rows]))


@pytest.mark.parametrize("own", [["Timestamp"], ["Marca temporal"], ["Start time", "Completion time"]])
@pytest.mark.parametrize("when", ["after each", "at home"])
@pytest.mark.parametrize("asked", ["How long was the service? (seconds)", "Seconds at the till"])
def test_a_forms_own_times_are_not_the_service(truth, csv_file, read, own, when, asked):
    real, rng = truth(), random.Random(1)
    rows, sent = [], dt.datetime(2026, 3, 2, 19)
    for number, one in enumerate(real.customers, 1):
        opened = (sent if when == "at home" else one.ended) + dt.timedelta(seconds=rng.randint(1, 5))
        sent = opened + dt.timedelta(seconds=rng.randint(10, 30))
        times = [f"{moment:%m/%d/%y %H:%M:%S}" for moment in (opened, sent)][-len(own) :]
        rows.append([number, *times, "anonymous", clock(one.arrived), one.seconds])
    log = read(csv_file([["ID", *own, "Email", "When did they arrive?", asked], *rows]))
    real.check(log)
    assert log.waits is None


def test_a_plainly_named_start_is_used_though_nobody_began_on_the_dot(truth, csv_file, read):
    real, late = truth(), dt.timedelta(seconds=12)
    rows = real.rows(lambda one: [clock(one.arrived), clock(one.started + late), max(one.seconds - 12, 1)])
    assert read(csv_file([["In", "Start", "Took (s)"], *rows])).Wq == pytest.approx(real.figures()[0] + 0.2)


def test_a_column_of_waits_gives_the_observed_waits(truth, csv_file, read):
    real = truth(servers=2)
    rows = real.rows(
        lambda one: [clock(one.arrived), (one.started - one.arrived).seconds, one.seconds, clock(one.ended)]
    )
    for kept in (slice(3), slice(None, None)):
        real.check(
            log := read(csv_file([row[kept] for row in [["In", "Wait (s)", "Took (s)", "Out"], *rows]]))
        )
        assert log.waits is not None
    real.check(read(csv_file([["In", "Wait (s)", "Out"], *([*row[:2], row[3]] for row in rows)])))


def test_two_columns_that_could_each_be_the_arrivals_are_asked_about(truth, csv_file, read):
    rows = truth().rows(lambda one: [one.arrived - dt.timedelta(seconds=one.seconds % 17), one.arrived, 30])
    with pytest.raises(ValueError, match="more than one way. Give arrived='Door', .* or arrived='Rope'"):
        read(csv_file([["Door", "Rope", "Service (s)"], *rows]))


@pytest.mark.parametrize("cells", [["1,5", "2", "3,5", "4", "6,5"], ["1,5", "2,35", "3", "4,1", "7,25"]])
def test_small_decimals_are_not_offered_as_hours_and_minutes(csv_file, read, cells):
    file = csv_file(["Ankunft;Dauer", *(f"{cell};1,5" for cell in cells)])
    with pytest.raises(ValueError, match="has no unit. Give clock_unit="):
        read(file)
    log = read(file, service_unit="min")
    assert log.gaps.sum() == pytest.approx(
        float(cells[-1].replace(",", ".")) - float(cells[0].replace(",", "."))
    )


@pytest.mark.parametrize("first", [0, 20, 58])
def test_customers_called_max_and_min_are_no_summary(truth, csv_file, read, first):
    real = truth()
    names = {first: "Max", first + 1: "Min"}
    rows = [
        [names.get(place, "Ann"), clock(one.arrived), one.seconds] for place, one in enumerate(real.customers)
    ]
    head = ["Name", "In", "Took (s)"]
    real.check(read(csv_file([head, *rows])))
    extremes = [
        [name, *(pick(row[n] for row in rows) for n in (1, 2))] for name, pick in [("Max", max), ("Min", min)]
    ]
    real.check(log := read(csv_file([head, *rows, *extremes])))
    assert log.skipped == {62: "holds a summary", 63: "holds a summary"}


def with_slips(real, places, column, seconds):
    rows = real.times(lambda moment: moment)
    for place in places:
        rows[place][column] += dt.timedelta(seconds=seconds)
    return [HEAD, *rows]


def waiters(real):
    return [place for place, one in enumerate(real.customers) if (one.started - one.arrived).seconds > 5]


@pytest.mark.parametrize("servers", [1, 2, 4])
def test_a_slip_of_the_stopwatch_adds_no_server(truth, csv_file, read, servers):
    real = truth(servers=servers, count=40 * servers)
    place = waiters(real)[3]
    log = read(csv_file(with_slips(real, [place], 1, -1)))
    assert log.servers == servers and f"Row {place + 2} does not fit" in log.notes[-1]
    assert qt.Lab(log, charts="svg").servers == servers
    assert read(csv_file(with_slips(real, waiters(real)[::2], 1, -2))).servers == servers
    assert read(csv_file(with_slips(real, [place], 2, 600))).servers == servers  # A wrong digit.


def test_a_server_who_was_seldom_needed_or_had_a_line_of_their_own_counts(truth, csv_file, read):
    assert read(csv_file([HEAD, "9:00,9:00,9:05", "9:04,9:04,9:06", "9:10,9:10,9:12"])).servers == 2
    lines = [row for seed in range(3) for row in truth(seed=seed).times()]
    assert read(csv_file([HEAD, *sorted(lines)])).servers == 3


def test_the_servers_can_always_be_set(truth, csv_file, read):
    file = csv_file([HEAD, *truth(servers=2).times()])
    assert read(file, servers=3).servers == 3
    assert "do not fit one server" in read(file, servers=1).notes[-1]
    with pytest.raises(ValueError, match="servers is 0"):
        read(file, servers=0)


@pytest.mark.parametrize(
    "names", [["t1", "t2", "t3"], ["Time 1", "Time 2", "Out"], ["Q1 (h:mm)", "Q2", "Q3"]]
)
def test_names_may_have_numbers_in_them(truth, csv_file, read, names):
    real = truth()
    real.check(log := read(csv_file([names, *real.times()])))
    assert f"started={names[1]!r}" in log.notes[0] and log.skipped == {}
