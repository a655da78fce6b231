"""The data as the solver sees them: inside the support, and free of their unit and offset."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from .errors import InputError
from .observations import Array, Tally, middles

T = TypeVar("T", float, Array)

WILD = 6.0  # values beyond this many bulk widths from the median do not set the scale


@dataclass(frozen=True)
class Domain:
    """Where mass may lie, and the point about which it is symmetric, if any."""

    lower: float = -np.inf
    upper: float = np.inf
    mirror: float | None = None


@dataclass(frozen=True)
class Frame:
    """Standard coordinates z, and the way back to the user's x."""

    center: float
    scale: float

    def z(self, x: T) -> T:
        return (x - self.center) / self.scale

    def x(self, z: T) -> T:
        return self.center + self.scale * z


@dataclass(frozen=True)
class Sample:
    """Weighted intervals in standard coordinates. `mean` is the sample mean there, if it has one."""

    frame: Frame
    domain: Domain
    lower: Array
    upper: Array
    count: Array
    mean: float | None

    @classmethod
    def standardise(cls, tally: Tally, domain: Domain, mean: float | None) -> Sample:
        lower, upper = _widen_ties(tally, domain)
        lower, upper, count = np.maximum(lower, domain.lower), np.minimum(upper, domain.upper), tally.count
        if domain.mirror is not None:
            twice = 2 * domain.mirror
            lower, upper = np.concatenate([lower, twice - upper]), np.concatenate([upper, twice - lower])
            count, mean = np.tile(count, 2) / 2, None
        frame = _bulk(lower, upper, count, domain.mirror)
        standard = Domain(frame.z(domain.lower), frame.z(domain.upper), None if domain.mirror is None else 0.0)
        return cls(frame, standard, frame.z(lower), frame.z(upper), count, None if mean is None else frame.z(mean))

    @cached_property
    def size(self) -> float:
        return float(self.count.sum())

    @cached_property
    def marks(self) -> Array:
        return middles(self.lower, self.upper)

    @cached_property
    def extent(self) -> tuple[float, float]:
        """How far the data reach. Where many are censored, the unseen values lie well past the last seen."""
        low, high = min(self.marks.min(), -1.0), max(self.marks.max(), 1.0)
        below, above = (self.count @ np.isinf(end) / self.size for end in (self.lower, self.upper))
        return float(low / (1 - below) ** 1.5), float(high / (1 - above) ** 1.5)


def _widen_ties(tally: Tally, domain: Domain) -> tuple[Array, Array]:
    """A tied value, or one on a bound, was rounded: it stands for an interval as wide as the recording step."""
    lower, upper, exact = tally.lower, tally.upper, tally.lower == tally.upper
    if np.isinf(upper).all() or np.isinf(lower).all():
        raise InputError(
            "Every value is censored on the same side, so the data give no location. Add a finished trial."
        )
    on_bound = exact & ((lower == domain.lower) | (upper == domain.upper))
    tied = exact & (tally.count > 1)
    gaps = np.diff(np.unique(middles(lower, upper)))
    gaps = gaps[gaps > 4 * np.spacing(np.abs(lower[exact]).max(initial=0))]
    if len(gaps) == 0:
        if not exact.any():
            return lower, upper
        if tally.count.sum() == 1:
            raise InputError("One value shows no spread. Give at least two, or the resolution it was recorded to.")
        raise InputError(
            f"Every value is {lower[exact][0]:.10g}, so the data have no spread. "
            "Give the resolution: the smallest step that the instrument records."
        )
    step = np.where(on_bound, np.where(lower == domain.lower, gaps[0], gaps[-1]), tied * gaps.min())
    return lower - step / 2, upper + step / 2


def _bulk(lower: Array, upper: Array, count: Array, mirror: float | None) -> Frame:
    """The mean and standard deviation, after pulling wild values in to the bulk."""
    marks, share = middles(lower, upper), count / count.sum()
    blur = np.where(np.isinf(upper - lower), 0, upper - lower) / np.sqrt(12)
    median = _quantile(marks, share, 0.5) if mirror is None else mirror
    distance = np.hypot(marks - median, blur)
    width = max(_quantile(distance, share, 0.7), distance[distance > 0].min())
    offset = np.clip((marks - median) / width, -WILD, WILD)
    shift = float(share @ offset) if mirror is None else 0.0
    variance = share @ ((offset - shift) ** 2 + np.minimum(blur / width, WILD) ** 2)
    return Frame(median + width * shift, float(width * np.sqrt(variance)))


def _quantile(values: Array, share: Array, p: float) -> float:
    share = share[order := values.argsort()]
    return float(np.interp(p, share.cumsum() - share / 2, values[order]))
