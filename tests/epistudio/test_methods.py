"""Derivations from G, Sandia's methods and the two benchmark studies, against known answers."""

import numpy as np
import pytest
from scipy import stats

import epicore as ec
from benchmarks.stress import misses
from epistudio.analysis import analyse
from epistudio.entries import statements_of
from epistudio.examples import example
from epistudio.experiments import sandia, thesis
from epistudio.jobs import Run
from epistudio.methods import sparse
from epistudio.methods.empirical import empirical_cdf
from epistudio.methods.system import Runs, derivations, derive
from epistudio.study import System

BEAM = stats.lognorm(0.4, scale=2 * np.exp(2))
X = ec.Observations.of([41, 44, 45, 47, 52])


def true_value(statement, truth):
    match statement:
        case ec.Mean():
            return truth.mean()
        case ec.Moment(order):
            return truth.moment(order)
        case ec.Quantile(p):
            return truth.ppf(p)
        case ec.Probability(interval):
            return np.ptp(truth.cdf(interval))
    return truth.pdf(statement.x)


def assert_true_of(truth, entries):
    for statement in (each for entry in entries for each in statements_of(entry)):
        value = true_value(statement, truth)
        assert statement.bounds[0] - 1e-4 * abs(value) <= value <= statement.bounds[1] + 1e-4 * abs(value), statement


def test_every_derivation_is_true_of_the_beam_and_together_they_find_it():
    study = example("beam")
    found = derive(study, analyse(study).results[0].group)
    entries = tuple(entry for each in found for entry in each.entries)
    assert all(each.entries for each in found)
    assert_true_of(BEAM, entries)
    estimate = analyse(study.but(entries=study.entries + entries)).results[0].estimate
    assert not misses(estimate, list(estimate.statements))
    assert estimate.ppf([0.1, 0.5, 0.9]) == pytest.approx(BEAM.ppf([0.1, 0.5, 0.9]), rel=0.03)


def test_a_falling_system():
    at = np.array([[-1.0], [0.2], [1.5]])
    runs = Runs([stats.norm()], at, np.exp(-at[:, 0]), -np.exp(-at))
    found = derivations(runs, System(monotone=True, convex=True, non_negative=True, slope_error=5))
    assert_true_of(stats.lognorm(1), [entry for each in found for entry in each.entries])


def test_cutting_planes_with_several_inputs_and_negative_outputs():
    at = np.random.default_rng(0).normal(size=(12, 3))
    found = derivations(Runs([stats.norm()] * 3, at, (at**2).sum(axis=1) - 4, 2 * at), System(convex=True))
    assert [bool(each.entries) for each in found] == [False, False, True, True, True, False]
    assert_true_of(stats.chi2(3, -4), [entry for each in found for entry in each.entries])


@pytest.mark.parametrize(
    ("claim", "cause"),
    {"convex": "cannot be convex", "monotone": "always rising", "non_negative": "non-negative"}.items(),
)
def test_a_claim_that_the_runs_contradict_is_refused(claim, cause):
    at = np.array([[-1.0], [0.2], [1.5]])
    with pytest.raises(ec.InputError, match=cause):
        derivations(Runs([stats.norm()], at, -(at[:, 0] ** 2), -2 * at), System(**{claim: True}))


def test_turnbull_agrees_with_kaplan_meier_on_mirrored_data():
    data = analyse(example("fans")).results[0].group.recorded
    kaplan_meier = stats.ecdf(stats.CensoredData.right_censored(data.lower, np.isinf(data.upper))).sf
    mirrored = empirical_cdf(ec.Observations(-data.upper, -data.lower))
    assert (empirical_cdf(data).name, mirrored.name) == ("Kaplan-Meier", "Turnbull")
    at = np.array([1000.5, 3000.5])
    assert mirrored.below[np.searchsorted(mirrored.x, -at) - 1] == pytest.approx(kaplan_meier.evaluate(at), abs=5e-3)


def test_the_comparison_on_five_trials():
    found = sparse.compare(X, lambda: ec.uncertainty(X), sparse.Asked(0.99, 0.95, "lower"))
    assert found["Tolerance interval"].note == "k = 5.741"
    assert "needs 299 trials" in found["Distribution-free interval"]
    assert found["Normal fit"].low == pytest.approx(stats.norm(45.8, X.lower.std(ddof=1)).ppf(0.01))


