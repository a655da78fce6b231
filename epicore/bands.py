"""How sure an estimate is: intervals read from many densities that could have given the same data."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression

from .bundle import Bundle
from .density import SplineDensity
from .distribution import Distribution
from .draws import Drawer
from .errors import InputError, SolverError
from .fitting import Fitter, as_statements
from .observations import Array, Observations
from .ordered import Direction, Groups, Method, OrderedMean, fit_ordered, mean_range, statements_by_group
from .pooling import pool, shares
from .statements import Statement
from .tolerance import Side, check_share, check_tolerance

DRAWS = 200
Interval = tuple[Any, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Uncertainty:
    """Each method gives `(low, high)` with equal tails, point by point. An interval always holds `estimate`'s value."""

    estimate: Distribution
    _bundles: tuple[Bundle, ...]
    _weights: Array

    def pdf(self, x: ArrayLike, confidence: float = 0.9) -> Interval:
        return self._interval(Bundle.pdf, x, self.estimate.pdf(x), confidence)

    def cdf(self, x: ArrayLike, confidence: float = 0.9) -> Interval:
        return self._interval(Bundle.cdf, x, self.estimate.cdf(x), confidence)

    def sf(self, x: ArrayLike, confidence: float = 0.9) -> Interval:
        low, high = self.cdf(x, confidence)
        return np.minimum(1 - high, self.estimate.sf(x)), np.maximum(1 - low, self.estimate.sf(x))

    def ppf(self, p: ArrayLike, confidence: float = 0.9) -> Interval:
        return self._interval(Bundle.ppf, p, self.estimate.ppf(p), confidence)

    def mean(self, confidence: float = 0.9) -> Interval:
        return self._interval(lambda bundle, _: bundle.means[:, None], 0, self.estimate.mean(), confidence)

    def tolerance_interval(self, *, coverage: float, confidence: float, side: Side = "both") -> tuple[float, float]:
        """A range that holds `coverage` of the mass in a `confidence` share of the draws."""
        check_tolerance(coverage, confidence, side)
        self._check_resolves(1 - confidence)
        outside = (1 - coverage) / (2 if side == "both" else 1)
        ends = self._each(Bundle.ppf, np.array([outside, 1 - outside]))
        if side != "both":
            low, high = self._quantiles(ends, np.array([1 - confidence, confidence])).diagonal()
            return (float(low), np.inf) if side == "lower" else (-np.inf, float(high))
        # Move both ends out through their own bands, until enough draws have that much mass between them.
        levels = np.linspace(0.5, 0, 201)
        low, high = self._quantiles(ends[:, :1], levels)[:, 0], self._quantiles(ends[:, 1:], 1 - levels)[:, 0]
        holding = self._weights @ (self._each(Bundle.cdf, high) - self._each(Bundle.cdf, low) >= coverage - 1e-4)
        first = min(int((holding < confidence).sum()), len(levels) - 1)
        return float(low[first]), float(high[first])

    def _each(self, method: Callable[[Bundle, Array], Array], at: Array) -> Array:
        return np.concatenate([method(bundle, at) for bundle in self._bundles])

    def _quantiles(self, values: Array, levels: Array) -> Array:
        """One row for each level. The k-th of n equal draws stands at k/(n + 1), as a new draw would see it."""
        order = np.argsort(values, axis=0)
        weights, share = self._weights[order], self._weights @ self._weights
        ranks = (np.cumsum(weights, axis=0) - weights / 2 + share / 2) / (1 + share)
        columns = zip(ranks.T, np.take_along_axis(values, order, axis=0).T, strict=True)
        return np.array([np.interp(levels, rank, column) for rank, column in columns]).reshape(-1, len(levels)).T

    def _check_resolves(self, tail: float) -> None:
        if tail * (1 + 1 / (self._weights @ self._weights)) < 1 - 1e-9:
            raise InputError(
                f"A confidence this high needs at least {np.ceil(1 / tail):.0f} draws. Pass more as `draws`."
            )

    def _interval(
        self, method: Callable[[Bundle, Array], Array], at: ArrayLike, own: Any, confidence: float
    ) -> Interval:
        check_share(confidence, "confidence")
        self._check_resolves(tail := (1 - confidence) / 2)
        # Smoothing shifts all the draws alike. That matters most to a narrow interval, so those are widened.
        tail /= np.hypot(1, 7 * tail)
        values = self._each(method, np.asarray(at, dtype=float).ravel())
        low, high = self._quantiles(values, np.array([tail, 1 - tail])).reshape(2, *np.shape(at))
        return np.minimum(low, own), np.maximum(high, own)


