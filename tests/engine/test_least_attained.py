"""The discipline "las" in a run, against theory and against round robin in tiny slices."""

import numpy as np
import pytest

import qteach as qt


def station(count=1, **server):
    model = qt.Model.single_queue(0.8, 1, count)
    model.set("queue", discipline="las")
    model.set("server", **server)
    return model


@pytest.mark.parametrize(
    ("service", "W"), [(qt.Gamma(1, 4), 4.422), (qt.Exponential(1), 5), (qt.Fixed(1), 15)]
)
def test_the_mean_time_is_that_of_theory(service, W, sized):
    found = qt.simulate(station(service=service), sized(5000, 12_000), 10, seed=1).W
    assert abs(found.mean - W) < 1.5 * (found.high - found.mean) < 0.3 * W


def in_slices(arrivals, lengths, servers, tick):
    """At each tick, the servers go to those present who have had least. It gives when each is done."""
    had, done, now = np.zeros(len(lengths)), np.full(len(lengths), np.inf), 0.0
    while np.isinf(done).any():
        present = np.flatnonzero((arrivals <= now) & np.isinf(done))
        served = present[np.argsort(had[present], kind="stable")[:servers]]
        had[served] += tick
        now += tick
        done[served[had[served] >= lengths[served] - tick / 2]] = now
    return done


@pytest.mark.parametrize("servers", [1, 2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_each_customer_leaves_when_slices_of_service_would_have_it(seed, servers):
    rng = np.random.default_rng(seed)
    gaps, lengths = rng.exponential(0.6 / servers, 12).round(2), rng.choice([0.25, 0.5, 0.5, 1.5, 2], 12)
    gaps += 0.013 * rng.random(12)  # Nobody comes just as another is done, where a tick decides much.
    model = station(servers, service=qt.Replay(lengths))
    model.set("arrivals", interarrival=qt.Replay(gaps))
    sim = qt.Simulation(model, record=True)
    sim.run()
    left = sim.records().groupby("entity").left.max().to_numpy()
    assert left == pytest.approx(in_slices(gaps.cumsum(), lengths, servers, 0.0005), abs=0.02)
    assert sim.totals()["server", "worked"] == pytest.approx(lengths.sum())
