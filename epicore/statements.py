"""Soft information: what an expert can say about the quantity."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from .conditions import Average, Concave, Condition, Divergence, Landmark, LogAverage, Mirrored, Monotone, OnePeak, Spread
from .density import SplineDensity
from .distribution import HALF_LINE
from .errors import InputError
from .observations import LARGEST, Array
from .sample import Domain, Frame

INF = np.inf
AS_GOOD_AS_ZERO = 1e-6  # of the density's natural size, 1/scale; exp(-s) itself never reaches zero


class Statement:
    """A new kind overrides what applies to it, and `__str__` to say it in plain words."""

    def excluded(self) -> list[tuple[float, float]]:
        """Ranges that hold no mass at all."""
        return []

    def conditions(self, domain: Domain, frame: Frame) -> Iterator[Condition]:
        """What a density on `domain` must meet. `frame` gives the location and the scale of the data."""
        yield from ()

    def landmarks(self, domain: Domain, frame: Frame) -> Iterator[Landmark]:
        yield from ()

    def achieved(self, density: SplineDensity) -> float | None:
        """The value that `density` gives to the quantity which this statement bounds."""
        return None


def _number(value: Any, name: str, lowest: float = -LARGEST, highest: float = LARGEST) -> float:
    if not isinstance(value, Real) or not lowest <= float(value) <= highest:
        allowed = f"from {lowest:g} to {highest:g}" if highest < LARGEST else f"of at least {lowest:g}"
        raise InputError(f"{name} must be {'a finite number' if lowest == -LARGEST else f'a number {allowed}'}, not {value}.")
    return float(value)


def _ends(pair: Any, name: str, *, strict: bool = False) -> tuple[float, float]:
    """Two ends in order; an end that is None is infinite."""
    try:
        lower, upper = pair
    except (TypeError, ValueError):
        raise InputError(f"{name} takes a pair (lower, upper), not {pair!r}.") from None
    lower = -INF if lower in (None, -INF) else _number(lower, f"{name}'s lower bound")
    upper = INF if upper in (None, INF) else _number(upper, f"{name}'s upper bound")
    if lower > upper or (strict and lower == upper):
        raise InputError(f"{name}'s lower bound, {lower:.10g}, must be below its upper bound, {upper:.10g}.")
    return lower, upper


def _between(lower: float, upper: float, above: str = "at least", below: str = "at most", form: str = "{:.6g}") -> str:
    low, high = form.format(lower), form.format(upper)
    if lower == -INF:
        return "anything" if upper == INF else f"{below} {high}"
    return low if lower == upper else f"{above} {low}" if upper == INF else f"between {low} and {high}"


@dataclass(frozen=True)
class Support(Statement):
    """No mass lies outside."""

    lower: float | None = None
    upper: float | None = None

    def __post_init__(self) -> None:
        self.excluded()

    def excluded(self) -> list[tuple[float, float]]:
        lower, upper = _ends((self.lower, self.upper), "The support", strict=True)
        return [(-INF, lower), (upper, INF)]

    def __str__(self) -> str:
        return f"every value is {_between(*_ends((self.lower, self.upper), 'The support'))}"


@dataclass(frozen=True)
class Unimodal(Statement):
    """One peak, optionally inside `mode=(a, b)`."""

    mode: tuple[float | None, float | None] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "mode", None if self.mode is None else _ends(self.mode, "The peak"))

    @property
    def bounds(self) -> tuple[float, float]:
        return _ends(self.mode or (None, None), "The peak")

    def conditions(self, domain: Domain, frame: Frame) -> Iterator[Condition]:
        lower, upper = self.bounds
        if lower > domain.upper or upper < domain.lower:
            raise InputError(f"The peak cannot be {_between(lower, upper)}: that is outside the support.", [self])
        if lower > domain.lower:
            yield Monotone(domain.lower, lower, 1)
        if upper < domain.upper:
            yield Monotone(upper, domain.upper, -1)
        if lower < upper:
            yield OnePeak()

    def landmarks(self, domain: Domain, frame: Frame) -> Iterator[Landmark]:
        if self.mode:
            yield Landmark(*self.bounds)

    def achieved(self, density: SplineDensity) -> float:
        return density.mode()

    def __str__(self) -> str:
        lower, upper = self.bounds
        place = f"at {lower:.6g}" if lower == upper else _between(lower, upper, "above", "below")
        return "there is one peak" + ("" if place == "anything" else f", {place}")


@dataclass(frozen=True)
class LogConcave(Statement):
    """One peak, with tails that fall at least exponentially. The thesis calls this unimodal."""

    def conditions(self, domain: Domain, frame: Frame) -> Iterator[Condition]:
        yield Concave()

    def __str__(self) -> str:
        return "there is one peak with light tails (log-concave)"


@dataclass(frozen=True)
class _Trend(Statement):
    over: tuple[float | None, float | None] | None = None
    sign: ClassVar[int]

    def __post_init__(self) -> None:
        object.__setattr__(self, "over", None if self.over is None else _ends(self.over, "The range", strict=True))

    @property
    def bounds(self) -> tuple[float, float]:
        return _ends(self.over or (None, None), "The range")

    def conditions(self, domain: Domain, frame: Frame) -> Iterator[Condition]:
        start, end = max(self.bounds[0], domain.lower), min(self.bounds[1], domain.upper)
        if np.isinf(end if self.sign > 0 else start):
            verb, side = ("rise", "an upper") if self.sign > 0 else ("fall", "a lower")
            raise InputError(f"A density can only {verb} throughout if it has {side} support bound. Add one.", [self])
        if start < end:
            yield Monotone(start, end, self.sign)

    def landmarks(self, domain: Domain, frame: Frame) -> Iterator[Landmark]:
        start, end = self.bounds
        yield Landmark(lower=min(end, domain.upper)) if self.sign > 0 else Landmark(upper=max(start, domain.lower))

    def __str__(self) -> str:
        place = _between(*self.bounds, "beyond", "up to").replace("anything", "throughout")
        return f"the density {'rises' if self.sign > 0 else 'falls'} {place}"


class Increasing(_Trend):
    """The density rises throughout, or only `over=(a, b)`."""

    sign = 1


class Decreasing(_Trend):
    """The density falls throughout, or only `over=(a, b)`."""

    sign = -1


@dataclass(frozen=True)
class Symmetric(Statement):
    """The density is its own mirror image about `center`."""

    center: float

    def __post_init__(self) -> None:
        _number(self.center, "The centre of symmetry")

    def conditions(self, domain: Domain, frame: Frame) -> Iterator[Condition]:
        yield Mirrored(self.center)

    def landmarks(self, domain: Domain, frame: Frame) -> Iterator[Landmark]:
        yield Landmark(self.center, self.center, 0.5)

    def __str__(self) -> str:
        return f"the density is symmetric about {self.center:.6g}"


class Bounded(Statement):
    """A number that lies between `lower` and `upper`. Either may be left out, and equal bounds pin it."""

    lower: float | None
    upper: float | None
    possible: ClassVar[tuple[float, float]] = (-LARGEST, LARGEST)

    @property
    def quantity(self) -> str:
        raise NotImplementedError

    @cached_property
    def bounds(self) -> tuple[float, float]:
        return _ends((self.lower, self.upper), self.quantity.capitalize())

    def __post_init__(self) -> None:
        if np.isinf(self.bounds).all():
            raise InputError(f"Give a lower bound, an upper bound or both for {self.quantity}.")
        for bound in filter(np.isfinite, self.bounds):
            _number(bound, f"A bound on {self.quantity}", *self.possible)

    def in_words(self, value: float) -> str:
        return f"{value:.6g}"

    def __str__(self) -> str:
        lower, upper = self.bounds
        low, high = self.in_words(lower), self.in_words(upper)
        return f"{self.quantity} is " + (
            low if lower == upper
            else f"at most {high}" if lower == -INF
            else f"at least {low}" if upper == INF
            else f"between {low} and {high}"
        )  # fmt: skip


@dataclass(frozen=True)
class Mean(Bounded):
    lower: float | None = None
    upper: float | None = None
    quantity = "the mean"

    def conditions(self, domain: Domain, frame: Frame) -> Iterator[Condition]:
        yield Average(lambda x: x, *self.bounds)

    def landmarks(self, domain: Domain, frame: Frame) -> Iterator[Landmark]:
        yield Landmark(*self.bounds)

    def achieved(self, density: SplineDensity) -> float:
        return density.mean()


@dataclass(frozen=True)
class StdDev(Bounded):
    lower: float | None = None
    upper: float | None = None
    quantity = "the standard deviation"
    possible = (0, LARGEST)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.upper == 0:
            raise InputError("The standard deviation of a density cannot be zero.")

    def conditions(self, domain: Domain, frame: Frame) -> Iterator[Condition]:
        yield Spread(max(self.bounds[0], 0), self.bounds[1])

    def landmarks(self, domain: Domain, frame: Frame) -> Iterator[Landmark]:
        yield Landmark(spread=(max(self.bounds[0], 0), self.bounds[1]))

    def achieved(self, density: SplineDensity) -> float:
        return density.std()


@dataclass(frozen=True)
class Moment(Bounded):
    """The mean of X to the power `order`."""

    order: int
    lower: float | None = None
    upper: float | None = None

    def __post_init__(self) -> None:
        if _number(self.order, "A moment's order", 1, 8) % 1:
            raise InputError(f"A moment's order must be a whole number, not {self.order}.")
        super().__post_init__()

    @property
    def quantity(self) -> str:
        return f"the moment of order {self.order:g}"

    def conditions(self, domain: Domain, frame: Frame) -> Iterator[Condition]:
        yield Average(lambda x: x ** int(self.order), *self.bounds)

    def landmarks(self, domain: Domain, frame: Frame) -> Iterator[Landmark]:
        lower, upper = np.sign(self.bounds) * np.abs(self.bounds) ** (1 / self.order)
        if self.order % 2 == 0:
            lower = lower if lower > 0 else -abs(upper)
            lower, upper = (lower, upper) if frame.center >= 0 else (-upper, -lower)
        yield Landmark(lower, upper)

    def achieved(self, density: SplineDensity) -> float:
        return density.moment(self.order)


def _chance(start: float, end: float, lower: float, upper: float) -> Iterator[Condition]:
    """Bounds of 0 and 1 say nothing or exclude a range, so only those between become conditions."""
    lower, upper = lower if 0 < lower < 1 else -INF, upper if 0 < upper < 1 else INF
    if (lower, upper) != (-INF, INF):
        yield Average(lambda x: ((start < x) & (x < end)) * 1.0, lower, upper, (start, end))


@dataclass(frozen=True)
class Quantile(Bounded):
    """The value with probability `p` below it."""

    p: float
    lower: float | None = None
    upper: float | None = None

    def __post_init__(self) -> None:
        _number(self.p, "A quantile's probability", 0, 1)
        super().__post_init__()

    @property
    def quantity(self) -> str:
        return "the median" if self.p == 0.5 else f"the {100 * self.p:.6g}% point"

    def excluded(self) -> list[tuple[float, float]]:
        return [(-INF, self.bounds[0])] if self.p == 0 else [(self.bounds[1], INF)] if self.p == 1 else []

    def conditions(self, domain: Domain, frame: Frame) -> Iterator[Condition]:
        lower, upper = self.bounds
        if self.p in (0, 1) and not lower <= (domain.upper if self.p else domain.lower) <= upper:
            raise InputError(f"{self.quantity.capitalize()} is a bound of the support. State it as that.", [self])
        if lower == upper:
            yield from _chance(-INF, lower, self.p, self.p)
            return
        if lower > -INF:
            yield from _chance(-INF, lower, 0, self.p)
        if upper < INF:
            yield from _chance(-INF, upper, self.p, 1)

    def landmarks(self, domain: Domain, frame: Frame) -> Iterator[Landmark]:
        yield Landmark(*self.bounds, self.p)

    def achieved(self, density: SplineDensity) -> float:
        return float(density.ppf(self.p))


@dataclass(frozen=True)
class Probability(Bounded):
    """The probability of a value inside `interval=(a, b)`; either end may be infinite."""

    interval: tuple[float, float]
    lower: float | None = None
    upper: float | None = None
    possible = (0, 1)

    def __post_init__(self) -> None:
        object.__setattr__(self, "interval", _ends(self.interval, "The range", strict=True))
        if np.isinf(self.interval).all():
            raise InputError("A probability's range needs at least one finite end.")
        super().__post_init__()

    @property
    def quantity(self) -> str:
        return f"the chance of a value {_between(*self.interval, 'above', 'below')}"

    def in_words(self, value: float) -> str:
        return f"{100 * value:.6g}%"

    def excluded(self) -> list[tuple[float, float]]:
        start, end = self.interval
        return [(start, end)] if self.upper == 0 else [(-INF, start), (end, INF)] if self.lower == 1 else []

    def conditions(self, domain: Domain, frame: Frame) -> Iterator[Condition]:
        yield from _chance(*self.interval, *self.bounds)

    def landmarks(self, domain: Domain, frame: Frame) -> Iterator[Landmark]:
        (start, end), (lower, upper) = self.interval, self.bounds
        if lower == upper and (start <= domain.lower or end >= domain.upper):
            yield Landmark(end, end, lower) if start <= domain.lower else Landmark(start, start, 1 - lower)
        elif start <= domain.lower:
            yield from [Landmark(upper=end, p=lower)] * (lower > 0) + [Landmark(lower=end, p=upper)] * (upper < 1)
        elif end >= domain.upper:
            yield from [Landmark(lower=start, p=1 - lower)] * (lower > 0)
            yield from [Landmark(upper=start, p=1 - upper)] * (upper < 1)
        else:
            if lower > 0:
                yield Landmark(start, end, spread=(0, (end - start) / lower / 2))
            if upper < 1:
                yield from (Landmark(start, start), Landmark(end, end))

    def achieved(self, density: SplineDensity) -> float:
        below, above = density.cdf(self.interval), density.sf(self.interval)
        return float(below[1] - below[0] if below[0] < 0.5 else above[0] - above[1])


@dataclass(frozen=True)
class DensityAt(Bounded):
    """The height of the density at `x`. It may be zero only on a support bound."""

    x: float
    lower: float | None = None
    upper: float | None = None
    possible = (0, LARGEST)

    def __post_init__(self) -> None:
        _number(self.x, "The place of a density value")
        super().__post_init__()

    @property
    def quantity(self) -> str:
        return f"the density at {self.x:.6g}"

    def conditions(self, domain: Domain, frame: Frame) -> Iterator[Condition]:
        lower, upper = self.bounds
        if not domain.lower <= self.x <= domain.upper:
            if lower > 0:
                raise InputError(f"The density at {self.x:.6g} is zero: that is outside the support.", [self])
            return
        if upper == 0 and domain.lower < self.x < domain.upper:
            raise InputError("The density can be zero only on a support bound. Give a small positive limit.", [self])
        limits = np.log(lower) if lower > 0 else -INF, np.log(upper or AS_GOOD_AS_ZERO / frame.scale)
        yield LogAverage(np.array([self.x], dtype=float), np.ones(1), *limits)

    def landmarks(self, domain: Domain, frame: Frame) -> Iterator[Landmark]:
        lower, upper = self.bounds
        if self.x in (domain.lower, domain.upper) and upper < INF:
            # A density that rises in a straight line from the bound reaches the limit this far inside it.
            inside = np.clip(upper * frame.scale, AS_GOOD_AS_ZERO, 0.1) * frame.scale
            x = self.x + (inside if self.x == domain.lower else -inside)
            yield Landmark(x, x)
        if lower > 0:
            yield Landmark(self.x, self.x, spread=(0, 0.5 / lower))

    def achieved(self, density: SplineDensity) -> float:
        return float(density.pdf(self.x))


@dataclass(frozen=True)
class NearReference(Statement):
    """KL(reference ‖ estimate) is at most `max_kl`, with the reference cut to the support and renormalised."""

    reference: Any
    max_kl: float
    name: str = "the reference"
    _cuts: dict[tuple[float, float], tuple[Array, Array, float]] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def __post_init__(self) -> None:
        _number(self.max_kl, "The KL limit", 1e-5)
        if not all(hasattr(self.reference, method) for method in ("logpdf", "cdf", "sf", "ppf", "isf", "mean", "support")):
            raise InputError("The reference must be a frozen continuous SciPy distribution or another estimate.")

    def share_inside(self, lower: float, upper: float) -> float:
        """How much of the reference is left when it is cut to these bounds."""
        below = float(self.reference.cdf(upper) - self.reference.cdf(lower))
        return below if self.reference.cdf(lower) < 0.5 else float(self.reference.sf(lower) - self.reference.sf(upper))

    def _cut(self, lower: float, upper: float) -> tuple[Array, Array, float]:
        """Points and probabilities of the cut reference, and its mean log density."""
        if (lower, upper) not in self._cuts:
            reference, share = self.reference, self.share_inside(lower, upper)
            if np.isnan(share):
                raise InputError("The reference's parameters do not define a distribution.", [self])
            if share < 1e-9:
                raise InputError("The reference lies outside the support. Move one of them.", [self])
            if np.isinf(upper - lower) and not np.isfinite(reference.mean()):
                raise InputError("The reference has no mean, so its KL distance is infinite. Bound the support.", [self])
            p, weights = HALF_LINE
            below, above = reference.cdf(lower) + share * p, reference.sf(upper) + share * p[::-1]
            rest = np.concatenate([reference.sf(lower) - share * p, above])
            below = np.concatenate([below, reference.cdf(upper) - share * p[::-1]])
            x = np.concatenate([reference.ppf(below[below <= 0.5]), reference.isf(rest[below > 0.5])])
            x, weights = np.clip(x, lower, upper), np.concatenate([weights, weights[::-1]])
            height = reference.logpdf(x) - np.log(share)
            keep = np.isfinite(height)
            weights = weights[keep] / weights[keep].sum()
            self._cuts[lower, upper] = x[keep], weights, float(weights @ height[keep])
        return self._cuts[lower, upper]

    def conditions(self, domain: Domain, frame: Frame) -> Iterator[Condition]:
        x, weights, own = self._cut(domain.lower, domain.upper)
        yield Divergence(x, weights, own - self.max_kl, INF, self.max_kl)

    def landmarks(self, domain: Domain, frame: Frame) -> Iterator[Landmark]:
        x, weights, _ = self._cut(domain.lower, domain.upper)
        tail = min(self.max_kl / 10, 0.005)
        levels = [tail, 0.05, 0.25, 0.5, 0.75, 0.95, 1 - tail]
        places = np.interp([*levels, 10 * tail, 1 - 10 * tail], np.cumsum(weights) - weights / 2, x)
        yield from (Landmark(at, at, p) for at, p in zip(places, levels, strict=False))
        # Where the reference stops short inside the support, the estimate needs a steep edge.
        for edge, inside in zip(self.reference.support(), places[-2:], strict=True):
            if domain.lower < edge < domain.upper and self.max_kl < 0.1:
                yield Landmark(edge, edge, spread=(0, max(abs(inside - edge), 1e-4 * np.ptp(places))))

    def achieved(self, density: SplineDensity) -> float:
        x, weights, own = self._cut(*density.support())
        return float(own - weights @ density.logpdf(x))

    def __str__(self) -> str:
        return f"the density is within a KL distance of {self.max_kl:.3g} of {self.name}"