def uncertainty(
    data: ArrayLike | Observations, soft: Iterable[Statement] = (), *, seed: int = 0, draws: int = DRAWS, **options: Any
) -> Uncertainty:
    """Bands for `fit(data, soft, **options)`, the same for the same seed. Every draw meets every statement."""
    fitter = Fitter(data, as_statements(soft), **options)
    return _gather(fitter.fit(), Drawer(fitter).draw(draws, np.random.default_rng(seed)))


def uncertainty_ordered(
    groups: Groups,
    soft: Iterable[Statement] = (),
    *,
    means: Direction,
    method: Method = "progressive",
    gap: float = 0.0,
    each: Sequence[Iterable[Statement]] | None = None,
    seed: int = 0,
    draws: int = DRAWS,
    **options: Any,
) -> list[Uncertainty]:
    """Bands for `fit_ordered`. In every draw, the groups' means are put in order by the same method."""
    samples, statements = statements_by_group(groups, soft, each)
    estimates = fit_ordered(samples, means=means, method=method, gap=gap, each=statements, **options)
    rng, sign = np.random.default_rng(seed), 1 if means == "increasing" else -1
    drawers = [Drawer(Fitter(sample, own, **options)) for sample, own in zip(samples, statements, strict=True)]
    drawn = [drawer.draw(draws, rng) for drawer in drawers]
    offsets = gap * np.arange(len(samples))[:, None]
    levels = (
        sign * np.array([_means(group, estimate) for group, estimate in zip(drawn, estimates, strict=True)]) - offsets
    )
    if method == "progressive":
        targets = np.maximum.accumulate(levels)
    else:  # to second order, the joint fit is the isotonic regression of the means, weighted by their precision
        precision = 1 / (levels.var(axis=1) + 1e-12 * levels.var())
        targets = np.array([isotonic_regression(column, weights=precision).x for column in levels.T]).T
    for drawer, estimate, group, now, wanted, offset in zip(
        drawers, estimates, drawn, levels, targets, offsets[:, 0], strict=True
    ):
        low, high = mean_range(
            [each for each in estimate.statements if not isinstance(each, OrderedMean)], estimate.support()
        )
        for index in np.flatnonzero(now != wanted):
            # A draw that the order pushes past the group's own bounds stops at them.
            mean = float(np.clip(sign * (wanted[index] + offset), low, high))
            if draw := group[index]:
                group[index] = drawer.move(draw, OrderedMean(mean, mean))
    return [_gather(estimate, group) for estimate, group in zip(estimates, drawn, strict=True)]


def pool_uncertainty(bands: Iterable[Uncertainty], weights: ArrayLike | None = None) -> Uncertainty:
    """Bands for `pool`: each expert's draws, mixed by the weights, so that disagreement widens them."""
    members = list(bands)
    counted = [(member, share) for member, share in zip(members, shares(weights, len(members)), strict=True) if share]
    return Uncertainty(
        pool([member.estimate for member in members], weights),
        tuple(bundle for member, _ in counted for bundle in member._bundles),
        np.concatenate([share * member._weights for member, share in counted]),
    )


def _bundles(draws: list[SplineDensity | None]) -> list[tuple[list[int], Bundle]]:
    by_mesh: dict[bytes, dict[int, SplineDensity]] = defaultdict(dict)
    for index, draw in enumerate(draws):
        if draw:
            by_mesh[draw.basis.knots.tobytes()][index] = draw
    return [(list(members), Bundle(list(members.values()))) for members in by_mesh.values()]


def _means(draws: list[SplineDensity | None], estimate: Distribution) -> Array:
    means = np.full(len(draws), estimate.mean())
    for indices, bundle in _bundles(draws):
        means[indices] = bundle.means
    return means


def _gather(estimate: Distribution, draws: list[SplineDensity | None]) -> Uncertainty:
    solved = sum(draw is not None for draw in draws)
    if solved < 0.8 * len(draws):
        raise SolverError("The bands did not converge: the statements leave too little room. Loosen the tightest.")
    return Uncertainty(estimate, tuple(bundle for _, bundle in _bundles(draws)), np.full(solved, 1 / solved))
