"""A rate, set by its mean time."""

import pytest

import qteach as qt


@pytest.mark.parametrize(("mean", "rate"), [(0.5, 2), ("15 min", 4), ("1/3", 3), (None, 0), ("∞", 0)])
def test_a_mean_gap_gives_its_rate(mean, rate):
    lab = qt.MM1Lab(time_unit="h", mean_times=True, charts="svg")
    lab.set(lam={"mean": mean})
    assert lab.lam == pytest.approx(rate)
    (spec,) = (spec for spec in lab._live.draw_controls() if spec["name"] == "lam")
    assert spec["label"] == "Mean gap (h)" and spec["value"] == (pytest.approx(1 / rate) if rate else None)


@pytest.mark.parametrize("mean", [0, -1, "∞", "soon", "3 kg"])
def test_a_bad_mean_is_refused_as_a_mean(mean):
    lab = qt.MM1Lab(charts="svg")
    with pytest.raises(ValueError, match="The mean service"):
        lab.set(mu={"mean": mean})
    assert lab.mu == 10


def test_the_switch_changes_no_run_and_shows_only_beside_a_rate():
    lab = qt.MM1Lab(charts="svg")
    lab.advance(10)
    W = lab.this_run.W
    lab.mean_times = True
    assert lab.this_run.W == W and "mean_times" in lab._live.shown_controls()
    assert "mean_times" not in qt.BufferLab(controls=["K"], charts="svg")._live.shown_controls()
