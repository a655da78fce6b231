"""Automatic smoothing: the estimate from the data and the support alone.

Every shape in `SHAPES` is fitted at once, the fits are averaged by their evidence, and the tails are
lifted for what a small sample has not seen. Statements then move this baseline as little as they can.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import asinh, exp

import numpy as np

from . import shapes
from .likelihood import Likelihood, LogIntegrals, positive_definite
from .mesh import Focus, GradedBasis, Mesh, matern, widen, with_tails
from .observations import Array
from .sample import Sample
from .spline import quadrature

T = shapes.TUNE
NOWHERE = np.empty(0)


@dataclass(frozen=True)
class Layout:
    """The automatic mesh for a sample. `nearness` falls from 1 to 0 as a bound leaves the data's reach."""

    extent: tuple[float, float]
    foci: tuple[Focus, ...]
    span: tuple[float, float]
    spacing: float
    gaps: tuple[float, float]
    nearness: tuple[float, float]

    @classmethod
    def of(cls, sample: Sample, landmarks: Array = NOWHERE, stretch: float = 0) -> Layout:
        """The layout that covers the data and the `landmarks`, and `stretch` more along asinh(z)."""
        domain, margin = sample.domain, T["margin"] + 1.5 / sample.size
        extent = widen((landmarks.min(initial=sample.extent[0]), landmarks.max(initial=sample.extent[1])), stretch)
        marks, reach = np.concatenate([sample.marks, landmarks]), widen(extent, margin)
        foci, gaps, nearness = [Focus(0.0, 1.0)], [], []
        for sign, bound, extreme in ((-1, domain.lower, extent[0]), (1, domain.upper, extent[1])):
            near = min(max(2 - 2 * sign * (asinh(bound) - asinh(extreme)) / margin, 0), 1)
            # The density may follow a power law towards a bound, down to well inside the nearest value.
            distance = np.abs(bound - marks)
            gap = max(float(distance.min(where=distance > 0, initial=np.inf)) / T["gap"] / exp(stretch), 1e-9)
            if near:
                foci.append(Focus(bound, gap, T["grade"]))
            gaps.append(gap if near else np.inf)
            nearness.append(near)
        span = max(reach[0], domain.lower), min(reach[1], domain.upper)
        spacing = 0.3 * min(1, (sample.size / 50) ** -0.2)
        return cls(extent, tuple(foci), span, spacing, (gaps[0], gaps[1]), (nearness[0], nearness[1]))


@dataclass(frozen=True)
class Baseline:
    """The data-only spline, and the roughness that the data showed."""

    sample: Sample
    layout: Layout
    basis: GradedBasis
    coefficients: Array
    amplitude: float
    length: float
    smoothing: float


def smooth(sample: Sample, smoothing: float, mesh: Mesh) -> Baseline:
    layout = Layout.of(sample)
    span = mesh.span(layout.span, sample.frame, sample.domain)
    basis = GradedBasis(layout.foci, span, layout.spacing, mesh.segments)
    # The shapes are always judged over the automatic range, so that a longer mesh changes little.
    judged = basis if mesh == Mesh() else GradedBasis(layout.foci, layout.span, layout.spacing / 2, None)

    nearness = (1.0, max(layout.nearness), min(layout.nearness))
    tried = [shape for shape in shapes.SHAPES if nearness[shape.bounds]]
    amplitude, length, odds = np.array([shape[3:] for shape in tried]).T
    odds += [np.log(nearness[shape.bounds]) for shape in tried]
    odds += [(T["near1"] * nearness[1] + T["near2"] * nearness[2]) * (shape.bounds > 0) for shape in tried]
    columns = base_columns(basis.sites, sample, layout)
    base = np.array(list(columns.values())).T
    free = np.array([[name in shape.base.split() for name in columns] for shape in tried]) & base.any(axis=0)
    waves, frequency = basis.waves(int(0.55 * len(basis.knots)))
    roughness = matern(frequency, amplitude[:, None], length[:, None])

    contest = _Contest(sample, basis, judged, base, free, waves)
    fits, evidence = contest.fit(roughness)
    if smoothing != 1:
        fits, _ = contest.fit(roughness / smoothing)
    weight = np.exp(T["temper"] * (evidence + odds - (evidence + odds).max()))
    weight /= weight.sum()

    coefficients = _blend(fits, weight, basis, sample)
    if sample.mean is not None and nearness[2 if T["match"] else 1] < 1:
        coefficients = _match_mean(coefficients, basis, sample, 1 - nearness[2 if T["match"] else 1])
    if sample.domain.mirror is not None:
        coefficients = (coefficients + coefficients[::-1]) / 2
    amplitude, length = np.exp(np.log([amplitude, length]) @ weight)
    return Baseline(sample, layout, basis, coefficients, float(amplitude) / smoothing, float(length), smoothing)


