"""Turns conditions into a program over a spline's coefficients, and finds the best one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .conditions import Average, Concave, Condition, LogAverage, Monotone, OnePeak, Spread, breaks_of
from .likelihood import Likelihood, LogIntegrals
from .observations import Array
from .sample import Sample
from .spline import Basis
from .sqp import Program, Rows, Solution, solve


@dataclass(frozen=True)
class Space:
    """The splines to choose from: coefficients `origin + columns @ w`, at a penalty of `ridge @ w**2 / 2`.

    `guards` are the estimator's own limits on w, and `edges` the cells to integrate over. With an `anchor`,
    the data are taken to have come from that spline exactly, so that it is the optimum when nothing is stated.
    """

    basis: Basis
    origin: Array
    columns: Array
    ridge: Array
    guards: Rows
    edges: Array
    start: Array
    anchor: Array | None


class Answer(NamedTuple):
    """`cost` is the objective, and `strain` its share from the data; both are zero at the anchor."""

    coefficients: Array
    binding: list[bool]
    cost: float
    strain: float
    w: Array


class Unreachable(Exception):
    """No spline in the space was found to meet the conditions."""


class Problem:
    """`margin` makes each rise and fall strict, so that rounding cannot put ripples on a flat stretch."""

    def __init__(self, sample: Sample, space: Space, conditions: list[Condition], margin: float) -> None:
        self._sample, self._space, self._conditions, self._margin = sample, space, conditions, margin
        self._spline = np.concatenate([space.origin[:, None], space.columns], axis=1)
        self._owners: list[int] = []
        self._row_owners = [-1] * len(space.guards.lower)
        self.program = self._program()
        self.rows = space.guards
        for owner, condition in enumerate(conditions):
            if rows := self._shape_rows(condition):
                self.rows = self.rows.joined(rows)
                self._row_owners += [owner] * len(rows.lower)

    def solve(self, thorough: bool = True) -> Answer:
        """If not `thorough`, one peak is put at the highest of several, with no search for a better place."""
        space, peaks = self._space, [isinstance(each, OnePeak) for each in self._conditions]
        unconstrained = space.anchor is not None and all(peaks)
        best = (
            Solution(0 * space.start, 0, np.empty(0), np.empty(0))
            if unconstrained
            else solve(self.program, self.rows, space.start)
        )
        if best is None:
            raise Unreachable
        if any(peaks) and len(valleys := _valleys(space.origin + space.columns @ best.w)) > 1:
            best = self._one_peak(best.w, valleys, thorough)
            self._row_owners += [peaks.index(True)] * len(space.basis.knots)
        pulls = np.abs(np.concatenate([best.multipliers, best.row_multipliers])) > 1e-7
        binding = set(np.array(self._owners + self._row_owners)[pulls])
        return Answer(
            space.origin + space.columns @ best.w,
            [index in binding for index in range(len(peaks))],
            best.objective,
            best.objective - float(space.ridge @ best.w**2) / 2,
            best.w,
        )

    def _one_peak(self, w: Array, valleys: Array, thorough: bool) -> Solution:
        """Try each peak of the free solution as the only one, then slide the best while that helps."""
        changes, tried = self._spline[1:] - self._spline[:-1], {}

        def attempt(peak: int, start: Array) -> float:
            if peak not in tried:
                sign = np.where(np.arange(len(changes)) < peak, -1.0, 1.0)
                tried[peak] = solve(
                    self.program, self.rows.joined(_at_least(changes * sign[:, None], self._margin)), start
                )
            return np.inf if (found := tried[peak]) is None else found.objective

        if self._sample.domain.mirror is not None:
            valleys = np.array([len(changes) // 2])
        peak = min(valleys[: 3 if thorough else 1], key=lambda each: attempt(each, w))
        if tried[peak] is None:
            peak = min(range(0, len(changes) + 1, 2), key=lambda each: attempt(each, w))
        while best := tried[peak]:
            if not thorough:
                return best
            # Moving the peak can only help on a side where the row next to it is holding the fit back.
            held = np.abs(best.row_multipliers[-len(changes) :]) > 1e-9
            moves = [peak - 1] * int(peak > 0 and held[peak - 1]) + [peak + 1] * int(peak < len(held) and held[peak])
            peak = next((each for each in moves if attempt(each, best.w) < best.objective - 1e-9), -1)
            if peak < 0:
                return best
        raise Unreachable

    def _shape_rows(self, condition: Condition) -> Rows | None:
        basis, frame = self._space.basis, self._sample.frame
        if isinstance(condition, Concave):
            slopes = basis.slopes(self._spline)
            return _at_least((slopes[1:] - slopes[:-1]) * np.diff(basis.knots)[:, None], 0)
        if isinstance(condition, Monotone):
            # The slope is linear between knots, so its sign there and at the two ends holds all along.
            start, end = np.clip(frame.z(np.array([condition.start, condition.end])), *basis.knots[[0, -1]])
            z = np.unique(np.clip(basis.knots, start, end))
            place = np.interp(z, basis.knots, np.arange(len(basis.knots)))
            hats = np.maximum(1 - np.abs(place[:, None] - np.arange(len(basis.knots))), 0)
            changes = hats @ basis.slopes(self._spline) * (hats @ basis.steps)[:, None]
            return _at_least(
                -condition.sign * changes, self._margin * np.minimum(np.minimum(place - place[0], place[-1] - place), 1)
            )
        return None

    def _program(self) -> Program:
        sample, space, frame = self._sample, self._space, self._sample.frame
        likelihood = Likelihood.on(sample, space.basis, space.edges, 5, frame.z(breaks_of(self._conditions)))
        at_nodes = space.basis.values(self._spline, likelihood.nodes)
        area, x = likelihood.weights[0], frame.x(likelihood.nodes)
        if space.anchor is not None:
            at_anchor = space.basis.values(space.anchor, likelihood.nodes)
            integrals = LogIntegrals(likelihood.weights, at_anchor)
            data = likelihood.mix @ integrals.means(at_nodes)
            data[0] -= likelihood.mix @ (integrals.values + integrals.means(at_anchor[:, None])[:, 0])
        else:
            data = likelihood.counts @ space.basis.values(self._spline, likelihood.points)

        weights, centred = list(likelihood.weights), []
        mixes, affine, bounds = [dict(enumerate(likelihood.mix))], [data], []

        def add(owner: int, mix: dict[int, float], lower: float, upper: float, terms: Array = 0 * data) -> None:
            self._owners.append(owner)
            mixes.append(mix)
            affine.append(terms)
            bounds.append((lower, upper))

        for owner, condition in enumerate(self._conditions):
            match condition:
                case Average(function, lower, upper):
                    # E[f] against b is log E[(f - b)⁺] against log E[(f - b)⁻], which is nearly linear in s.
                    sides = [(lower, 0, 0)] if lower == upper else [(lower, 0, np.inf), (upper, -np.inf, 0)]
                    for bound, low, high in (side for side in sides if np.isfinite(side[0])):
                        gap = function(x) - bound
                        above, below = (gap > 0).any(), (gap < 0).any()
                        if above and below:
                            add(owner, {len(weights): 1, len(weights) + 1: -1}, low, high)
                            weights += [area * np.maximum(gap, 0), area * np.maximum(-gap, 0)]
                        elif (above and high == 0) or (below and low == 0):
                            raise Unreachable
                case Spread(lower, upper):
                    low = np.log(lower / frame.scale) if lower else -np.inf
                    add(owner, {len(weights): 0.5, 0: -0.5}, low, np.log(upper / frame.scale))
                    centred.append(len(weights))
                    weights.append(area)
                case LogAverage(points, shares, lower, upper):
                    s = shares @ space.basis.values(self._spline, frame.z(points))
                    add(owner, {0: -1}, lower + np.log(frame.scale), upper + np.log(frame.scale), -s)

        mix, terms = np.zeros((len(mixes), len(weights))), np.array(affine)
        for row, entries in zip(mix, mixes, strict=True):
            row[list(entries)] = list(entries.values())
        lower_bounds, upper_bounds = np.array(bounds, dtype=float).reshape(-1, 2).T
        return Program(
            likelihood.nodes, at_nodes[:, 0], np.ascontiguousarray(at_nodes[:, 1:]), np.array(weights), centred,
            mix, terms[:, 1:], terms[:, 0], lower_bounds, upper_bounds, space.ridge,
        )  # fmt: skip


def _at_least(affine: Array, limit: Array | float) -> Rows:
    """Rows for `affine @ (1, w) >= limit`."""
    return Rows(affine[:, 1:], limit - affine[:, 0])


def _valleys(coefficients: Array) -> Array:
    """The local minima of s, which are the density's peaks, highest peak first."""
    falling = np.concatenate([[True], coefficients[1:] < coefficients[:-1], [False]])
    found = np.flatnonzero(falling[:-1] & ~falling[1:])
    return found[np.argsort(coefficients[found])]
