"""Densities that could have given the data: a weighted-likelihood bootstrap, moved to meet the statements.

The constants here were set by measuring coverage at n = 5 to 50; `benchmarks.calibration` checks them.
"""

from __future__ import annotations

from copy import copy
from dataclasses import replace

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import gammaincinv

from . import spaces
from .baseline import Baseline
from .batch import Batch
from .conditions import Concave, Condition, Monotone, OnePeak
from .density import SplineDensity
from .errors import InputError
from .fitting import Fitter
from .layout import Layout
from .likelihood import Likelihood
from .mesh import GradedBasis, Mesh
from .observations import Array
from .statements import Statement

AT_ONCE = 100  # draws solved in one batch, which bounds the memory
PRIOR_SPREAD = 1.8  # the prior's centre is drawn this much more widely than the prior itself


class Drawer:
    """Draws about one fit, on a mesh that reaches further the fewer the data."""

    def __init__(self, fitter: Fitter) -> None:
        if not len(fitter.observations):
            raise InputError("Bands need data: judgement alone says nothing of how sure it is.")
        fitted = fitter.baseline
        layout = Layout.of(fitted.sample, stretch=min(6 / fitted.sample.size, 1.5))
        basis = GradedBasis(layout.foci, layout.span, layout.spacing, None)
        self._fitter = copy(fitter)
        self._fitter.baseline = replace(
            fitted, layout=layout, basis=basis, coefficients=fitted.basis.transfer(fitted.coefficients, basis)
        )

    def draw(self, count: int, rng: np.random.Generator) -> list[SplineDensity | None]:
        """A draw is None where the solver found no way to make it meet the statements."""
        if not 20 <= count <= 20_000:
            raise InputError(f"Bands take 20 to 20,000 draws, not {count}.")
        baseline = self._fitter.baseline
        batches = (_refits(baseline, min(AT_ONCE, count - done), rng) for done in range(0, count, AT_ONCE))
        return [self._honouring(each) for batch in batches for each in _with_unseen(baseline, batch, rng).T]

    def move(self, draw: SplineDensity, further: Statement) -> SplineDensity | None:
        return self._fitter.move(draw.basis.transfer(draw.coefficients, self._fitter.baseline.basis), further)

    def _honouring(self, coefficients: Array) -> SplineDensity | None:
        fitter = self._fitter
        if fitter.meets(draw := fitter.density(coefficients)):
            return draw
        if fitter.domain.mirror is None:
            draw = fitter.density(_in_shape(fitter.baseline, fitter.all_conditions, coefficients))
        return draw if fitter.meets(draw) else fitter.move(draw.coefficients)


def _refits(baseline: Baseline, count: int, rng: np.random.Generator) -> Array:
    """Fits to the data under random weights, about random prior centres. One column of coefficients each."""
    sample, basis, space = baseline.sample, baseline.basis, spaces.about(baseline, [], Mesh(), 0)
    used = np.flatnonzero(space.columns[:, : spaces.CHEAP_COLUMNS + int(0.4 * len(basis.knots))].any(axis=0))
    spline, ridge = np.column_stack([space.origin, space.columns[:, used]]), space.ridge[used]
    likelihood = Likelihood.on(sample, basis, space.edges, 2)
    at_nodes = basis.values(spline, likelihood.nodes)

    # The plain Bayesian bootstrap is too sure of a few values, so the weights vary more than its do.
    sizes, variance = np.concatenate([-likelihood.mix[1:], likelihood.counts]), 1 + (6 / sample.size) ** 1.5
    weights = rng.gamma(sizes / variance, variance, (count, len(sizes))) + 1e-12
    weights *= sample.size / weights.sum(axis=1, keepdims=True)
    intervals, points = np.split(weights, [len(likelihood.mix) - 1], axis=1)
    mix = np.column_stack([np.full(count, sample.size), -intervals])
    linear = points @ basis.values(spline[:, 1:], likelihood.points)
    linear += PRIOR_SPREAD * np.sqrt(ridge) * rng.standard_normal((count, len(ridge)))
    batch = Batch(likelihood.weights, at_nodes[:, 1:], np.ones(len(ridge)), mix, linear, ridge, at_nodes[:, 0])
    return spline[:, :1] + spline[:, 1:] @ batch.minimise(np.zeros_like(linear), lambda value, gain: gain < 0.01).w.T


def _with_unseen(baseline: Baseline, refits: Array, rng: np.random.Generator) -> Array:
    """Add what no reweighting can show: that the values lie closer together than usual, or have missed a tail."""
    sample, basis, count = baseline.sample, baseline.basis, refits.shape[1]
    widths, freedom = basis.widths[:, None], 0.15 * sample.size**2 / (1 + 2 / sample.size)
    on_axis = (refits - np.log(widths)) * rng.gamma(freedom, 1 / freedom, count)
    mass = np.exp(np.maximum(on_axis.min(axis=0) - on_axis, -600))
    mass /= mass.sum(axis=0)
    for sign, extreme in ((-1, sample.marks.min()), (1, sample.marks.max())):
        # Beyond each extreme, the unlucky draws gain a heavy tail and the lucky ones lose most of their own.
        beyond, luck = sign * (basis.axis - np.interp(extreme, basis.sites, basis.axis)), rng.random(count)
        tail = np.exp(-np.maximum(beyond * min(sample.size / 8, 1), -beyond / 0.15))
        mass *= np.exp(-np.outer(np.maximum(beyond, 0), np.maximum(5 - 15 * luck, 0)))
        mass += np.outer(tail / tail.sum(), gammaincinv(0.25, luck) * (1.4 + 10 / sample.size) / sample.size)
    draws = _closed(baseline, -np.log(mass / widths))
    return draws if sample.domain.mirror is None else (draws + draws[::-1]) / 2


def _in_shape(baseline: Baseline, conditions: list[Condition], coefficients: Array) -> Array:
    """Level out wrong rises and falls. The result is checked like any other, and spares most draws a solve."""
    basis, heights = baseline.basis, np.exp(np.maximum(coefficients.min() - coefficients, -600))
    runs: list[tuple[slice, bool]] = []
    for condition in conditions:
        if isinstance(condition, Concave):
            return _closed(baseline, spaces.convex(basis, coefficients))
        if isinstance(condition, Monotone):
            start, end = np.searchsorted(
                basis.knots, baseline.sample.frame.z(np.array([condition.start, condition.end]))
            )
            runs.append((slice(max(start - 1, 0), end + 2), condition.sign > 0))
        elif isinstance(condition, OnePeak):
            rises = np.concatenate([[True], heights[1:] > heights[:-1], [False]])
            peak = int(np.argmax(heights * basis.widths * (rises[:-1] & ~rises[1:])))
            runs += [(slice(peak + 1), True), (slice(peak, None), False)]
    for run, rising in runs:
        heights[run] = isotonic_regression(heights[run], weights=basis.widths[run], increasing=rising).x
    return _closed(baseline, -np.log(heights))


def _closed(baseline: Baseline, coefficients: Array) -> Array:
    """Make each open tail fall beyond the mesh, on about the scale of the mesh's own reach."""
    basis, domain, slopes = baseline.basis, baseline.sample.domain, baseline.basis.slopes(coefficients)
    if basis.knots[0] > domain.lower:
        slopes[0] = np.minimum(slopes[0], 2 / basis.knots[0])
    if basis.knots[-1] < domain.upper:
        slopes[-1] = np.maximum(slopes[-1], 2 / basis.knots[-1])
    return basis.from_slopes(slopes)