def base_columns(z: Array, sample: Sample, layout: Layout) -> dict[str, Array]:
    """The functions that shapes are built on, at `z`. Those of a bound out of reach are zero."""
    lower = np.log1p(z / (layout.gaps[0] - sample.domain.lower))
    upper = np.log1p(-z / (layout.gaps[1] + sample.domain.upper))
    logit = lower - upper
    return {
        "line": z, "square": z * z, "hyperbola": np.hypot(z, 1), "asinh": np.arcsinh(z), "student": np.log1p(z * z),
        "lower": lower, "upper": upper, "logit": logit, "logit2": logit * logit,
    }  # fmt: skip


class _Contest:
    """Penalised maximum likelihood for all the shapes at once, by Newton's method."""

    def __init__(
        self, sample: Sample, basis: GradedBasis, judged: GradedBasis, base: Array, free: Array, waves: Array
    ) -> None:
        likelihood = Likelihood.on(sample, judged, judged.knots, 2 if sample.size < 200 else 3)
        used = free.any(axis=0)
        self.free, self.size = free[:, used], sample.size
        self.columns = np.concatenate([base[:, used], waves], axis=1)
        self.nodes, self.weights = likelihood.nodes, likelihood.weights
        self.features = basis.values(self.columns, self.nodes)
        # A wide pseudo-observation keeps the free columns finite, even for two values.
        pseudo = self.weights[0] * np.exp(-0.5 * (self.nodes / T["pseudo_sd"]) ** 2)
        self.linear = likelihood.counts @ basis.values(self.columns, likelihood.points)
        self.linear += T["pseudo"] / pseudo.sum() * pseudo @ self.features
        self.mix = likelihood.mix.copy()
        self.mix[0] += T["pseudo"]

    def fit(self, roughness: Array) -> tuple[Array, Array]:
        """Each shape's coefficients, scaled to area one, and its log evidence."""
        scale = np.concatenate([self.free, roughness], axis=1)
        ridge = np.concatenate([np.where(self.free, 1e-9, 1), np.ones_like(roughness)], axis=1)
        scales, ridges = scale[:, :, None] * scale[:, None, :], ridge[:, :, None] * np.eye(scale.shape[1])

        def evaluate(w: Array) -> tuple[Array, LogIntegrals]:
            integrals = LogIntegrals(self.weights, (w * scale) @ self.features.T)
            return integrals.values @ self.mix + ((self.linear * scale + ridge * w / 2) * w).sum(axis=1), integrals

        def curvature(integrals: LogIntegrals, mix: Array) -> tuple[Array, Array]:
            means = integrals.means(self.features)
            gradient = (self.linear - self.mix @ means) * scale
            return gradient, integrals.hessian(self.features, means, mix) * scales + ridges

        # The first step aims at the shape's closest match to a Student t, which suits standardised data.
        start = 3 * np.log1p(self.nodes**2 / 4)
        mass = self.weights[0] * np.exp(-start)
        mass *= self.mix[0] / mass.sum()
        centred = self.features - mass @ self.features / self.mix[0]
        hessian = (centred.T * mass) @ centred * scales + ridges
        w, gradient = np.zeros_like(scale), -(mass * start) @ centred * scale
        value, integrals = evaluate(w)
        for iteration in range(60):
            step = np.linalg.solve(hessian, -gradient[..., None])[..., 0]
            gain = -(gradient * step).sum(axis=1) / 2
            if iteration and ((gain < 1e-3) | (value - 30 * gain > value.min() + 20)).all():
                break
            for _ in range(30):
                trial, integrals = evaluate(w + step)
                if not (worse := ~(trial <= value + 1e-9 * np.abs(value))).any():
                    break
                step[worse] /= 4
            w, value = w + step, trial
            gradient, hessian = curvature(integrals, self.mix)
            gradient += ridge * w
            if len(self.mix) > 1:
                hessian = positive_definite(hessian)

        # Laplace's approximation for the waves, and Schwarz's for the free columns.
        pivots = np.diagonal(np.linalg.cholesky(positive_definite(hessian)), axis1=1, axis2=2)
        occam = np.log(pivots[:, self.free.shape[1] :]).sum(axis=1) + self.free.sum(axis=1) * np.log(self.size + 1) * T["bic"]
        return (w * scale) @ self.columns.T + integrals.values[:, :1], -value - occam


