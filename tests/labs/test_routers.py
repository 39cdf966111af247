"""RouterLab and ClassifierLab."""

import pytest

import qteach as qt


def finish(shown, name):
    while shown.panel(name)["progress"] is not None:
        shown.lab._live.worker.work(0.5)
        shown.lab._refresh()


def test_a_weight_slider_names_its_destination_and_its_share(screen):
    shown = screen(qt.RouterLab(policy="weighted", weights=[3, 1]))
    assert [shown.control("weight_A")[field] for field in ("group", "note")] == ["queue A", "→ 75.0 %"]
    shown.type(branches=3)
    assert [shown.control(f"weight_{b}")["note"] for b in "AC"] == ["→ 60.0 %", "→ 20.0 %"]
    shown.type(policy="round-robin")
    assert not shown.control("weight_A")["enabled"]


def test_weights_are_taken_as_a_list_text_or_dict():
    lab = qt.RouterLab(weights="1, 3, 2", mu=2, K=[1, None, 5])
    assert (lab.weights, lab.branches, lab.mu_C, lab.K_B, lab.K_C) == ([1, 3, 2], 3, 2, None, 5)
    lab.weights = {"queue B": 0}
    assert lab.weights == [1, 0, 2]
    for options, cause in [({"weights": [1]}, "too few"), ({"weights": [1] * 6}, "too many")]:
        with pytest.raises(ValueError, match=cause):
            qt.RouterLab(**options)
    with pytest.raises(ValueError, match="mu has 3 values for 2 branches"):
        qt.RouterLab(weights=[1, 1], mu=[1, 2, 3])


def test_all_weights_zero_is_a_message_and_the_last_good_weights_stay(screen):
    shown = screen(qt.RouterLab(weights=[3, 1]))
    shown.type(weight_A=0)
    shown.type(weight_B=0)
    assert "all weights are zero" in shown.control("weight_B")["error"] and shown.lab.weights == [0, 1]
    with pytest.warns(UserWarning, match="all weights are zero"):
        shown.lab.weights = [0, 0]
    assert "all weights are zero" in shown.warning


def test_policy_and_weights_change_without_restarting(screen):
    shown = screen(qt.RouterLab(weights=[1, 1], mu=5))
    lab = shown.lab
    lab.advance(10)
    shown.type(policy="wrr", weight_A=4)
    lab.advance(20)
    assert lab.sim.now == 30 and lab.this_run["router"].shares["queue A"] == pytest.approx(0.8, abs=0.05)
    assert shown.series("shares", "queue A")["y"][-1] == lab.this_run["router"].shares["queue A"]
    assert shown.series("shares", "targets")["y"] == [0.5, 0.8, 0.8]
    assert [shown.series("lengths", q)["y"][-1] for q in ("queue A", "queue B")] == [
        lab.sim[q].length for q in ("queue A", "queue B")
    ]


def test_the_rates_chart_adds_up_to_what_arrives(screen):
    shown = screen(qt.RouterLab(lam=6, K=2, views=["rates"], speed=100))
    shown.lab.advance(1400)
    for name in ("passed", "dropped"):
        rates = shown.series("rates", name)["y"]
        assert sum(rates) / len(rates) == pytest.approx(
            shown.lab.theory["router"].figures[f"{name}_rate"], rel=0.08
        )


def test_the_least_delay_is_marked_or_with_finite_buffers_the_least_loss(screen):
    shown = screen(qt.RouterLab(lam=2, mu=[3, 1]))
    least = shown.panel("delay")["marks"][-1]
    assert (least["x"], least["y"]) == pytest.approx((3**0.5 / 2, 3**0.5 / 2), abs=2e-4)
    assert len(shown.panel("loss")["marks"]) == 1
    shown.type(K_A=3, K_B=3)

    def loss(share):
        return sum(p * qt.theory.mm1k(2 * p, mu, 3).blocking for p, mu in [(share, 3), (1 - share, 1)])

    best = min((i / 1000 for i in range(1001)), key=loss)
    assert shown.panel("loss")["marks"][-1]["x"] == pytest.approx(best, abs=2e-3)
    assert len(shown.panel("delay")["marks"]) == 1