def test_pradlwarter_schueller_leaves_the_stated_mass_outside():
    density = sparse.pradlwarter_schueller(X, sparse.Asked()).density
    assert density.cdf(41 - 11 / 8) + density.sf(52 + 11 / 8) == pytest.approx(1 - 0.1 ** (1 / 5))


def test_sankararaman_mahadevan_takes_intervals():
    low = np.floor(stats.beta(3, 3, scale=20).rvs(3000, random_state=0))
    found = sparse.sankararaman_mahadevan(ec.Observations(low, low + 1), sparse.Asked())
    assert found[:2] == pytest.approx(stats.beta(3, 3, scale=20).interval(0.95), abs=0.4)


def test_skewed_data_are_called_not_normal():
    assert sparse.normality(analyse(example("air")).results[0].group.recorded)[0]
    assert not sparse.normality(X)[0]


@pytest.mark.parametrize(
    ("truth", "n", "shares"),
    [
        ("normal", 2, (20.9, 89.4)),
        ("normal", 8, (25.7, 84.8)),
        ("right-triangular", 8, (34.7, 83.9)),
        ("uniform", 32, (80, 98.8)),
        ("exponential", 8, (18.6, 50.4)),
        ("lognormal", 32, (15.6, 26.4)),
    ],
)
def test_enclosing_shares_match_the_reference_values(truth, n, shares):
    samples = map(ec.Observations.of, sandia.TRUTHS[truth][0].rvs((3000, n), random_state=0))
    intervals = np.array([[sparse.METHODS[name](x, sandia.ASKED)[:2] for name in sandia.ENTRANTS[:2]] for x in samples])
    assert 100 * sandia.Scores(sandia.Cell(truth, n), [intervals]).shares[0] == pytest.approx(shares, abs=2.5)


def test_sums_are_convolved_correctly():
    assert sandia.true_interval("exponential", 3) == pytest.approx(stats.gamma(3).interval(0.95), abs=1e-3)
    summed = sandia.sum_interval([sparse.Normal(1, 3), sparse.Normal(2, 4)], [(-17, 19), (-22, 26)])
    assert summed == pytest.approx(stats.norm(3, 5).interval(0.95), abs=0.01)


@pytest.mark.parametrize("truth", sandia.TRUTHS)
def test_every_entrant_runs_from_two_values(truth):
    cell = sandia.Cell(truth, 2, 3)
    scores = sandia.Scores(cell, [sandia.intervals(cell, range(2))])
    assert (np.diff(scores.intervals) > 0).all()
    assert len(scores.table().rows) == len(scores.interval_chart().panels) == len(scores.histogram_chart().panels) == 6


def test_the_column_matches_its_reference_values():
    truth = thesis.column_truth()
    assert [truth.mean(), truth.std(), *truth.ppf([0.05, 0.5, 0.95])] == pytest.approx(
        [-2.271, 0.894, -3.845, -2.205, -0.921], abs=0.006
    )


@pytest.mark.parametrize("name", thesis.CASES)
def test_each_ladder_ends_closer_to_the_truth_and_opens_as_a_study(name):
    case = thesis.CASES[name]
    first, *_, last = (thesis.errors(thesis.Row(name, step, case.n), range(12))[:, 0] for step in case.ladder)
    assert last.mean() < first.mean()
    assert case.mse(analyse(case.study(list(case.ladder)[-1], case.n, 0)).results[0].estimate) == pytest.approx(
        last[0], rel=1e-6
    )


def test_replications_do_not_depend_on_the_workers():
    runs = [Run(thesis.errors, thesis.Row("square", "none", 5).tasks(50), workers) for workers in (1, 2)]
    assert all(run.finished(wait=None) for run in runs)
    assert np.array_equal(*(np.concatenate(run.results) for run in runs))


def test_a_run_can_be_cancelled():
    run = Run(thesis.errors, thesis.Row("square", "none", 5).tasks(5000), 2)
    run.cancelled = True
    assert run.finished(wait=None)
    assert len(run.results) < run.total / 4