def _blend(fits: Array, weight: Array, basis: GradedBasis, sample: Sample) -> Array:
    """Average the fits, and give the result the tails of a prediction rather than of a best guess."""
    lowest = fits.min(axis=0)
    s = lowest - np.log(weight @ np.exp(T["power"] * (lowest - fits)) + 1e-300) / T["power"]

    # Below its typical height the log density is flattened, as Student's t flattens the normal. A place
    # counts as low only if it is so on the mesh's axis too: data over many decades are not one long tail.
    heights = np.array([s, s - np.log(basis.widths)])
    mass = np.exp(-heights[1])
    depth = np.maximum((heights - (heights @ mass / mass.sum())[:, None]).min(axis=0) + 0.5, 0)
    freedom = T["tail"] * sample.size + T["tail0"]
    s += 2 * freedom * (np.sqrt(1 + depth / freedom) - 1) - depth

    # Well beyond the data, each open tail falls at least exponentially.
    slopes, (low, high) = basis.slopes(s), widen(sample.extent, 0.7)
    floor = tail_floor(sample.extent)
    if basis.knots[-1] < sample.domain.upper:
        far = min(int(np.searchsorted(basis.knots, high)), len(slopes) - 1)
        slopes[far:] = np.maximum.accumulate(np.maximum(slopes[far:], floor))
    if basis.knots[0] > sample.domain.lower:
        far = max(int(np.searchsorted(basis.knots, low)) - 1, 0)
        slopes[far::-1] = np.minimum.accumulate(np.minimum(slopes[far::-1], -floor))
    return basis.from_slopes(slopes)


def tail_floor(extent: tuple[float, float]) -> float:
    """The gentlest slope allowed to a far tail."""
    return 1 / (extent[1] - extent[0])


def _match_mean(coefficients: Array, basis: GradedBasis, sample: Sample, share: float) -> Array:
    """Tilt the density this `share` of the way to the sample mean, leaving the slopes of its far tails alone."""
    tilt = np.tanh(basis.sites / max(-basis.knots[0], basis.knots[-1]) * 3)
    tilt[0], tilt[-1] = tilt[1], tilt[-2]
    nodes, weights = quadrature(with_tails(basis.knots, sample.domain, 30 / tail_floor(sample.extent)), 5)
    s, lean = basis.values(np.array([coefficients, tilt]).T, nodes).T
    offset = nodes - sample.mean
    sides = weights * np.maximum([offset, -offset], 0)
    amount = 0.0
    for _ in range(50):
        integrals = LogIntegrals(sides, s + amount * lean)
        (above, below), (pull_above, pull_below) = integrals.values, integrals.means(lean[:, None])[:, 0]
        amount += np.clip((above - below) / (pull_above - pull_below), -3, 3)
        if abs(above - below) < 1e-5:
            break
    return coefficients + share * amount * tilt
