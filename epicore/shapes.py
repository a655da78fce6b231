"""The shapes that automatic smoothing weighs against each other."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np

from .batch import Batch
from .layout import Layout, base_columns
from .likelihood import Likelihood, positive_definite
from .mesh import GradedBasis, matern
from .observations import Array
from .sample import Sample

PSEUDO_COUNT, PSEUDO_SPREAD = 0.8, 2.0  # a wide pseudo-observation keeps every shape finite, even for two values
FREE_COLUMN_COST = 0.55  # times log n, as in Schwarz's criterion


class Shape(NamedTuple):
    """A family of log densities: free multiples of the `base` columns, plus a Matérn-5/2 departure from them.

    `odds` is the log prior weight. The shape is tried where at least `bounds` support bounds are near the data.
    """

    name: str
    bounds: int
    base: str
    amplitude: float
    length: float
    odds: float


SHAPES = (
    Shape("normal", 0, "line square", 0.12, 1.0, 0.0),
    Shape("skewed or heavy-tailed", 0, "line hyperbola", 0.7, 1.3, -0.3),
    Shape("irregular", 0, "line square", 3.0, 1.1, -0.7),
    Shape("several peaks", 0, "line square", 2.7, 0.42, -1.0),
    Shape("wild", 0, "asinh student", 2.0, 0.5, -3.0),
    Shape("exponential", 1, "line", 0.14, 1.0, 0.6),
    Shape("gamma", 1, "line lower upper", 0.12, 1.0, 0.7),
    Shape("lognormal", 1, "logit logit2", 0.12, 1.0, 1.0),
    Shape("beta", 2, "lower upper", 0.15, 1.0, 0.9),
    Shape("flat", 2, "", 0.14, 1.0, 0.6),
)


@cache
def _membership(base: str, *names: str) -> Array:
    return np.isin(names, base.split())


class Contest:
    """Fits every shape that the bounds allow, on `basis`, integrating over the knots of `judged`."""

    def __init__(self, sample: Sample, layout: Layout, basis: GradedBasis, judged: GradedBasis) -> None:
        nearness = (1.0, max(layout.nearness), min(layout.nearness))
        tried = [shape for shape in SHAPES if nearness[shape.bounds]]
        self.amplitude, self.length, odds, near = np.array([(*shape[3:], nearness[shape.bounds]) for shape in tried]).T
        named = base_columns(basis.sites, sample, layout)
        base = np.array(list(named.values())).T
        free = np.array([_membership(shape.base, *named) for shape in tried]) & base.any(axis=0)
        used = free.any(axis=0)
        waves, frequency = basis.waves(int(0.55 * len(basis.knots)))
        self._free, self._columns = free[:, used], np.concatenate([base[:, used], waves], axis=1)
        self._roughness = matern(frequency, self.amplitude[:, None], self.length[:, None])
        self._prior = odds + np.log(near) - FREE_COLUMN_COST * np.log(sample.size + 1) * free.sum(axis=1)

        self._likelihood = likelihood = Likelihood.on(sample, judged, judged.knots, 2 if sample.size < 200 else 3)
        values = basis.values(self._columns, np.concatenate([likelihood.nodes, likelihood.points]))
        self._features, at_points = values[: len(likelihood.nodes)], values[len(likelihood.nodes) :]
        pseudo = likelihood.weights[0] * np.exp(-0.5 * (likelihood.nodes / PSEUDO_SPREAD) ** 2)
        self._linear = likelihood.counts @ at_points + PSEUDO_COUNT / pseudo.sum() * pseudo @ self._features
        self._mix = likelihood.mix.copy()
        self._mix[0] += PSEUDO_COUNT

    def fit(self, smoothing: float) -> tuple[Array, Array]:
        """Each shape's coefficients, scaled to area one, and the log of its evidence times its prior odds."""
        scale = np.concatenate([self._free, self._roughness / smoothing], axis=1)
        ridge = np.concatenate([np.where(self._free, 1e-9, 1), np.ones_like(self._roughness)], axis=1)
        batch = Batch(self._likelihood.weights, self._features, scale, self._mix, self._linear * scale, ridge)
        # A shape that is far behind need not be finished.
        optima = batch.minimise(
            self._start(scale, ridge), lambda value, gain: (gain < 4e-3) | (value - 30 * gain > value.min() + 20)
        )
        # Laplace's approximation integrates over the waves.
        pivots = np.linalg.cholesky(positive_definite(optima.hessians)).diagonal(axis1=1, axis2=2)
        occam = np.log(pivots[:, self._free.shape[1] :]).sum(axis=1)
        return (optima.w * scale) @ self._columns.T + optima.log_areas, self._prior - optima.values - occam

    def _start(self, scale: Array, ridge: Array) -> Array:
        """Each shape's closest match to a Student t, which suits standardised data."""
        s = 3 * np.log1p(self._likelihood.nodes**2 / 4)
        mass = self._likelihood.weights[0] * np.exp(-s)
        mass *= self._mix[0] / mass.sum()
        centred = self._features - mass @ self._features / self._mix[0]
        normal = (centred.T * mass) @ centred * scale[:, :, None] * scale[:, None, :]
        return np.linalg.solve(
            normal + ridge[:, :, None] * np.eye(len(ridge.T)), ((mass * s) @ centred * scale)[..., None]
        )[..., 0]
