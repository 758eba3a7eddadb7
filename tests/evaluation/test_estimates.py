"""Intervals and paired tests, on simulated scores whose truth is known."""

import numpy as np
import pyarrow as pa
import pytest

from mimicap.pipeline.evaluation.estimates import Runs
from mimicap.pipeline.evaluation.scoring import SCORES

CLIPS, ITEMS, TRIALS = 200, 5, 400


def table(values):
    """`values[clip, item]` as the `cider` column."""
    ids = np.repeat([f"clip{clip:03}" for clip in range(len(values))], values.shape[1])
    schema = SCORES.schema
    columns = {field.name: pa.nulls(values.size, field.type) for field in schema}
    return pa.table(columns | {"clip_id": ids, "cider": values.ravel()}, schema)


def simulate(random):
    """Skewed, with mean 40. Most of the variance is between clips, as it is in real scores."""
    return random.gamma(2, 20, (CLIPS, 1)) + random.normal(0, 5, (CLIPS, ITEMS))


def test_intervals_cover_a_known_mean_about_95_times_in_100():
    random = np.random.default_rng(0)
    estimates = [Runs([table(simulate(random))]).estimates()["cider"] for _ in range(TRIALS)]
    covered = np.mean([estimate.low <= 40 <= estimate.high for estimate in estimates])
    print(f"covered: {covered:.1%}")
    assert 0.925 <= covered <= 0.975


@pytest.mark.long
def test_equal_methods_are_told_apart_about_5_times_in_100():
    random = np.random.default_rng(0)
    pairs = ((Runs([table(simulate(random))]), Runs([table(simulate(random))])) for _ in range(TRIALS))
    alarms = np.mean([one.minus(other)["cider"].p < 0.05 for one, other in pairs])
    print(f"false alarms: {alarms:.1%}")
    assert 0.025 <= alarms <= 0.075


def test_pairing_finds_a_gain_that_overlapping_intervals_hide():
    random = np.random.default_rng(0)
    values = simulate(random)
    worse, better = Runs([table(values)]), Runs([table(values + random.normal(1, 1, values.shape))])
    assert better.estimates()["cider"].low < worse.estimates()["cider"].value
    gain = better.minus(worse)["cider"]
    assert 0.8 < gain.low < gain.difference < gain.high < 1.2
    assert gain.p < 0.001
    assert worse.minus(worse)["cider"] == (0, 0, 0, 1, CLIPS)


def test_a_paired_test_takes_only_shared_clips():
    values = simulate(np.random.default_rng(0))
    gain = Runs([table(values + 2)]).minus(Runs([table(values[:50])]))["cider"]
    assert gain[:3] == pytest.approx((2, 2, 2))
    assert gain.clips == 50


def test_seeds_give_a_mean_and_a_spread():
    values = simulate(np.random.default_rng(0))
    one = Runs([table(values)]).estimates()["cider"]
    three = Runs([table(values + shift) for shift in (-2, 0, 2)]).estimates()["cider"]
    assert one.spread is None
    assert three == pytest.approx((values.mean(), one.low, one.high, 2))


def test_one_clip_has_no_interval():
    assert Runs([table(np.array([[1.0, 3.0]]))]).estimates() == {"cider": (2, None, None, None)}
