"""Named distribution families, set by their own parameters or by a mean and a standard deviation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import gamma, log, pi, sqrt
from typing import Any

import numpy as np

from epicore import InputError

Pair = tuple[float, float]
STUDENT_FREEDOM = 5


@dataclass(frozen=True)
class Family:
    """`build` takes the module `scipy.stats` and the parameters; `matching` gives those for a mean and deviation."""

    parameters: tuple[str, ...]
    build: Callable[..., Any]
    matching: Callable[[float, float], tuple[float, ...]]
    needs: str = "a standard deviation above zero"


def _lognormal(mean: float, std: float) -> Pair:
    variance = log(1 + (std / mean) ** 2)
    return log(mean) - variance / 2, sqrt(variance)


def _weibull(mean: float, std: float) -> Pair:
    from scipy.optimize import brentq

    shape = brentq(lambda k: sqrt(gamma(1 + 2 / k) / gamma(1 + 1 / k) ** 2 - 1) - std / mean, 0.05, 1e4)
    return shape, mean / gamma(1 + 1 / shape)


def _beta(mean: float, std: float) -> Pair:
    size = mean * (1 - mean) / std**2 - 1
    return mean * size, (1 - mean) * size


POSITIVE = "a mean and a standard deviation above zero"
FAMILIES = {
    "normal": Family(("mean", "standard deviation"), lambda stats, m, s: stats.norm(m, s), lambda m, s: (m, s)),
    "lognormal": Family(("mean of log", "deviation of log"), lambda stats, m, s: stats.lognorm(s, scale=np.exp(m)), _lognormal, POSITIVE),
    "gamma": Family(("shape", "scale"), lambda stats, k, s: stats.gamma(k, scale=s), lambda m, s: ((m / s) ** 2, s * s / m), POSITIVE),
    "Weibull": Family(("shape", "scale"), lambda stats, k, s: stats.weibull_min(k, scale=s), _weibull, POSITIVE),
    "exponential": Family(("mean",), lambda stats, m: stats.expon(scale=m), lambda m, s: (m,), "a mean above zero"),
    "chi-square": Family(("degrees of freedom",), lambda stats, k: stats.chi2(k), lambda m, s: (m,), "a mean above zero"),
    "beta": Family(("alpha", "beta"), lambda stats, a, b: stats.beta(a, b), _beta, "a mean m from 0 to 1 and a variance below m(1 - m)"),
    "uniform": Family(("lowest", "highest"), lambda stats, a, b: stats.uniform(a, b - a), lambda m, s: (m - sqrt(3) * s, m + sqrt(3) * s)),
    "triangular": Family(
        ("lowest", "peak", "highest"),
        lambda stats, a, c, b: stats.triang((c - a) / (b - a), a, b - a),
        lambda m, s: (m - sqrt(6) * s, m, m + sqrt(6) * s),
    ),
    "Student t": Family(
        ("centre", "scale", "degrees of freedom"),
        lambda stats, m, s, k: stats.t(k, m, s),
        lambda m, s: (m, s * sqrt(1 - 2 / STUDENT_FREEDOM), STUDENT_FREEDOM),
    ),
    "Gumbel": Family(
        ("peak", "scale"), lambda stats, m, s: stats.gumbel_r(m, s), lambda m, s: (m - np.euler_gamma * s * sqrt(6) / pi, s * sqrt(6) / pi)
    ),
}


def _family(name: str) -> Family:
    if name not in FAMILIES:
        raise InputError(f"There is no family named “{name}”. The families are: {', '.join(FAMILIES)}.")
    return FAMILIES[name]


def matching(name: str, mean: float, std: float) -> tuple[float, ...]:
    """The parameters that give this mean and standard deviation. A one-parameter family takes only the mean."""
    family = _family(name)
    try:
        parameters = family.matching(mean, std)
        frozen(name, parameters)
    except (ValueError, ArithmeticError):
        parameters = ()
    if not parameters or std <= 0:
        raise InputError(f"The {name} family needs {family.needs}.")
    return parameters


@lru_cache(maxsize=64)
def frozen(name: str, parameters: tuple[float, ...]) -> Any:
    from scipy import stats  # half a second to import, and most fits have no reference

    family = _family(name)
    try:
        with np.errstate(all="ignore"):
            distribution = family.build(stats, *parameters)
            if np.isfinite(distribution.median()):
                return distribution
    except (TypeError, ArithmeticError):
        pass
    raise InputError(f"No {name} distribution has {describe(name, parameters)}.")


def describe(name: str, parameters: tuple[float, ...]) -> str:
    return ", ".join(f"{label} {value:.4g}" for label, value in zip(FAMILIES[name].parameters, parameters, strict=False))
