"""Densities that could have given the data: a weighted-likelihood bootstrap, moved to meet the statements.

Each draw refits the data under random weights, with a random prior centre and a random share of mass
beyond each extreme value. That last share is what keeps a small sample from looking sure of its tails.
"""

from __future__ import annotations

import os

import numpy as np
from scipy.optimize import isotonic_regression

from . import spaces
from .baseline import Baseline, with_falling_tails
from .batch import Batch
from .conditions import Monotone, OnePeak
from .density import SplineDensity
from .fitting import Fitter
from .likelihood import Likelihood
from .mesh import Mesh
from .observations import Array

UNSEEN, PRIOR_SPREAD, EXTRA, FLAT, ROUGH = eval(os.environ.get("P", "0.4, 1.0, 1.0, 0.5, 1.0"))


def bootstrap(baseline: Baseline, count: int, rng: np.random.Generator) -> Array:
    """The coefficients of `count` draws on the baseline's mesh, one a column."""
    sample, space = baseline.sample, spaces.about(baseline, [], Mesh(), 0)
    basis, kept = baseline.basis, spaces.CHEAP_COLUMNS + int(0.4 * len(baseline.basis.knots))
    used = np.flatnonzero(space.columns[:, :kept].any(axis=0))
    spline, ridge = np.column_stack([space.origin, space.columns[:, used]]), space.ridge[used]
    spline[:, 1:][:, used >= spaces.CHEAP_COLUMNS] *= ROUGH
    likelihood = Likelihood.on(sample, basis, space.edges, 2)
    at_nodes = basis.values(spline, likelihood.nodes)

    outside = np.array([likelihood.nodes < sample.marks.min(), likelihood.nodes > sample.marks.max()])
    unseen = outside * likelihood.weights[0] * np.exp(-FLAT * at_nodes[:, 0])
    unseen = unseen[unseen.sum(axis=1) > 0]
    features = np.concatenate(
        [basis.values(spline, likelihood.points), unseen @ at_nodes / unseen.sum(axis=1)[:, None]]
    )

    sizes = np.concatenate([-likelihood.mix[1:], likelihood.counts, np.full(len(unseen), UNSEEN)])
    spread = 1 + EXTRA / sample.size
    weights = rng.gamma(sizes / spread, spread, (count, len(sizes))) + 1e-12
    weights *= sizes.sum() / weights.sum(axis=1, keepdims=True)
    intervals, points = np.split(weights, [len(likelihood.mix) - 1], axis=1)
    mix = np.column_stack([weights.sum(axis=1), -intervals])
    linear = points @ features[:, 1:] + PRIOR_SPREAD * np.sqrt(ridge) * rng.standard_normal((count, len(ridge)))
    batch = Batch(likelihood.weights, at_nodes[:, 1:], np.ones(len(ridge)), mix, linear, ridge, at_nodes[:, 0])
    w = batch.minimise(np.zeros_like(linear), lambda value, gain: gain < 0.01).w
    draws = with_falling_tails(spline[:, :1] + spline[:, 1:] @ w.T, basis, sample)
    return draws if sample.domain.mirror is None else (draws + draws[::-1]) / 2


def honouring(fitter: Fitter, coefficients: Array) -> SplineDensity | None:
    """One draw, moved as little as it takes to meet the statements. None if the solver finds no way."""
    if fitter.meets(draw := fitter.density(coefficients)):
        return draw
    if fitter.meets(draw := fitter.density(_in_shape(fitter, coefficients))):
        return draw
    return fitter.move(draw.coefficients)


def _in_shape(fitter: Fitter, coefficients: Array) -> Array:
    """Level out wrong rises and falls, keeping their mass. This spares most draws a solve."""
    basis, heights = fitter.baseline.basis, np.exp(np.maximum(coefficients.min() - coefficients, -600))
    runs: list[tuple[slice, bool]] = []
    for condition in fitter.all_conditions:
        if isinstance(condition, Monotone):
            start, end = np.searchsorted(basis.knots, fitter.sample.frame.z(np.array([condition.start, condition.end])))
            runs.append((slice(max(start - 1, 0), end + 2), condition.sign > 0))
        elif isinstance(condition, OnePeak):
            rises = np.concatenate([[True], heights[1:] > heights[:-1], [False]])
            peak = int(np.argmax(heights * basis.widths * (rises[:-1] & ~rises[1:])))
            runs += [(slice(peak + 1), True), (slice(peak, None), False)]
    if not runs or fitter.domain.mirror is not None:
        return coefficients
    for run, rising in runs:
        heights[run] = isotonic_regression(heights[run], weights=basis.widths[run], increasing=rising).x
    return with_falling_tails(-np.log(heights), basis, fitter.sample)
