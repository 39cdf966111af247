import math

import numpy as np
import pytest

import qteach as qt

BLIND = ["round-robin", "random", "weighted", "smooth-wrr"]
STUCK = qt.Fixed(1e9)


def fork(policy="round-robin", places=(None, None), size=1, gap=1, **options):
    """One arrival each `gap`, and branches "0", "1", ... whose servers never finish."""
    model = qt.Model()
    model.generator("arrivals", interarrival=qt.Fixed(gap), size=size)
    model.router("split", policy, **options)
    model.sink("spare")
    model.connect("arrivals", "split")
    for i, limit in enumerate(places):
        model.queue(str(i), limit)
        model.server(f"server {i}", service=STUCK)
        model.connect("split", str(i), f"server {i}")
    return model


def start(model, until=0):
    sim = qt.Simulation(model, seed=1, record=True)
    sim.run(until)
    return sim


def choices(sim, count):
    """Where the next `count` arrivals end up, with x for a drop."""
    first = sim.generated
    sim.run(sim.now + count)
    table = sim.records()
    rows = table[table.component.str.isdigit()]
    went = dict(zip(rows.entity, rows.component, strict=True))
    return "".join(went.get(first + 1 + i, "x") for i in range(count))


def binomial(share, count):
    return pytest.approx(share, abs=5 * math.sqrt(share * (1 - share) / count))


def test_the_default_policy_takes_exact_turns():
    model = qt.Model()
    model.router("split")
    assert model["split"].policy == "round-robin"
    assert choices(start(fork(places=[None] * 3, weights=[5, 1, 1])), 7) == "0120120"


def test_random_gives_each_branch_an_equal_chance():
    picks = choices(start(fork("random", [None] * 3, weights=[5, 1, 1])), 3000)
    assert [picks.count(branch) / 3000 for branch in "012"] == [binomial(1 / 3, 3000)] * 3
    assert np.mean([a == b for a, b in zip(picks[::2], picks[1::2], strict=True)]) == binomial(1 / 3, 1500)


def test_weighted_follows_the_weights_and_zero_receives_nothing():
    shares = start(fork("weighted", [None] * 4, weights=[0, 3, 1, 0]), 3000)["split"].shares
    assert shares == {"0": 0, "1": binomial(0.75, 3000), "2": binomial(0.25, 3000), "3": 0}


def test_weights_are_relative():
    assert len({choices(start(fork("weighted", weights=w)), 200) for w in ([3, 1], [75, 25])}) == 1


def test_a_router_takes_no_time_and_holds_nothing():
    sim = start(fork(), 10)
    rows = sim.records().query("component == 'split'")
    assert (len(rows), sim["split"].inside) == (10, 0)
    assert rows.arrived.equals(rows.left)


def test_with_no_branch_entities_are_completed():
    sim = start(fork(places=[]), 5)
    assert (sim.completed, sim["split"].passed, sim["split"].shares) == (5, 5, {})


@pytest.mark.parametrize("policy", BLIND)
def test_a_blind_policy_drops_and_tries_no_other_branch(policy):
    free = choices(start(fork(policy)), 40)
    sim = start(fork(policy, [0, None]))
    assert choices(sim, 40) == free.replace("0", "x").replace("x", "0", 1)
    assert (sim["split"].dropped, sim["arrivals"].dropped) == (free.count("0") - 1, 0)
    assert sim["split"].shares["0"] == 1 / sim["split"].passed
    assert set(sim.records().query("outcome == 'dropped'").component) == {"split"}


def test_through_a_further_router_a_drop_counts_once_and_only_accepted_entities_pass():
    model = fork(places=[None])
    model.router("inner")
    model.queue("tiny", 0)
    model.server("stuck", service=STUCK)
    model.connect("split", "inner", "tiny", "stuck")
    sim = start(model, 10)
    assert (sim.dropped, sim["inner"].dropped, sim["split"].dropped, sim["split"].passed) == (4, 4, 0, 6)
    assert sim["split"].shares == {"0": 5 / 6, "inner": 1 / 6}
    assert sim["split"].over_time(10).dropped_rate.tolist() == [0]


def test_policy_and_weights_change_during_a_run():
    sim = start(fork("weighted"), 10)
    sim.set("split", weights={"0": 0})
    assert choices(sim, 20) == "1" * 20
    sim.set("split", policy="round-robin")
    assert choices(sim, 4) in ("0101", "1010")


def test_all_zero_weights_are_refused_and_the_last_good_ones_stay():
    sim = start(fork("weighted", weights=[0, 1]))
    with pytest.raises(ValueError, match="all weights are zero"):
        sim.set("split", weights={"1": 0})
    assert choices(sim, 5) == "11111"


def test_a_branch_connected_in_mid_run_has_weight_one():
    sim = start(fork("wrr", weights="2 1"), 3)
    sim.connect("split", "spare")
    sim.run(until=11)
    assert sim["split"].shares == {"0": 6 / 11, "1": 3 / 11, "spare": 2 / 11}


@pytest.mark.parametrize(("weights", "cycle"), [("3 2", "00011"), ("1 2 3", "011222"), ("0 2 1", "112")])
def test_wrr_spends_each_branchs_tokens_in_turn(weights, cycle):
    model = fork("wrr", [None] * len(weights.split()), weights=weights)
    assert choices(start(model), 3 * len(cycle)) == 3 * cycle


def test_wrr_in_reverse_scans_from_the_last_branch():
    assert choices(start(fork("wrr", [None] * 3, weights="1 2 3", reverse_order=True)), 7) == "2221102"


