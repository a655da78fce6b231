"""The density exp(-s) of a second-order epi-spline s, integrated to rounding error."""

from __future__ import annotations

import json
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .distribution import Distribution
from .errors import InputError, SolverError
from .observations import Array
from .sample import Domain, Frame
from .spline import Basis, nodes_between, quadrature, subdivide

ORDER = 8
STEEPEST_CELL = 6.0  # the most that s changes across a cell; eight nodes then integrate to about 1e-11
UNDERFLOW = 740.0


class _Table(NamedTuple):
    """The spline scaled to area one, with its cells, their quadrature, and the mass below and above each edge."""

    coefficients: Array
    edges: Array
    x: Array
    mass: Array
    below: Array
    above: Array


@dataclass(frozen=True, eq=False, repr=False)
class SplineDensity(Distribution):
    """The spline lives in the frame's standard coordinates; the domain and all the methods are in the user's."""

    basis: Basis
    coefficients: Array
    frame: Frame
    domain: Domain

    @cached_property
    def _table(self) -> _Table:
        edges = self._cells(self.basis.slopes(self.coefficients))
        nodes, weights = quadrature(edges, ORDER)
        s = self.basis.values(self.coefficients, nodes)
        mass = weights * np.exp(s.min() - s)
        coefficients = self.coefficients + (np.log(mass.sum()) - s.min())
        x, mass = self.frame.x(nodes), mass / mass.sum()
        x.flags.writeable = mass.flags.writeable = False
        cells = mass.reshape(-1, ORDER).sum(axis=1)
        below, above = np.concatenate([[0], cells]).cumsum(), np.concatenate([[0], cells[::-1]]).cumsum()[::-1]
        return _Table(coefficients, edges, x, mass, below, above)

    def __post_init__(self) -> None:
        self.coefficients.flags.writeable = self.basis.knots.flags.writeable = False

    def to_text(self) -> str:
        """The density as JSON, which `from_text` reads back exactly."""
        spline = {"knots": self.basis.knots.tolist(), "coefficients": self.coefficients.tolist()}
        return json.dumps({**spline, "frame": astuple(self.frame), "support": self.support()})

    @staticmethod
    def from_text(text: str) -> SplineDensity:
        try:
            saved = json.loads(text)
            basis, coefficients = Basis(np.array(saved["knots"], float)), np.array(saved["coefficients"], float)
            density = SplineDensity(basis, coefficients, Frame(*saved["frame"]), Domain(*saved["support"]))
            density.mean()
        except (ValueError, LookupError, TypeError, SolverError) as error:
            raise InputError(f"This is not a saved density ({error}).") from None
        return density

    def _cells(self, slopes: Array) -> Array:
        knots, (lower, upper) = self.basis.knots, self.frame.z(np.array(self.support()))
        first = max(lower, knots[0] + UNDERFLOW / slopes[0]) if slopes[0] < 0 else lower
        last = min(upper, knots[-1] + UNDERFLOW / slopes[-1]) if slopes[-1] > 0 else upper
        if not np.isfinite([first, last, slopes.sum()]).all():
            raise SolverError("The fit has a tail that does not fall. Add a support bound, or widen the mesh.")
        edges = np.concatenate([[min(first, knots[0])], knots, [max(last, knots[-1])]])
        steepness = np.abs(np.concatenate([slopes[:1], slopes, slopes[-1:]]))
        change = np.maximum(steepness[1:], steepness[:-1]) * (edges[1:] - edges[:-1])
        return subdivide(edges, np.minimum(np.ceil(change / STEEPEST_CELL + 1e-9), 125))

    @cached_property
    def knots(self) -> Array:
        return np.clip(self.frame.x(self.basis.knots), *self.support())

    @cached_property
    def log_slopes(self) -> Array:
        """The slope of the log density at each knot. It is linear between knots and constant beyond them."""
        return -self.basis.slopes(self.coefficients) / self.frame.scale

    def mode(self) -> float:
        """Where the density is highest."""
        knots, slopes = self.knots, self.log_slopes
        turn = np.flatnonzero((slopes[:-1] > 0) & (slopes[1:] <= 0))
        peaks = knots[turn] + np.diff(knots)[turn] * slopes[turn] / (slopes[turn] - slopes[turn + 1])
        candidates = np.concatenate([peaks, self.support()])
        return float(candidates[np.argmax(self.logpdf(candidates))])

    def support(self) -> tuple[float, float]:
        return self.domain.lower, self.domain.upper

    def quadrature(self, breaks: ArrayLike = ()) -> tuple[Array, Array]:
        """Points and their probabilities, exact for functions that are smooth between `breaks`."""
        if np.size(breaks) == 0:
            return self._table.x, self._table.mass
        nodes, weights = quadrature(self._table.edges, ORDER, self.frame.z(np.asarray(breaks, dtype=float)))
        return self.frame.x(nodes), weights * self._height(nodes)

    def _height(self, z: Array) -> Array:
        return np.exp(-self.basis.values(self._table.coefficients, z))

    def _logpdf(self, x: Array) -> Array:
        return -self.basis.values(self._table.coefficients, self.frame.z(x)) - np.log(self.frame.scale)

    def _area(self, start: Array, end: Array) -> Array:
        nodes, weights = nodes_between(start, end, ORDER)
        return np.abs((weights * self._height(nodes.ravel()).reshape(nodes.shape)).sum(axis=-1))

    def _tail(self, x: Array, upper: bool) -> Array:
        z = np.clip(self.frame.z(x), self._table.edges[0], self._table.edges[-1])
        edge = np.searchsorted(self._table.edges[1:-1], z) + upper
        return np.minimum(
            (self._table.above if upper else self._table.below)[edge] + self._area(self._table.edges[edge], z), 1
        )

    def _invert(self, p: Array, upper: bool) -> Array:
        edges, tail = (
            (self._table.edges[::-1], self._table.above[::-1]) if upper else (self._table.edges, self._table.below)
        )
        cell = np.searchsorted(tail, p) - 1
        start, width, wanted = edges[cell], edges[cell + 1] - edges[cell], p - tail[cell]
        # Newton's method on the log of the area, which is close to straight in the log of the distance.
        part = wanted / (tail[cell + 1] - tail[cell])
        for _ in range(40):
            z = start + width * part
            area = np.maximum(self._area(start, z), 1e-320)
            miss = np.log(wanted / area)
            rate = np.maximum(self._height(z) * np.abs(z - start) / area, 0.05)
            previous, part = part, np.minimum(part * np.exp(np.clip(miss / rate, -1, 1)), 1)
            if np.abs(part - previous).max() < 1e-6:  # the error left is about the square of this step
                break
        return self.frame.x(start + width * part)
