"""The few kinds of condition that every statement reduces to, in the user's units and free of any mesh.

The solver, the check of its result and the conflict test each read these, so a new statement needs
no change to any of them. `miss` is how far a density is from a condition, free of units.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .density import SplineDensity
from .observations import Array

TOLERANCE = 2e-6


@dataclass(frozen=True)
class Probe:
    """A density, with points and probabilities that integrate accurately across the `breaks`."""

    density: SplineDensity
    breaks: Array

    @cached_property
    def quadrature(self) -> tuple[Array, Array]:
        return self.density.quadrature(self.breaks)


class Landmark(NamedTuple):
    """Mass lies somewhere from `lower` to `upper`, so the mesh must reach there and resolve it.

    `p` is the probability below that place, and `spread` bounds the density's scale there, where known.
    """

    lower: float = -np.inf
    upper: float = np.inf
    p: float | None = None
    spread: tuple[float, float] = (0.0, np.inf)


def _outside(value: float, lower: float, upper: float) -> float:
    return max(lower - value, value - upper, 0.0)


@dataclass(frozen=True)
class Average:
    """E[function(X)] lies between the bounds. The function is smooth except at `breaks`."""

    function: Callable[[Array], Array]
    lower: float
    upper: float
    breaks: tuple[float, ...] = ()

    def miss(self, probe: Probe) -> float:
        x, mass = probe.quadrature
        values = self.function(x)
        gaps = [sign * (values - bound) for sign, bound in ((-1, self.lower), (1, self.upper)) if np.isfinite(bound)]
        return max((float(mass @ gap / (mass @ np.abs(gap) + 1e-300)) for gap in gaps), default=0.0)


@dataclass(frozen=True)
class Spread:
    """The standard deviation lies between the bounds."""

    lower: float
    upper: float

    def miss(self, probe: Probe) -> float:
        std = probe.density.std()
        return _outside(std, self.lower, self.upper) / std


@dataclass(frozen=True, eq=False)
class LogAverage:
    """`weights @ log(density(x))` lies between the bounds; the weights add up to one."""

    x: Array
    weights: Array
    lower: float
    upper: float

    def miss(self, probe: Probe) -> float:
        return _outside(float(self.weights @ probe.density.logpdf(self.x)), self.lower, self.upper)


@dataclass(frozen=True, eq=False)
class Divergence(LogAverage):
    """The same, where the points and weights integrate a reference: the bound is a KL limit of `limit`."""

    limit: float


def _log_changes(density: SplineDensity, x: Array) -> Array:
    """The slope of the log density at `x`, over the width of a segment there."""
    knots = density.knots
    return np.interp(x, knots, density.log_slopes) * np.interp(x, knots[1:], knots[1:] - knots[:-1])


@dataclass(frozen=True)
class Monotone:
    """From `start` to `end` the density rises (`sign` 1) or falls (`sign` -1)."""

    start: float
    end: float
    sign: int

    def miss(self, probe: Probe) -> float:
        x = np.clip(probe.density.knots, self.start, self.end)
        return float(np.max(-self.sign * _log_changes(probe.density, x)))


@dataclass(frozen=True)
class OnePeak:
    """The density never rises again once it has fallen."""

    def miss(self, probe: Probe) -> float:
        changes = _log_changes(probe.density, probe.density.knots)
        return float(np.minimum(changes, np.maximum.accumulate(-changes)).max())


@dataclass(frozen=True)
class Concave:
    """The log density is concave."""

    def miss(self, probe: Probe) -> float:
        return float((np.diff(probe.density.log_slopes) * np.diff(probe.density.knots)).max())


@dataclass(frozen=True)
class Mirrored:
    """The density is symmetric about `center`. The mesh is built so; this only checks it."""

    center: float

    def miss(self, probe: Probe) -> float:
        x = probe.density.knots[1:-1]
        here, there = probe.density.logpdf([x, 2 * self.center - x])
        return float(np.max(np.abs(here - there) / (100 + np.abs(here))))


Condition = Average | Spread | LogAverage | Monotone | OnePeak | Concave | Mirrored


def breaks_of(conditions: list[Condition]) -> Array:
    return np.array([x for each in conditions if isinstance(each, Average) for x in each.breaks if np.isfinite(x)])
