import pickle

import numpy as np
import pytest
from scipy import stats

import epicore as ec
from benchmarks import calibration
from benchmarks.scenarios import SCENARIOS

X = stats.gamma(3).rvs(15, random_state=4)


@pytest.mark.parametrize(
    ("n", "k"), {2: 18.2207, 4: 4.9127, 8: 3.2699, 12: 2.8707, 20: 2.5696, 30: 2.4166, 40: 2.3362}.items()
)
def test_two_sided_factors(n, k):
    assert ec.tolerance_factor(n, coverage=0.95, confidence=0.9) == pytest.approx(k, abs=1e-4)


@pytest.mark.parametrize(
    ("n", "coverage", "confidence", "k"),
    [
        (6, 0.9, 0.99, 4.4111),
        (20, 0.99, 0.9, 3.051543),
        (5, 0.99, 0.95, 5.7411),
        (261, 0.99, 0.95, 2.537064),
        (262, 0.99, 0.95, 2.536631),
    ],
)
def test_one_sided_factors(n, coverage, confidence, k):
    assert ec.tolerance_factor(n, coverage=coverage, confidence=confidence, side="lower") == pytest.approx(k, rel=1e-5)


def test_distribution_free_intervals():
    asked = {"coverage": 0.95, "confidence": 0.95}
    assert (ec.trials_needed(**asked, side="upper"), ec.trials_needed(**asked)) == (59, 93)
    assert ec.tolerance_interval(np.arange(93), **asked, method="distribution-free") == (0, 92)
    assert ec.tolerance_interval(np.arange(93), **asked, method="distribution-free", side="upper") == (-np.inf, 91)
    with pytest.raises(ec.InputError, match="needs 299 trials"):
        ec.tolerance_interval(
            [41, 44, 45, 47, 52], coverage=0.99, confidence=0.95, side="lower", method="distribution-free"
        )


def test_the_lognormal_interval_is_the_normal_one_of_the_logs():
    asked = {"coverage": 0.9, "confidence": 0.9}
    assert np.log(ec.tolerance_interval(X, **asked, method="lognormal")) == pytest.approx(
        ec.tolerance_interval(np.log(X), **asked)
    )


def test_bands_are_seeded_nested_and_picklable():
    band, x = ec.uncertainty(X, seed=3), np.array([[1.0, 2.0], [3.0, 6.0]])
    assert np.array_equal(pickle.loads(pickle.dumps(band)).cdf(x), ec.uncertainty(X, seed=3).cdf(x))
    assert not np.array_equal(band.cdf(x), ec.uncertainty(X, seed=4).cdf(x))
    for method, at in (("pdf", x), ("cdf", x), ("sf", x), ("ppf", x / 7)):
        (low, high), (lower, higher) = (getattr(band, method)(at, confidence) for confidence in (0.6, 0.95))
        own = getattr(band.estimate, method)(at)
        assert ((lower < low) & (low <= own) & (own <= high) & (high < higher)).all()


def test_a_large_sample_gives_the_classical_interval_for_the_mean():
    x = stats.norm.rvs(size=2000, random_state=0)
    assert np.ptp(ec.uncertainty(x, draws=1000).mean()) == pytest.approx(2 * 1.645 / np.sqrt(2000), rel=0.15)


def test_bands_honour_the_statements():
    band = ec.uncertainty(X, [ec.Support(lower=0), ec.Unimodal(), ec.Mean(upper=2.8), ec.Quantile(0.9, 5, 5)])
    assert band.mean(0.98)[1] <= 2.8 + 1e-4
    assert band.cdf(5) == pytest.approx((0.9, 0.9), abs=1e-4)
    assert band.cdf(0) == band.pdf(-1) == (0, 0)


def test_bands_honour_symmetry():
    assert ec.uncertainty(X, [ec.Symmetric(3)]).cdf(3) == pytest.approx((0.5, 0.5), abs=1e-4)


def test_censoring_widens_the_band_where_nothing_was_seen():
    stopped = ec.Observations(np.minimum(X, 2.5), np.where(X > 2.5, np.inf, X))
    assert np.ptp(ec.uncertainty(stopped).ppf(0.8)) > 1.5 * np.ptp(ec.uncertainty(X).ppf(0.8))


@pytest.mark.parametrize("method", ["progressive", "joint"])
def test_ordered_bands_are_in_order(method):
    first, second = ec.uncertainty_ordered([X + 1, X], means="increasing", method=method, draws=60)
    assert np.less_equal(first.mean(), np.add(second.mean(), 1e-3)).all()


def test_pooled_bands_span_the_experts_disagreement():
    bands = [ec.uncertainty(X, [ec.Quantile(0.5, median, median)], draws=40) for median in (2.2, 3.4)]
    assert ec.pool_uncertainty(bands).ppf(0.5) == pytest.approx((2.2, 3.4), abs=1e-3)


def test_a_confidence_that_the_draws_cannot_resolve_is_refused():
    with pytest.raises(ec.InputError, match="2000 draws"):
        ec.uncertainty(X).cdf(2, 0.999)


def test_a_slice_of_the_calibration():
    cells = calibration.bands(next(each for each in SCENARIOS if each.name == "lognormal"), 5, 80)
    assert cells.coverage.min() >= 0.85
    assert cells["met, below"].max() <= 0.25
