"""Whether any density at all meets some statements, decided with CVXPY over the probabilities of fine cells."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import cvxpy as cp
import numpy as np
from scipy.sparse import diags_array

from .conditions import Average, Concave, Condition, Divergence, LogAverage, Monotone, OnePeak, Spread, breaks_of
from .domain import resolve
from .errors import ConflictError, InputError
from .mesh import Focus, GradedBasis
from .observations import Array
from .sample import Domain, Frame
from .spline import nodes_between
from .statements import Bounded, Statement, Unimodal

FINEST = 2e-4  # the narrowest cell, as a share of the range that the statements span
SLACK = 2e-6
MOST_BRANCHES = 200


def can_hold(statements: Sequence[Statement], data: Frame) -> bool:
    """False only where the statements are shown to clash. Log-concavity is relaxed to one peak."""
    if any(_disjoint(*pair) for pair in combinations(statements, 2)):
        return False
    try:
        domain, _ = resolve(statements)
        conditions = [condition for each in statements for condition in each.conditions(domain, data)]
    except InputError as error:
        return not isinstance(error, ConflictError)
    marks = [mark for each in statements for mark in each.landmarks(domain, data)]
    places = np.array([*(end for mark in marks for end in mark[:2]), domain.lower, domain.upper])
    spreads = [size for mark in marks for size in mark.spread if 0 < size < np.inf]
    places = np.unique(np.clip(places[np.isfinite(places)], domain.lower, domain.upper))
    if not conditions:
        return True
    center = (float(np.median(places)) if len(places) else data.center) if domain.mirror is None else domain.mirror
    sizes = [*np.abs(places - center)[places != center], *spreads]
    frame = Frame(center, float(np.median(sizes)) if sizes else data.scale)
    return _Cells(conditions, domain, frame, max([*sizes, frame.scale]), min([*spreads, frame.scale])).search()


def _disjoint(first: Statement, second: Statement) -> bool:
    """Two ranges for one quantity that do not overlap. Cells would let two medians pass, with no mass between."""
    if not (isinstance(first, Bounded | Unimodal) and isinstance(second, Bounded | Unimodal)):
        return False
    same = first.same_quantity(second) if isinstance(first, Bounded) else isinstance(second, Unimodal)
    return same and max(first.bounds[0], second.bounds[0]) > min(first.bounds[1], second.bounds[1])


def _edges(conditions: list[Condition], domain: Domain, frame: Frame, widest: float, narrowest: float) -> Array:
    """Cell edges in `frame`, crowding in on each place where mass might need to gather."""
    ends = [end for each in conditions if isinstance(each, Monotone) for end in (each.start, each.end)]
    heights = [each.x[0] for each in conditions if type(each) is LogAverage]
    fixed = frame.z(np.array([*breaks_of(conditions), *ends, *heights, domain.lower, domain.upper]))
    fixed = np.unique(np.clip(fixed[np.isfinite(fixed)], frame.z(domain.lower), frame.z(domain.upper)))
    reach, fine = 300 * widest / frame.scale, narrowest / frame.scale
    span = max(frame.z(domain.lower), -reach), min(frame.z(domain.upper), reach)
    foci = [Focus(0, fine), *(Focus(z, FINEST * fine, 0.12) for z in fixed)]
    edges = np.concatenate([GradedBasis(foci, span, 0.15, None).knots, fixed])
    edges = np.unique(np.round(edges if domain.mirror is None else np.concatenate([edges, -edges]), 11))
    return edges[(span[0] - 1e-11 <= edges) & (edges <= span[1] + 1e-11)]


class _Cells:
    """The least slack that the conditions need, for a density that is constant on each cell.

    One peak is convex only for a given mode, and an upper bound on the spread only for a given mean.
    So each has a bracket, within which the condition is relaxed, and `search` narrows the brackets.
    """

    def __init__(
        self, conditions: list[Condition], domain: Domain, frame: Frame, widest: float, narrowest: float
    ) -> None:
        edges = _edges(conditions, domain, frame, widest, narrowest)
        z, weights = nodes_between(edges[:-1], edges[1:], 3)
        width = np.diff(edges)
        share = weights / width[:, None]
        self.first, self.second = (share * z).sum(axis=1), (share * z * z).sum(axis=1)
        # Far cells enter moments with huge coefficients, so their variables are scaled up to match.
        self.unit = 1 / (1 + (self.first * frame.scale / widest) ** 2)
        self.variable, self.slack = cp.Variable(len(width), nonneg=True), cp.Variable(nonneg=True)
        pairs = np.array([-(self.unit / width)[:-1], (self.unit / width)[1:]])
        shape = len(width) - 1, len(width)
        self.rises = diags_array(pairs / np.abs(pairs).max(axis=0), offsets=[0, 1], shape=shape, format="csr")
        self.means = tuple(np.clip(np.array([-4, 4]) * widest / frame.scale, edges[0], edges[-1]))

        elastic, strict = [np.zeros(len(width))], []
        constraints = [self.unit @ self.variable == 1] + [self.variable == self.variable[::-1]] * (
            domain.mirror is not None
        )
        mean, second = self.first * self.unit @ self.variable, self.second * self.unit @ self.variable
        self.largest_variance = np.inf
        for condition in conditions:
            match condition:
                case Average(function, lower, upper):
                    values = (share * function(frame.x(z))).sum(axis=1)
                    for gap in [lower - values] * int(lower > -np.inf) + [values - upper] * int(upper < np.inf):
                        typical = np.average(np.abs(gap), weights=width / (1 + self.second) ** 5)
                        elastic.append(gap / (typical or 1))
                case Spread(lower, upper):
                    self.largest_variance = min(self.largest_variance, (upper / frame.scale) ** 2)
                    variance = second - cp.square(mean)
                    constraints.append(variance >= (lower / frame.scale) ** 2 - self.slack)
                case Divergence(x, shares, limit=limit):
                    below = np.interp(edges[1:-1], frame.z(x), np.cumsum(shares) - shares / 2, 0, 1)
                    held = np.diff(below, prepend=0, append=1)
                    some = held > 1e-7
                    log_mass = cp.log(cp.multiply(self.unit[some] / held[some], self.variable[some]))
                    constraints.append(-held[some] @ log_mass <= limit + 2e-4 + self.slack)
                case LogAverage(x, _, lower, upper):
                    height = np.zeros(len(width))
                    cell = np.searchsorted(edges[1:-1], frame.z(x[0]))
                    height[cell] = 1 / width[cell] / frame.scale
                    # A cell's mean height is not quite the height at its edge, so allow it a little.
                    if lower > -np.inf:
                        elastic.append(0.998 - height / np.exp(lower))
                    strict.append(height / np.exp(upper) - 1.002)
                case Monotone(start, end, sign):
                    inside = (frame.z(start) - 1e-10 <= edges[:-2]) & (edges[2:] <= frame.z(end) + 1e-10)
                    constraints += [sign * self.rises[inside] @ self.variable >= 0] * int(inside.any())
        gives = np.repeat([1.0, 0.0], [len(elastic), len(strict)])
        constraints.append((np.array(elastic + strict) * self.unit) @ self.variable <= gives * self.slack)

        self.one_peak = any(isinstance(each, OnePeak | Concave) for each in conditions)
        self.signs, self.mean_sum, self.mean_product = cp.Parameter(len(width) - 1), cp.Parameter(), cp.Parameter()
        if self.one_peak:
            constraints.append(cp.multiply(self.signs, self.rises @ self.variable) >= 0)
        if self.largest_variance < np.inf:
            chord = self.mean_sum * mean - self.mean_product  # above the squared mean, inside its bracket
            constraints.append(second - chord <= self.largest_variance + self.slack)
        self.problem: Any = cp.Problem(cp.Minimize(self.slack), constraints)

    def search(self) -> bool:
        steps = np.arange(self.rises.shape[0])
        brackets = [((0, len(steps)), self.means)]
        for _ in range(MOST_BRANCHES):
            if not brackets:
                return False
            (left, right), (low, high) = modes, means = brackets.pop()
            self.signs.value = (steps < left) * 1.0 - (steps >= right)
            self.mean_sum.value, self.mean_product.value = low + high, low * high
            try:
                with warnings.catch_warnings(action="ignore"):
                    self.problem.solve(solver=cp.CLARABEL)
            except cp.SolverError:
                return True
            if self.variable.value is None or self.problem.value > (
                SLACK if self.problem.status == cp.OPTIMAL else 1e-2
            ):
                continue
            mass = self.unit * self.variable.value
            mean = float(self.first @ mass)
            if self.second @ mass - mean**2 > self.largest_variance * 1.001 + SLACK:
                cut = (low + high) / 2
                brackets += [(modes, (low, cut)), (modes, (cut, high))]
            elif self.one_peak and left < right:
                middle = (left + right) // 2
                halves = [((left, middle), means), ((middle + 1, right), means)]
                brackets += halves[:: 1 if mean > self.first[middle] else -1]
            else:
                return True
        return True
