import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import epicore as ec
from benchmarks import accuracy, stress
from benchmarks.convex import ConvexProblem
from benchmarks.scenarios import SCENARIOS
from epistudio import HOME

P = np.linspace(0.01, 0.99, 15)
X = stats.gamma(3).rvs(15, random_state=4)
samples = st.builds(
    lambda n, seed: np.random.default_rng(seed).gamma(4, size=n), st.integers(2, 80), st.integers(0, 10**6)
)


def hat():
    table = pd.read_csv(HOME / "sample_data/hat_synthetic.csv")
    return [group.to_numpy() for _, group in table.groupby("exposure").throughput_change]


def test_table_4_1_with_its_own_bounds():
    free = [ec.fit(x, [ec.LogConcave()]).mean() for x in hat()]
    assert free == pytest.approx([0.035687, 0.091998, -0.027371, -0.070614], abs=1e-4)
    fits = [
        ec.fit(x, [ec.LogConcave(), ec.Mean(upper=bound)])
        for x, bound in zip(hat(), [0.036, 0.035, 0.035, -0.027], strict=True)
    ]
    assert [each.mean() for each in fits] == pytest.approx([0.035687, 0.035, -0.027371, -0.070614], abs=1e-4)
    assert [each.report[1].binds for each in fits] == [False, True, False, False]


def test_progressive_and_joint_order():
    def means(**options):
        return [each.mean() for each in ec.fit_ordered(hat(), [ec.LogConcave()], means="decreasing", **options)]

    assert means() == pytest.approx([0.035687, 0.035687, -0.027371, -0.070614], abs=1e-4)
    assert np.diff(means(gap=0.05)).max() <= -0.05 + 1e-6
    joint = means(method="joint")
    assert joint[0] == pytest.approx(joint[1], abs=1e-6)
    assert 0.04 < joint[0] < 0.09
    assert joint[2:] == pytest.approx([-0.027371, -0.070614], abs=1e-4)


def test_joint_order_meets_midway_between_mirror_images():
    first, second = ec.fit_ordered([X - 2.5, 2.5 - X], means="increasing", method="joint")
    assert [first.mean(), second.mean()] == pytest.approx([0, 0], abs=0.01)


@given(samples)
def test_the_free_mean_is_the_sample_mean(x):
    assert ec.fit(x).mean() == pytest.approx(x.mean(), abs=1e-4 * x.std())


@given(samples, st.sampled_from([(1e6, 1), (0, 1e-6), (-3, 1e9)]))
def test_units_and_offsets_change_nothing(x, change):
    def fitted(shift, scale):
        soft = [ec.Support(lower=shift), ec.Unimodal(), ec.Mean(upper=shift + scale * 0.9 * x.mean())]
        return (ec.fit(shift + scale * x, soft).ppf(P) - shift) / scale

    assert fitted(*change) == pytest.approx(fitted(0, 1), abs=2e-3 * x.std())


@given(samples)
def test_a_statement_that_does_not_bind_changes_nothing(x):
    loose = ec.fit(x, [ec.Mean(upper=x.mean() + 9), ec.Quantile(0.5, lower=-50)])
    assert np.array_equal(loose.pdf(x), ec.fit(x).pdf(x))
    assert not any(outcome.binds for outcome in loose.report)


@given(st.integers(0, 10**6))
def test_random_true_statements_are_met(index):
    assert stress.outcome(1, index) == "solved"


def test_a_slice_of_the_stress_run():
    assert {stress.outcome(0, index) for index in range(150)} == {"solved"}


def test_the_independent_check_can_fail():
    broken = [ec.Mean(upper=1), ec.Support(lower=2), ec.Decreasing((1, 2)), ec.NearReference(stats.norm(9), 0.1)]
    assert stress.misses(ec.fit(X), broken) == broken


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "soft",
    [
        [ec.LogConcave()],
        [ec.Support(lower=0), ec.Decreasing()],
        [ec.LogConcave(), ec.NearReference(stats.norm(4, 2), 0.02)],
    ],
    ids=["log-concave", "decreasing", "near a reference"],
)
def test_cvxpy_finds_the_same_optimum(soft, seed):
    problem = ConvexProblem(stats.gamma(3).rvs(15, random_state=seed), soft)
    (ours, our_value), (theirs, their_value) = problem.with_epicore(), problem.with_cvxpy()
    assert our_value == pytest.approx(their_value, rel=1e-4, abs=1e-6)  # each integrates the reference its own way
    assert ours.cdf(X) == pytest.approx(theirs.cdf(X), abs=1e-3)


