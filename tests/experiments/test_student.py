"""The browser's quantile must be scipy's, or its intervals would differ from those of a served page."""

import sys

import pytest
from scipy import stats

from qteach.experiments.estimates.intervals import FALSE_ALARMS
from qteach.experiments.estimates.student import student, without_scipy


@pytest.mark.parametrize("probability", [0.975, 1 - FALSE_ALARMS])
def test_the_quantile_without_scipy_is_scipys(probability):
    for freedom in [*range(1, 200), 399, 891, 9999, 989_901]:
        expected = stats.t.ppf(probability, freedom)
        assert without_scipy(freedom, probability) == pytest.approx(expected, rel=1e-8), freedom


def test_it_is_used_where_there_is_no_scipy(monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy.special", None)
    assert student.__wrapped__(9) == pytest.approx(2.262157, abs=1e-6)
