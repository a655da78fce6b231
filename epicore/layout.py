"""The automatic mesh for a sample, and the functions on it that shapes are built from."""

from __future__ import annotations

from dataclasses import dataclass
from math import asinh, exp

import numpy as np

from .mesh import Focus, widen
from .observations import Array
from .sample import Sample

MARGIN = 1.3  # how far the mesh reaches beyond the data, along asinh(z)
INSIDE_NEAREST = 6.0  # a power law at a bound is followed this many times closer than the nearest value
BOUND_GRADING = 0.35  # knots per factor of e in the distance to a bound, relative to the bulk's spacing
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
    stretch: float

    @classmethod
    def of(cls, sample: Sample, landmarks: Array = NOWHERE, stretch: float = 0) -> Layout:
        """The layout that covers the data and the `landmarks`, and `stretch` more along asinh(z)."""
        domain, margin = sample.domain, MARGIN + 1.5 / sample.size
        extent = widen((landmarks.min(initial=sample.extent[0]), landmarks.max(initial=sample.extent[1])), stretch)
        marks, reach = np.concatenate([sample.marks, landmarks]), widen(extent, margin)
        foci, gaps, nearness = [Focus(0.0, 1.0)], [], []
        for sign, bound, extreme in ((-1, domain.lower, extent[0]), (1, domain.upper, extent[1])):
            near = min(max(2 - 2 * sign * (asinh(bound) - asinh(extreme)) / margin, 0), 1)
            # The density may follow a power law towards a bound, down to well inside the nearest value.
            distance = np.abs(bound - marks)
            gap = max(float(distance.min(where=distance > 0, initial=np.inf)) / INSIDE_NEAREST / exp(stretch), 1e-9)
            if near:
                foci.append(Focus(bound, gap, BOUND_GRADING))
            gaps.append(gap if near else np.inf)
            nearness.append(near)
        span = max(reach[0], domain.lower), min(reach[1], domain.upper)
        spacing = min(max(0.3 * (sample.size / 50) ** -0.2, 0.09), 0.3)
        return cls(extent, tuple(foci), span, spacing, (gaps[0], gaps[1]), (nearness[0], nearness[1]), stretch)


def base_columns(z: Array, sample: Sample, layout: Layout) -> dict[str, Array]:
    """The functions that shapes are built on, at `z`. Those of a bound out of reach are zero."""
    lower = np.log1p(z / (layout.gaps[0] - sample.domain.lower))
    upper = np.log1p(-z / (layout.gaps[1] + sample.domain.upper))
    logit = lower - upper
    return {
        "line": z, "square": z * z, "hyperbola": np.hypot(z, 1), "asinh": np.arcsinh(z), "student": np.log1p(z * z),
        "lower": lower, "upper": upper, "logit": logit, "logit2": logit * logit,
    }  # fmt: skip


def tail_floor(extent: tuple[float, float]) -> float:
    """The gentlest slope allowed to a far tail."""
    return 1 / (extent[1] - extent[0])
