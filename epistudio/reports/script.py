"""A Python script that reproduces a study's numbers with `epicore` alone. Users' text enters only as literals."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import fields
from textwrap import fill
from typing import Any

import numpy as np

import epicore as ec

from .. import __version__
from ..analysis import Analysis, Fit
from ..verdict import draws_for


def _code(value: Any) -> str:
    if isinstance(value, ec.Statement | ec.Mesh):
        given = [(each.name, getattr(value, each.name)) for each in fields(value) if each.init]
        arguments = ", ".join(f"{name}={_code(each)}" for name, each in given if each is not None)
        return f"ec.{type(value).__name__}({arguments})"
    if isinstance(value, ec.SplineDensity):
        return f"ec.SplineDensity.from_text({value.to_text()!r})"
    if isinstance(value, ec.Observations):
        return (
            _numbers(value.lower)
            if value.exact
            else f"ec.Observations({_numbers(value.lower)}, {_numbers(value.upper)})"
        )
    if isinstance(value, tuple):
        return f"({', '.join(map(_code, value))})"
    if hasattr(value, "dist"):
        return f"stats.{value.dist.name}({', '.join(map(_code, value.args))})"
    return repr(value.item() if isinstance(value, np.generic) else value)


def _numbers(values: Any) -> str:
    return fill(repr(values.tolist()), 110, subsequent_indent=" " * 8, break_on_hyphens=False)


def _statements(fits: Iterable[Fit]) -> str:
    lists = (", ".join(_code(each) for each in fit.sources if not isinstance(each, ec.OrderedMean)) for fit in fits)
    return "    [\n" + "".join(f"        [{each}],\n" for each in lists) + "    ],\n"


def script(analysis: Analysis) -> str:
    study, results = analysis.study, analysis.results
    stated = "".join(map(_statements, zip(*(each.fits for each in results), strict=True)))
    order = "".join(f"{name}={value!r}, " for name, value in (analysis.order or {}).items())
    groups = "".join(f"    {each.group.name!r}: {_code(each.group.observations)},\n" for each in results)

    def by_voice(function: str, extra: str = "") -> str:
        if order:
            return f"[ec.{function}_ordered(groups, each=each, {order}{extra}**options) for each in voices]"
        return (
            f"[[ec.{function}(data, soft, {extra}**options) for data, soft in zip(groups.values(), each)] for each in"
            " voices]"
        )

    origin = f"Epi-Spline Studio {__version__}" + ", on synthetic data" * study.synthetic
    text = f'''"""Reproduces a study made with {origin}."""

from math import inf

{"from scipy import stats" * ("stats." in stated)}
import epicore as ec

title = {study.title!r}
groups = {{
{groups}}}
# For each set of judgements, the statements about each group.
voices = [
{stated}]
weights = {list(analysis.weights)}
options = dict({", ".join(f"{name}={_code(value)}" for name, value in study.settings.options.items())})

fits = {by_voice("fit")}
estimates = {{name: ec.pool(members, weights) for name, members in zip(groups, zip(*fits))}}
for name, estimate in estimates.items():
    print(ascii(name), "mean", estimate.mean(), "std", estimate.std(), "5%, 50%, 95%", estimate.ppf([0.05, 0.5, 0.95]))
'''
    if requirement := study.requirement:
        tail, limit = "cdf" if requirement.side == "below" else "sf", requirement.limit
        text += f"""
bands = {by_voice("uncertainty", f"seed={study.settings.seed}, draws={draws_for(requirement)}, ")}
bounds = {{
    name: ec.pool_uncertainty(members, weights).{tail}({limit!r}, {2 * requirement.confidence - 1!r})
    for name, members in zip(groups, zip(*bands))
}}
for name, (low, high) in bounds.items():
    print(ascii(name), "share that meets the limit", estimates[name].{tail}({limit!r}), "from", low, "to", high)
"""
    return text
