"""Many densities on one mesh, evaluated together. Each method returns one row for each density."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.special import exprel

from .density import SplineDensity
from .mesh import with_tails
from .observations import Array
from .sample import Domain
from .spline import nodes_between, subdivide


class Bundle:
    """Cells are fine enough that, inside one, the log density is taken as straight: good to about 1e-5."""

    def __init__(self, densities: Sequence[SplineDensity]) -> None:
        self._basis, self._frame, self._support = densities[0].basis, densities[0].frame, densities[0].support()
        coefficients = np.array([density.coefficients for density in densities]).T
        self._coefficients = coefficients - coefficients.min(axis=0)
        gentlest = np.abs(self._basis.slopes(coefficients)[[0, -1]]).min() + 1e-12
        edges = with_tails(self._basis.knots, Domain(*self._frame.z(np.array(self._support))), 30 / gentlest)
        self._edges = subdivide(edges, 4)
        nodes, weights = nodes_between(self._edges[:-1], self._edges[1:], 3)
        mass = weights.ravel() * np.exp(-self._s(nodes.ravel()))
        self._area = mass.sum(axis=1, keepdims=True)
        self.means: Array = self._frame.x(mass @ nodes.ravel() / self._area[:, 0])
        self._cells = (mass[:, 0::3] + mass[:, 1::3] + mass[:, 2::3]) / self._area
        self._below = np.cumsum(self._cells, axis=1) - self._cells
        self._change = np.clip(-np.diff(self._s(self._edges)), -30, 30)

    def _s(self, z: Array) -> Array:
        return self._basis.values(self._coefficients, z).T

    def pdf(self, x: Array) -> Array:
        z = np.clip(self._frame.z(x), self._edges[0], self._edges[-1])
        outside = (x < self._support[0]) | (x > self._support[1])
        return np.where(outside, 0, np.exp(-self._s(z)) / self._area / self._frame.scale)

    def cdf(self, x: Array) -> Array:
        place = np.interp(self._frame.z(x), self._edges, np.arange(len(self._edges)))
        cell = np.minimum(np.nan_to_num(place).astype(int), len(self._edges) - 2)
        part, change = place - cell, self._change[:, cell]
        inside = self._below[:, cell] + self._cells[:, cell] * part * exprel(change * part) / exprel(change)
        return np.where(x >= self._support[1], 1, np.minimum(inside, 1))

    def ppf(self, p: Array) -> Array:
        cell = np.maximum([np.searchsorted(below, p) for below in self._below], 1) - 1
        below, mass, change = (np.take_along_axis(each, cell, 1) for each in (self._below, self._cells, self._change))
        share, change = np.clip((p - below) / np.maximum(mass, 1e-300), 0, 1), np.where(change == 0, 1e-12, change)
        z = self._edges[cell] + np.diff(self._edges)[cell] * np.log1p(share * np.expm1(change)) / change
        return np.where(
            p == 0, self._support[0], np.where(p == 1, self._support[1], np.clip(self._frame.x(z), *self._support))
        )
