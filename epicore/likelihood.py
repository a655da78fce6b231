"""Logarithms of integrals of exp(-s), from which the likelihood and every numerical statement are built."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .observations import Array
from .sample import Sample
from .spline import Basis, quadrature


class LogIntegrals:
    """log ∫ φ·exp(-s) for each row φ of quadrature `weights`, with derivatives along the columns of `features`.

    `s` holds values at the nodes; leading axes are a batch of splines.
    """

    def __init__(self, weights: Array, s: Array) -> None:
        lowest = s.min(axis=-1, keepdims=True)
        self._weights = weights
        self._height = np.exp(np.maximum(lowest - s, -600))
        self._totals = self._height @ weights.T
        self.values: Array = np.log(self._totals) - lowest

    @property
    def probabilities(self) -> Array:
        """Each node's share of the first integral."""
        return self._weights[0] * self._height / self._totals[..., :1]

    def means(self, features: Array) -> Array:
        """Each feature's mean under each φ·exp(-s): minus the gradient of each value."""
        return (self._weights * self._height[..., None, :]) @ features / self._totals[..., None]

    def hessian(self, features: Array, means: Array, mix: Array) -> Array:
        """The Hessian of `values @ mix`."""
        at_nodes = self._height * ((mix / self._totals) @ self._weights)
        return (features.T * at_nodes[..., None, :]) @ features - (means.mT * mix[..., None, :]) @ means


@dataclass(frozen=True)
class Likelihood:
    """The negative log-likelihood: `counts @ s(points)`, plus the log-integrals of `weights` mixed by `mix`.

    Row 0 of `weights` is the whole area; each other row is one observed interval.
    """

    points: Array
    counts: Array
    nodes: Array
    weights: Array
    mix: Array

    @classmethod
    def on(cls, sample: Sample, basis: Basis, edges: Array, order: int, breaks: Array | None = None) -> Likelihood:
        # Inside half a segment the density is all but straight, so such an interval acts as its middle.
        wide = sample.upper - sample.lower > np.interp(sample.marks, basis.knots, basis.steps) / 2
        lower, upper = sample.lower[wide], sample.upper[wide]
        nodes, area = quadrature(edges, order, np.concatenate([lower, upper, [] if breaks is None else breaks]))
        weights = np.concatenate([area[None], area * ((lower[:, None] < nodes) & (nodes < upper[:, None]))])
        mix = np.concatenate([[sample.size], -sample.count[wide]])
        return cls(sample.marks[~wide], sample.count[~wide], nodes, weights, mix)


def positive_definite(matrix: Array) -> Array:
    """`matrix`, with any negative curvature reversed so that a Newton step goes downhill."""
    try:
        np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        size = np.sqrt(np.abs(np.diagonal(matrix, axis1=-2, axis2=-1)) + 1)[..., None]
        values, vectors = np.linalg.eigh(matrix / size / size.mT)
        return (size * vectors * np.maximum(np.abs(values), 1e-7)[..., None, :]) @ (size * vectors).mT
    return matrix
