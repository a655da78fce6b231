"""Automatic smoothing: the estimate from the data and the support alone.

Every candidate shape is fitted at once, the fits are averaged by their evidence, and the tails are
lifted for what a small sample has not seen. Statements then move this baseline as little as they can.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .layout import Layout, tail_floor
from .likelihood import LogIntegrals
from .mesh import GradedBasis, Mesh, widen, with_tails
from .observations import Array
from .sample import Sample
from .shapes import Contest
from .spline import quadrature

TEMPER = 0.8  # the evidence of a few values is noisy, so it counts for a little less than in full
BLEND_POWER = 0.5  # averaging square roots of densities is what minimises the Hellinger error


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

    contest = Contest(sample, layout, basis, judged)
    fits, evidence = contest.fit(1.0)
    if smoothing != 1:
        fits, _ = contest.fit(smoothing)
    weight = np.exp(TEMPER * (evidence - evidence.max()))
    weight /= weight.sum()

    coefficients = _blend(fits, weight, basis, sample)
    # Between two near bounds a flat density fits best, and its mean need not be the sample's.
    if sample.mean is not None and (share := 1 - min(layout.nearness)):
        coefficients = _match_mean(coefficients, basis, sample, sample.mean, share)
    if sample.domain.mirror is not None:
        coefficients = (coefficients + coefficients[::-1]) / 2
    amplitude, length = np.exp(np.log([contest.amplitude, contest.length]) @ weight)
    return Baseline(sample, layout, basis, coefficients, float(amplitude) / smoothing, float(length), smoothing)


def _blend(fits: Array, weight: Array, basis: GradedBasis, sample: Sample) -> Array:
    """Average the fits, and give the result the tails of a prediction rather than of a best guess."""
    lowest = fits.min(axis=0)
    s = lowest - np.log(weight @ np.exp(BLEND_POWER * (lowest - fits)) + 1e-300) / BLEND_POWER

    # Below its typical height the log density is flattened, as Student's t flattens the normal. A place
    # counts as low only if it is so on the mesh's axis too: data over many decades are not one long tail.
    heights = np.array([s, s - np.log(basis.widths)])
    mass = np.exp(-heights[1])
    depth = np.maximum((heights - (heights @ mass / mass.sum())[:, None]).min(axis=0) + 0.5, 0)
    freedom = 0.8 * sample.size + 2.4
    s += 2 * freedom * (np.sqrt(1 + depth / freedom) - 1) - depth

    # Well beyond the data, each open tail falls at least exponentially.
    slopes, (low, high) = basis.slopes(s), widen(sample.extent, 0.7)
    left, right = np.maximum(np.interp([low, high], basis.knots, slopes) * [-1, 1], tail_floor(sample.extent))
    if basis.knots[-1] < sample.domain.upper:
        far = min(int(np.searchsorted(basis.knots, high)), len(slopes) - 1)
        slopes[far:] = np.maximum.accumulate(np.maximum(slopes[far:], right))
    if basis.knots[0] > sample.domain.lower:
        far = max(int(np.searchsorted(basis.knots, low)) - 1, 0)
        slopes[far::-1] = np.minimum.accumulate(np.minimum(slopes[far::-1], -left))
    return basis.from_slopes(slopes)


def _match_mean(coefficients: Array, basis: GradedBasis, sample: Sample, mean: float, share: float) -> Array:
    """Tilt the density this `share` of the way to the sample mean, leaving the slopes of its far tails alone."""
    tilt = np.tanh(basis.sites / max(-basis.knots[0], basis.knots[-1]) * 3)
    tilt[0], tilt[-1] = tilt[1], tilt[-2]
    nodes, weights = quadrature(with_tails(basis.knots, sample.domain, 30 / tail_floor(sample.extent)), 5)
    s, lean = basis.values(np.array([coefficients, tilt]).T, nodes).T
    offset = nodes - mean
    sides = weights * np.maximum([offset, -offset], 0)
    amount = 0.0
    for _ in range(50):
        integrals = LogIntegrals(sides, s + amount * lean)
        (above, below), (pull_above, pull_below) = integrals.values, integrals.means(lean[:, None])[:, 0]
        amount += min(max((above - below) / (pull_above - pull_below), -3), 3)
        if abs(above - below) < 1e-5:
            break
    return coefficients + share * amount * tilt
