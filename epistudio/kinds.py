"""The kinds of statement that a study can hold. Each has a form, and a way to become `epicore` statements."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from math import inf
from typing import Any, Literal, NamedTuple

import epicore as ec

from .data.numbers import read_numbers
from .data.reading import read
from .methods.families import FAMILIES, describe, frozen, matching
from .words import round_to

Value = float | str | None
Values = Mapping[str, Any]
Scale = Literal["value", "spread", "percent", "density", "kl", "free"]


class Number(NamedTuple):
    """A slider with a box. `scale` picks its range; an `optional` one may be left empty."""

    name: str
    label: str
    scale: Scale = "value"
    optional: bool = False


class Choice(NamedTuple):
    name: str
    label: str
    options: Mapping[str, str]


class Text(NamedTuple):
    name: str
    label: str


Control = Number | Choice | Text


@dataclass(frozen=True)
class Kind:
    """`starting` gives first values from the data-only density, chosen so that they change little."""

    title: str
    help: str
    form: Callable[[Values], list[Control]]
    build: Callable[[Values], list[ec.Statement]]
    starting: Callable[[Guide], dict[str, Value]]
    note: Callable[[Values], str] = field(default=lambda values: "")
    revise: Callable[[Values, Values], Values] = field(default=lambda old, new: new)


class Guide(NamedTuple):
    """The size and place of the data, from which sliders take their ranges."""

    low: float
    high: float
    mean: float
    std: float

    def round(self, value: float) -> float:
        return round_to(value, self.std / 10)


def _range(scale: Scale, lower: str = "At least", upper: str = "At most") -> list[Control]:
    return [Number("lower", lower, scale, True), Number("upper", upper, scale, True)]


def _bounds(values: Values, unit: float = 1) -> dict[str, Any]:
    """The bounds as keywords. Empty where neither is given, and then there is nothing to state."""
    return {end: values[end] / unit for end in ("lower", "upper") if values.get(end) is not None}


def _bounded(statement: Callable[..., ec.Statement], *first: Any, bounds: dict[str, Any]) -> list[ec.Statement]:
    return [statement(*first, **bounds)] if bounds else []


def _percent(values: Values, *names: str) -> None:
    for name in names:
        if values.get(name) is not None and not 0 <= values[name] <= 100:
            raise ec.InputError(f"A percentage is from 0 to 100, not {values[name]:g}.")


def _quantile(values: Values) -> list[ec.Statement]:
    _percent(values, "percent")
    return _bounded(ec.Quantile, values["percent"] / 100, bounds=_bounds(values))


def _probability(values: Values) -> list[ec.Statement]:
    _percent(values, "lower", "upper")
    return _bounded(ec.Probability, (values.get("from"), values.get("to")), bounds=_bounds(values, 100))


SHAPES = {
    "unimodal": "One peak",
    "log-concave": "One peak, light tails",
    "decreasing": "Always falling",
    "increasing": "Always rising",
}
_SHAPES = {
    "unimodal": ec.Unimodal,
    "log-concave": ec.LogConcave,
    "decreasing": ec.Decreasing,
    "increasing": ec.Increasing,
}


def _reference_form(values: Values) -> list[Control]:
    parameters = FAMILIES[values["family"]].parameters
    numbers = [Number("mean", "Mean"), Number("std", "Std. dev.", "spread")][: len(parameters)]
    if values["by"] == "parameters":
        numbers = [Number(f"p{index}", label.capitalize(), "free") for index, label in enumerate(parameters)]
    return [
        Choice("family", "Family", {name: name[0].upper() + name[1:] for name in FAMILIES}),
        Choice("by", "Set by", {"moments": "by mean and s.d.", "parameters": "by parameters"}),
        *numbers,
        Number("kl", "KL limit", "kl"),
    ]


def _parameters(values: Values) -> tuple[float, ...]:
    if values["by"] == "moments":
        return matching(values["family"], values["mean"], values["std"])
    return tuple(values[f"p{index}"] for index in range(len(FAMILIES[values["family"]].parameters)))


def _reference(values: Values) -> list[ec.Statement]:
    name, parameters = values["family"], _parameters(values)
    return [ec.NearReference(frozen(name, parameters), values["kl"], f"the {name} with {describe(name, parameters)}")]


def _keep_reference(old: Values, new: Values) -> Values:
    """On a change of family, or of the way to set it, keep the reference where it was."""
    if (old["family"], old["by"]) == (new["family"], new["by"]):
        return new
    try:
        before = frozen(old["family"], _parameters(old))
        if old["by"] == "parameters" and before.std() < inf:
            new = {**new, "mean": float(f"{before.mean():.6g}"), "std": float(f"{before.std():.6g}")}
        parameters = matching(new["family"], new["mean"], new["std"])
    except ec.InputError:
        parameters = (1.0, 2.0, 3.0)
    return {**new, **{f"p{index}": float(f"{value:.6g}") for index, value in enumerate(parameters)}}


def _kl_in_words(values: Values) -> str:
    """A KL limit k allows a normal to shift by sqrt(2k) of its deviation."""
    kl = max(values["kl"], 0)
    closeness = (
        "Almost the same" if kl < 0.02 else "Close" if kl < 0.2 else "Roughly alike" if kl < 1 else "Loosely related"
    )
    return f"{closeness}: like bell curves whose peaks differ by {(2 * kl) ** 0.5:.2g} s.d."


@lru_cache(maxsize=16)
def _earlier_fit(text: str) -> ec.Estimate:
    table = read(re.sub(r"[;\s]+|, +", "\n", text.strip(" ,")).encode(), separator="none", header=0).table
    values, side, _ = read_numbers(table, table.names[0], table.column(table.names[0]), None)
    ec.Observations(values, values)  # names any value that is no number
    lower, upper = values.copy(), values.copy()
    lower[side < 0], upper[side > 0] = -inf, inf
    return ec.fit(ec.Observations(lower, upper), [ec.Support(lower=0)] if values.min() >= 0 else [])


def _earlier(values: Values) -> list[ec.Statement]:
    if not values["data"].strip():
        return []
    return [ec.NearReference(_earlier_fit(values["data"]), values["kl"], "the earlier test")]


@lru_cache(maxsize=16)
def _saved_fit(text: str) -> ec.Distribution:
    return ec.SplineDensity.from_text(text)


KINDS = {
    "shape": Kind(
        "Shape",
        "One peak is unimodality. With light tails it is log-concavity, which the thesis calls unimodal. "
        "Always falling needs a lower limit, and always rising an upper one.",
        lambda v: [Choice("shape", "Shape", SHAPES)],
        lambda v: [_SHAPES[v["shape"]]()],
        lambda guide: {"shape": "unimodal"},
    ),
    "support": Kind(
        "Hard limits",
        "Support bounds: a value outside them is impossible, not merely unlikely.",
        lambda v: _range("value", "Cannot be below", "Cannot be above"),
        lambda v: _bounded(ec.Support, bounds=_bounds(v)),
        lambda guide: {"lower": 0.0 if guide.low >= 0 else guide.round(guide.low - guide.std), "upper": None},
    ),
    "mean": Kind(
        "Mean",
        "Bounds on the long-run average of many trials. Equal bounds pin it.",
        lambda v: _range("value"),
        lambda v: _bounded(ec.Mean, bounds=_bounds(v)),
        lambda guide: {"lower": None, "upper": guide.round(guide.mean + guide.std)},
    ),
    "order": Kind(
        "Means in order",
        "Progressive bounds, as in the thesis: each group's fitted mean bounds the next. Fitted jointly, groups in "
        "the wrong order meet between their means instead.",
        lambda v: [
            Choice("means", "Direction", {"increasing": "Rising", "decreasing": "Falling"}),
            Choice("method", "Method", {"progressive": "progressively", "joint": "jointly"}),
            Number("gap", "Gap", "spread"),
        ],
        lambda v: [],
        lambda guide: {"means": "increasing", "method": "progressive", "gap": 0.0},
    ),
    "reference": Kind(
        "Near a reference",
        "Keeps the Kullback-Leibler (KL) divergence from a known density to the estimate within a limit.",
        _reference_form,
        _reference,
        lambda guide: {
            "family": "normal",
            "by": "moments",
            "mean": guide.round(guide.mean),
            "std": guide.round(guide.std),
            "kl": 0.5,
        },
        _kl_in_words,
        _keep_reference,
    ),
    "quantile": Kind(
        "Percentile",
        "A quantile: the value that this share of trials falls below. 50% is the median.",
        lambda v: [Number("percent", "Share below, %", "percent"), *_range("value")],
        _quantile,
        lambda guide: {
            "percent": 50.0,
            "lower": guide.round(guide.mean - guide.std),
            "upper": guide.round(guide.mean + guide.std),
        },
    ),
    "probability": Kind(
        "Chance of a range",
        "The probability that one trial falls in a range. Leave an end empty for “above” or “below”.",
        lambda v: [
            Number("from", "From", optional=True),
            Number("to", "To", optional=True),
            *_range("percent", "At least, %", "At most, %"),
        ],
        _probability,
        lambda guide: {"from": guide.round(guide.mean + guide.std), "to": None, "lower": None, "upper": 25.0},
    ),
    "std": Kind(
        "Spread",
        "Bounds on the standard deviation of single trials.",
        lambda v: _range("spread"),
        lambda v: _bounded(ec.StdDev, bounds=_bounds(v)),
        lambda guide: {"lower": None, "upper": guide.round(1.5 * guide.std)},
    ),
    "peak": Kind(
        "Place of the peak",
        "One peak, with the most likely value (the mode) inside these bounds.",
        lambda v: _range("value"),
        lambda v: [ec.Unimodal((v.get("lower"), v.get("upper")))],
        lambda guide: {"lower": guide.round(guide.mean - guide.std), "upper": guide.round(guide.mean + guide.std)},
    ),
    "trend": Kind(
        "Falls or rises over a range",
        "The density is monotone over part of its range, such as “falls beyond 40”.",
        lambda v: [
            Choice("trend", "Direction", {"decreasing": "Falls", "increasing": "Rises"}),
            Number("from", "From", optional=True),
            Number("to", "To", optional=True),
        ],
        lambda v: [_SHAPES[v["trend"]]((v.get("from"), v.get("to")))],
        lambda guide: {"trend": "decreasing", "from": guide.round(guide.mean + guide.std), "to": None},
    ),
    "symmetric": Kind(
        "Symmetric",
        "Values are as likely at any distance below the centre as at that distance above it.",
        lambda v: [Number("center", "About")],
        lambda v: [ec.Symmetric(v["center"])],
        lambda guide: {"center": guide.round(guide.mean)},
    ),
    "density": Kind(
        "Height of the density",
        "Bounds on the density at one value. On a hard limit, at most 0 makes the curve start from zero.",
        lambda v: [Number("x", "At"), *_range("density")],
        lambda v: _bounded(ec.DensityAt, v["x"], bounds=_bounds(v)),
        lambda guide: {"x": guide.round(guide.mean), "lower": None, "upper": float(f"{0.6 / guide.std:.2g}")},
    ),
    "moment": Kind(
        "Higher moment",
        "Bounds on the mean of a power of the value, taken about zero.",
        lambda v: [
            Choice("order", "Order", {f"{k}": f"Mean of x to the power {k}" for k in range(2, 9)}),
            *_range("free"),
        ],
        lambda v: _bounded(ec.Moment, int(v["order"]), bounds=_bounds(v)),
        lambda guide: {"order": "2", "lower": None, "upper": float(f"{guide.mean**2 + 2 * guide.std**2:.4g}")},
    ),
    "earlier data": Kind(
        "Near an earlier test",
        "Keeps the estimate within a KL limit of the density fitted to an earlier test's values.",
        lambda v: [Text("data", "The earlier values, with spaces between"), Number("kl", "KL limit", "kl")],
        _earlier,
        lambda guide: {"data": "", "kl": 0.1},
        _kl_in_words,
    ),
    "earlier fit": Kind(
        "Near an earlier fit",
        "Keeps the estimate within a KL limit of a fit from another group or study. The fit is copied in.",
        lambda v: [Number("kl", "KL limit", "kl")],
        lambda v: (
            [ec.NearReference(_saved_fit(v["fit"]), v["kl"], f"the earlier fit of {v.get('name')}")]
            if v.get("fit")
            else []
        ),
        lambda guide: {"fit": "", "name": "", "kl": 0.1},
        _kl_in_words,
    ),
}
COMMON = ("shape", "support", "mean", "order", "reference")


def check_form(kind: str, values: Values) -> None:
    """Raise `ValueError` unless the values fill in the kind's form. Whether they make sense is for the fit to say."""
    try:
        for control in KINDS[kind].form(values):
            value = values.get(control.name)
            expected = str if not isinstance(control, Number) else float | None if control.optional else float
            if not isinstance(value, expected) or (isinstance(control, Choice) and value not in control.options):
                raise KeyError(control.name)
    except KeyError as error:
        raise ValueError(f"a statement of kind “{kind}” cannot be read at {error}") from None
