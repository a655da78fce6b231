"""Newton's method for many penalised likelihoods at once: the candidate shapes, or a band's draws."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .likelihood import LogIntegrals, positive_definite
from .observations import Array


class Optima(NamedTuple):
    w: Array
    values: Array
    log_areas: Array
    hessians: Array


@dataclass(frozen=True)
class Batch:
    """Each row w minimises `mix @ log-integrals + linear @ w + ridge @ w**2 / 2`.

    Its spline at the nodes is `origin + features @ (scale * w)`. `mix`, `linear` and `scale` may differ by row.
    """

    weights: Array
    features: Array
    scale: Array
    mix: Array
    linear: Array
    ridge: Array
    origin: Array | float = 0.0

    def minimise(self, w: Array, settled: Callable[[Array, Array], Array]) -> Optima:
        """Step from `w` until every row has `settled(value, the gain that its next step promises)`."""
        scales = self.scale[..., :, None] * self.scale[..., None, :]
        ridges = self.ridge[..., :, None] * np.eye(w.shape[1])
        values, integrals = self._evaluate(w)
        for _ in range(60):
            means = integrals.means(self.features)
            gradient = self.linear + self.ridge * w - np.vecmat(self.mix, means) * self.scale
            hessians = integrals.hessian(self.features, means, self.mix) * scales + ridges
            if len(self.weights) > 1:  # only observed intervals can bend the objective the wrong way
                hessians = positive_definite(hessians)
            step = np.linalg.solve(hessians, -gradient[..., None])[..., 0]
            if settled(values, np.vecdot(gradient, step) / -2).all():
                break
            for _ in range(30):
                trial, integrals = self._evaluate(w + step)
                if not (worse := ~(trial <= values + 1e-9 * np.abs(values))).any():
                    break
                step[worse] /= 4
            w, values = w + step, trial
        return Optima(w, values, integrals.values[:, :1], hessians)

    def _evaluate(self, w: Array) -> tuple[Array, LogIntegrals]:
        integrals = LogIntegrals(self.weights, self.origin + (w * self.scale) @ self.features.T)
        return np.vecdot(integrals.values, self.mix) + np.vecdot(self.linear + self.ridge * w / 2, w), integrals