def test_wrr_skips_a_full_branch():
    assert choices(start(fork("wrr", [1, None], weights="3 2")), 7) == "0011111"


def test_wrr_without_skipping_is_blind():
    assert choices(start(fork("wrr", [1, None], weights="3 2", skip_full=False)), 10) == "00x11xxx11"


def test_wrr_loses_leftover_tokens_at_a_refill():
    sim = start(fork("wrr", [0, None], weights="3 2"))
    assert choices(sim, 4) == "0111"
    sim.set("0", waiting_places=None)
    assert choices(sim, 5) == "00010"


def test_wrr_drops_and_keeps_its_tokens_when_every_branch_is_full():
    sim = start(fork("wrr", [0, 0], weights="3 2"))
    assert choices(sim, 4) == "01xx"
    assert (sim["split"].dropped, sim["split"].tokens) == (2, [2, 1])


def test_wrr_drops_when_only_a_branch_of_weight_zero_has_room():
    assert choices(start(fork("wrr", [0, None], weights="2 0")), 3) == "0xx"


def test_smooth_wrr_interleaves_the_same_shares():
    assert choices(start(fork("smooth-wrr", [None] * 4, weights="3 2 0 1")), 12) == "010310" * 2


def test_shortest_queue_counts_those_in_service_and_breaks_ties_at_random():
    picks = choices(start(fork("shortest-queue")), 2000)
    pairs = [picks[i : i + 2] for i in range(0, 2000, 2)]
    assert set(pairs) == {"01", "10"}
    assert pairs.count("01") / 1000 == binomial(0.5, 1000)


def test_two_choices_draws_with_replacement():
    model = fork("two-choices", [None])
    model.connect("split", "spare")  # Always the shorter, so the queue wins only when drawn twice.
    assert start(model, 3000)["split"].shares["0"] == binomial(0.25, 3000)


def test_a_student_can_write_a_policy():
    def overflow(branches, rng):
        return next(branch for branch in branches if not branch.full)

    assert choices(start(fork(overflow, [2, None])), 5) == "00011"


@pytest.mark.parametrize(
    ("policy", "message"),
    [(lambda branches, rng: 7, "returned 7"), (lambda branches: branches[0], "policy\\(branches, rng\\)")],
)
def test_a_faulty_policy_is_explained(policy, message):
    with pytest.raises(ValueError, match=f"Router 'split'.*{message}"):
        start(fork(policy), 1)


def test_shares_and_rates_over_time_count_what_was_accepted():
    table = start(fork(places=[2, None]), 12)["split"].over_time(4)
    assert table.to_dict("list") == {
        "passed_rate": [1, 0.75, 0.5],
        "dropped_rate": [0, 0.25, 0.5],
        "share of 0": [1 / 2, 1 / 3, 0],
        "share of 1": [1 / 2, 2 / 3, 1],
    }


def test_packet_lengths_are_in_bits():
    router = start(fork("wrr", size=qt.Replay([100, 100, 1500])), 3)["split"]
    assert router.lengths().to_dict() == {1: 800, 2: 800, 3: 12_000}
    assert (router.packets, router.total_length()) == (3, 13_600)
    assert router.length_histogram(bins=2)[0].tolist() == [2, 1]


def test_a_data_rate_window_closes_after_a_tenth_of_a_second():
    rates = start(fork("wrr", size=125, gap=0.04), 0.35)["split"].data_rate()
    assert rates.index.tolist() == pytest.approx([0.1, 0.2, 0.3])
    assert rates.tolist() == pytest.approx([20_000, 20_000, 30_000])


def test_a_data_rate_window_closes_after_a_hundred_packets():
    router = start(fork("wrr", size=125, gap=1e-4), 0.025)["split"]
    assert router.data_rate().index.tolist() == pytest.approx([0.01, 0.02])
    assert router.data_rate(packets=60).tolist() == pytest.approx([1e7] * 4)
    assert len(router.data_rate(interval=0.004, packets=1000)) == 6


def test_the_caption_follows_its_format():
    sim = start(fork("wrr", size=125), 12)
    assert sim["split"].caption == "classified 12 pk (1500 B)"
    sim.set("split", caption="%p in, %d lost, 100%%")
    assert sim["split"].caption == "12 in, 0 lost, 100%"


@pytest.mark.parametrize("whole", [[1, 1, 1], [1, 2, 3], [5, 1, 1], [7, 0, 3]])
@pytest.mark.parametrize("scale", [0.1, 1 / 3, 1e-7, 12.3456])
def test_smooth_wrr_takes_the_same_turns_whatever_the_scale_of_its_weights(whole, scale):
    exact, scaled = (
        choices(start(fork("smooth-wrr", [None] * 3, weights=[weight * by for weight in whole])), 600)
        for by in (1, scale)
    )
    assert scaled == exact == (exact[: sum(whole)] * 600)[:600]


@pytest.mark.parametrize("engine", ["auto", "events"])
def test_equal_smooth_weights_give_erlang_gaps(engine):
    model = fork("smooth-wrr", [None] * 3, weights=[0.1] * 3)
    model.set("arrivals", interarrival=qt.Exponential(0.9))
    for i in range(3):
        model.set(f"server {i}", service=qt.Exponential(1))
    assert qt.predict(model).Wq == pytest.approx(0.152, abs=5e-4)
    found = qt.simulate(model, 10_000, seed=1, engine=engine).Wq
    assert abs(found.mean - 0.152) < found.high - found.low < 0.03