@pytest.mark.parametrize("soft", [[], [ec.LogConcave()], [ec.Mean(upper=X.mean() - 0.5 * X.std())]], ids=str)
def test_doubling_the_mesh_moves_no_quantile_by_two_percent(soft):
    usual = ec.fit(X, soft)
    low, high, segments = *usual.knots[[0, -1]], len(usual.knots) - 1
    for mesh in (ec.Mesh(segments=2 * segments), ec.Mesh(2 * low - X.mean(), 2 * high - X.mean())):
        assert ec.fit(X, soft, mesh=mesh).ppf(P) == pytest.approx(usual.ppf(P), abs=0.02 * np.ptp(usual.ppf(P)))


def test_the_plain_estimator_fits_the_data_more_closely():
    plain = ec.fit(X, smoothing=0, mesh=ec.Mesh(-1, 9, 8))
    assert plain.knots == pytest.approx(np.linspace(-1, 9, 9))
    assert plain.mean() == pytest.approx(X.mean(), abs=1e-3)
    assert plain.logpdf(X).sum() > ec.fit(X).logpdf(X).sum()


def test_beats_scipys_kde_on_the_scenarios():
    peers = pd.read_csv(HOME / "benchmarks/peer_scores.csv", index_col=["scenario", "n"]).scipy_kde
    assert stats.gmean([accuracy.error(scenario, 15) / peers[scenario.name, 15] for scenario in SCENARIOS]) < 0.35


@pytest.mark.parametrize(
    "scenario", [each for each in SCENARIOS if each.name != "two_peaks"], ids=lambda each: each.name
)
def test_judgement_alone_recovers_the_truth(scenario):
    p = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
    x = scenario.truth.ppf(p)
    estimate = ec.fit([], accuracy.known(scenario) + [ec.Quantile(*stated) for stated in zip(p, x, x, strict=True)])
    assert estimate.cdf(x) == pytest.approx(p, abs=1e-4)
    assert scenario.hellinger2(estimate.pdf) < 0.01


def test_too_little_judgement_says_what_is_missing():
    with pytest.raises(ec.InputError, match="how widely"):
        ec.fit([], [ec.Mean(3, 3)])


def test_censored_fans_stay_inside_the_kaplan_meier_band():
    hours, failed = pd.read_csv(HOME / "sample_data/generator_fans.csv").to_numpy().T
    estimate = ec.fit(ec.Observations(hours, np.where(failed, hours, np.inf)), [ec.Support(lower=0)])
    band = stats.ecdf(stats.CensoredData.right_censored(hours, failed == 0)).cdf.confidence_interval(0.95)
    times = hours[failed == 1]
    assert (band.low.evaluate(times) <= estimate.cdf(times)).all()
    assert (estimate.cdf(times) <= band.high.evaluate(times)).all()


def test_a_large_binned_sample_recovers_the_truth():
    low = np.floor(stats.norm(10, 2).rvs(100_000, random_state=0))
    assert ec.fit(ec.Observations(low, low + 1)).ppf(P) == pytest.approx(stats.norm(10, 2).ppf(P), abs=0.06)


def test_a_reference_is_cut_to_the_support_and_says_so():
    outcome = ec.fit(X, [ec.Support(lower=0), ec.NearReference(stats.norm(1, 1), 0.05)]).report[1]
    assert outcome.achieved == pytest.approx(0.05, abs=1e-5)
    assert "16%" in outcome.note


def test_a_statement_that_fights_the_data_is_honoured_and_measured():
    assert ec.fit(X, [ec.Mean(upper=X.mean() - 0.1)]).agreement > 0.5
    strained = ec.fit(X, [ec.Mean(lower=X.mean() + 2 * X.std())])
    assert strained.mean() == pytest.approx(X.mean() + 2 * X.std(), rel=1e-5)
    assert strained.agreement < 0.01


def test_the_plain_estimator_meets_heights_crowded_into_one_segment():
    truth, places = stats.lognorm(1), [0.2, 0.35, 0.5, 0.7, 0.9]
    heights = [ec.DensityAt(x, truth.pdf(x), truth.pdf(x)) for x in places]
    estimate = ec.fit([*places, 2, 4, 25], [ec.Support(lower=0), ec.Unimodal(), *heights], smoothing=0)
    assert estimate.pdf(places) == pytest.approx(truth.pdf(places), rel=1e-4)


def test_the_spread_grows_steadily_as_a_mean_is_dragged_away_from_a_huge_sample():
    data = ec.Observations.of(np.random.default_rng(1).gamma(3, size=10**6))
    spreads = np.array([ec.fit(data, [ec.Mean(upper=bound)]).std() for bound in (2, 1.8, 1.6, 1.4)])
    assert spreads[1:] == pytest.approx(spreads[:-1], rel=0.15)
