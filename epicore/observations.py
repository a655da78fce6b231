"""Hard data: values known exactly, or only to lie in an interval."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from .errors import InputError

Array = NDArray[Any]

MOST_POINTS = 1024
MOST_INTERVALS = 300
LARGEST = 1e100  # beyond it, the squares and cubes in moments overflow


def as_vector(values: ArrayLike, name: str) -> Array:
    """A read-only copy of `values` as one column of floats."""
    if np.ma.is_masked(values):
        raise InputError(f"The {name} have masked entries. Remove them first.")
    try:
        if np.asarray(values).dtype.kind in "cmM":
            raise TypeError("got complex numbers, dates or durations")
        vector = np.array(values, dtype=float, ndmin=1)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {name} must be real numbers: {error}.") from None
    if vector.size not in (0, max(vector.shape)):
        raise InputError(f"The {name} must be one column of numbers, not a table of shape {vector.shape}.")
    vector = vector.ravel()
    vector.flags.writeable = False
    return vector


@dataclass(frozen=True, eq=False)
class Tally:
    """Distinct intervals, and how many observations each stands for."""

    lower: Array
    upper: Array
    count: Array


class Observations:
    """Each value lies in its interval: equal ends are exact, and an infinite end is censored.

    `rows` numbers the values in messages; it defaults to 1, 2, 3 and so on.
    """

    def __init__(self, lower: ArrayLike, upper: ArrayLike, *, rows: ArrayLike | None = None) -> None:
        self.lower = as_vector(lower, "data")
        self.upper = self.lower if upper is lower else as_vector(upper, "data")
        self._rows = None if rows is None else np.asarray(rows)
        if len(self.lower) != len(self.upper):
            raise InputError(f"There are {len(self.lower)} lower ends but {len(self.upper)} upper ends.")
        self.refuse(np.isnan(self.lower) | np.isnan(self.upper), "is missing (NaN). Remove it or fill it in")
        self.refuse(self.lower > self.upper, "has its lower end above its upper end")
        self.refuse(np.isinf(self.lower) & np.isinf(self.upper), "is infinite. Remove it, or give it a finite end")
        self.refuse(np.abs(self.marks) > LARGEST, f"is beyond ±{LARGEST:g}. Change the unit")

    @classmethod
    def of(cls, data: ArrayLike | Observations, resolution: float | None = None) -> Observations:
        """`data` as observations. With a `resolution`, each exact value stands for all that round to it."""
        exact = data if isinstance(data, Observations) else cls(data, data)
        if resolution is None:
            return exact
        if not 0 < resolution < np.inf:
            raise InputError(f"The resolution must be a positive number, not {resolution}.")
        half = np.where(exact.lower == exact.upper, resolution / 2, 0)
        return cls(exact.lower - half, exact.upper + half, rows=exact._rows)

    def __len__(self) -> int:
        return len(self.lower)

    def __repr__(self) -> str:
        return f"<Observations: {len(self)} values>"

    def refuse(self, faulty: NDArray[np.bool_], problem: str) -> None:
        if faulty.any():
            raise InputError(f"{self.describe(faulty)} {problem}.")

    def describe(self, chosen: NDArray[np.bool_]) -> str:
        """Name the first chosen row by its number and value, and count the rest."""
        index, others = int(chosen.argmax()), int(chosen.sum()) - 1
        low, high = self.lower[index], self.upper[index]
        value = f"{low:.10g} to {high:.10g}" if low < high or low > high else f"{high if np.isnan(high) else low:.10g}"
        row = index + 1 if self._rows is None else self._rows[index]
        return f"Row {row} ({value})" + (f", like {others} more," if others else "")

    @cached_property
    def marks(self) -> Array:
        """One value for each observation: its middle, or its finite end."""
        return middles(self.lower, self.upper)

    @cached_property
    def exact(self) -> bool:
        return bool((self.lower == self.upper).all())

    @cached_property
    def mean(self) -> float | None:
        """The sample mean; None where censoring or unequal intervals leave it undefined."""
        if self.exact:
            return float(self.lower.mean()) if len(self) else None
        width = self.upper - self.lower
        even = np.isfinite(width).all() and np.ptp(width) <= 1e-6 * width.max()
        return float(self.marks.mean()) if even else None

    @cached_property
    def hull(self) -> tuple[float, float]:
        """The highest lower bound and the lowest upper bound that leave room for every observation."""
        return float(self.upper.min(initial=np.inf)), float(self.lower.max(initial=-np.inf))

    @cached_property
    def tally(self) -> Tally:
        """The observations in bounded size, so that a fit costs the same for any number of rows."""
        if self.exact:
            points, count = _thin(*np.unique(self.lower, return_counts=True))
            return Tally(points, points, count)
        lower, upper = self.lower, self.upper
        for places in (MOST_INTERVALS // 2, 23):  # 23 places allow no more than MOST_INTERVALS pairs
            if len(_distinct(lower[lower < upper], upper[lower < upper])[0]) <= MOST_INTERVALS:
                break
            lower, upper = _snap(self.lower, self.upper, places)
        wide = lower < upper
        points, point_count = _thin(*np.unique(lower[~wide], return_counts=True))
        lower, upper, count = _distinct(lower[wide], upper[wide])
        return Tally(np.append(points, lower), np.append(points, upper), np.append(point_count, count))


def middles(lower: Array, upper: Array) -> Array:
    if upper is lower:
        return lower
    return (np.where(np.isinf(lower), upper, lower) + np.where(np.isinf(upper), lower, upper)) / 2


def _distinct(lower: Array, upper: Array) -> tuple[Array, Array, Array]:
    """The different intervals, and how often each occurs."""
    order = np.lexsort((upper, lower))
    lower, upper = lower[order], upper[order]
    starts = np.flatnonzero(np.append(True, (lower[1:] != lower[:-1]) | (upper[1:] != upper[:-1]))[: len(lower)])
    return lower[starts], upper[starts], np.diff(starts, append=len(lower))


def _thin(points: Array, count: NDArray[np.number]) -> tuple[Array, Array]:
    """Merge neighbours among many sorted points into their mean, keeping the extremes and the gaps."""
    if len(points) <= MOST_POINTS:
        return points, count.astype(float)
    rank = np.cumsum(count)
    by_rank = np.searchsorted(rank, rank[-1] * expit(np.linspace(-1, 1, MOST_POINTS // 2) * np.log(rank[-1])))
    by_value = np.searchsorted(points, np.linspace(points[by_rank[128]], points[by_rank[-128]], MOST_POINTS // 2))
    starts = np.unique(np.concatenate([[0, 1, len(points) - 1], by_rank, by_value]))
    total = np.add.reduceat(count, starts).astype(float)
    offsets = points - np.repeat(points[starts], np.diff(starts, append=len(points)))
    return points[starts] + np.add.reduceat(offsets * count, starts) / total, total


def _snap(lower: Array, upper: Array, places: int) -> tuple[Array, Array]:
    """Move the ends of many distinct intervals to a grid. One that spans no grid step becomes a point."""
    ends = np.concatenate([lower[lower < upper], upper[lower < upper]])
    grid = np.unique(np.quantile(ends[np.isfinite(ends)], np.linspace(0, 1, places)))
    low, high = (np.searchsorted((grid[1:] + grid[:-1]) / 2, end) for end in (lower, upper))
    wide, middle = (high - low > 1) | np.isinf(upper - lower), middles(lower, upper)
    return (
        np.where(wide, np.where(np.isinf(lower), lower, grid[low]), middle),
        np.where(wide, np.where(np.isinf(upper), upper, grid[high]), middle),
    )