def test_along_the_curve_the_other_branches_keep_their_ratios(screen):
    shown = screen(qt.RouterLab(weights=[1, 5, 3], mu=[2, 3, 4], lam=2, selected="B"))
    line = shown.series("delay", "theory")
    for share, W in zip(line["x"], line["y"], strict=True):
        split = [((1 - share) / 4, 2), (share, 3), (3 * (1 - share) / 4, 4)]
        assert pytest.approx(sum(p / (mu - 2 * p) for p, mu in split)) == W


@pytest.mark.parametrize("policy", ["round-robin", "wrr", "shortest-queue", "two-choices"])
def test_a_policy_that_does_not_follow_the_curve_is_not_put_on_it(screen, policy):
    chart = screen(qt.RouterLab(policy=policy)).panel("delay")
    assert "now" not in [mark["label"] for mark in chart["marks"]] and policy in chart["note"]


def test_a_batch_shows_progress_fills_its_table_and_is_cleared_by_a_change(screen):
    shown = screen(qt.RouterLab(K=4, views=["batch"]))
    shown.press("batch")
    assert 0 <= shown.panel("batch")["progress"] < 1
    finish(shown, "batch")
    for figure in ("Passed", "Dropped", "Share to queue A", "Share to queue B"):
        found, theory = (cell.removesuffix(" %") for cell in shown.row("batch", figure))
        mean, half = map(float, found.split(" ± "))
        assert mean == pytest.approx(float(theory), abs=2 * half + 0.006 * mean)
    shown.type(lam=1)
    assert shown.row("batch", "Passed")[0] == "–"


def test_the_comparison_feeds_every_policy_the_same_arrivals(screen, monkeypatch):
    monkeypatch.setattr("qteach.live.views.tables.batches.LENGTHS", (3000,))
    shown = screen(qt.RouterLab(lam=1.2, mu=1, weights=[1, 1], views=["policies"]))
    shown.press("compare")
    finish(shown, "policies")
    results = shown.lab._live.rows["policies"].views[0].results
    rates = [result["arrivals"].throughput.mean for result in results.values()]
    assert len(rates) == 8 and rates == pytest.approx([rates[0]] * 8, rel=1e-9)
    ranked = ["one shared queue", "shortest-queue", "round-robin", "random"]
    assert sorted(ranked, key=lambda name: results[name].W.mean) == ranked


@pytest.mark.parametrize(("reverse", "expected"), [(False, "011122011122"), (True, "221110221110")])
def test_each_step_classifies_one_packet_and_spends_one_token(screen, reverse, expected):
    shown, held = screen(qt.ClassifierLab("1 3 2", reverse_order=reverse)), []
    for _ in expected:
        shown.press("step")
        held.append(sum(bucket["tokens"] for bucket in shown.panel("tokens")["buckets"]))
    assert "".join(map(str, shown.panel("tokens")["choices"])) == expected
    assert held == [5, 4, 3, 2, 1, 0] * 2


def test_the_packet_charts_agree_with_the_router_s_records(screen):
    shown = screen(qt.ClassifierLab(size=125, window_packets=4))
    for _ in range(10):
        shown.lab.advance(0.15)
    sim = qt.Simulation(shown.lab.model, seed=1, record=True)
    sim.run(until=shown.lab.sim.now)
    router = sim["classifier"]
    assert (
        shown.parts["scene 0 motion"]["captions"]["1"]
        == f"classified {router.passed} pk ({125 * router.passed} B)"
    )
    assert sum(one["y"][-1] for one in shown.panel("packets")["series"]) == router.passed
    assert sum(shown.series("packet-lengths", "this run")["y"]) == router.passed
    drawn = shown.series("data-rate", "in each window")["y"]
    assert list(dict.fromkeys(drawn)) == pytest.approx(list(dict.fromkeys(router.data_rate(packets=4))))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("1 2.5", "fractional"), ("1 -2", "negative"), ("0 0", "zero"), ("", "too few"), ("1 x", "'x'")],
)
def test_bad_classifier_weights_say_which_rule_they_break(screen, text, cause):
    shown = screen(qt.ClassifierLab())
    shown.type(weights=text)
    assert cause in shown.control("weights")["error"] and shown.lab.weights == "1 3 2"
