"""Inputs for a simulation: variates, tables, and piecewise-linear CDFs in each simulator's own form."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import epicore as ec

from ..analysis import Analysis, analyse
from ..study import Study

TARGET_ERROR = 0.0015
CUT_TAIL = 0.0005  # simulators need finite ends
MOST_VARIATES = 1_000_000  # a sheet has little more than a million rows
Columns = dict[str, Any]


class Polyline(NamedTuple):
    """A CDF through `(x, p)`, as text. `error` is the most that it differs from the estimate's."""

    x: list[str]
    p: list[str]
    error: float


def polyline(estimate: ec.Distribution) -> Polyline:
    """Add a point where the line is furthest from the CDF, until it is close enough everywhere."""
    levels = np.linspace(CUT_TAIL, 1 - CUT_TAIL, 4000)
    x, first = np.unique(estimate.ppf(levels), return_index=True)
    p, kept = levels[first], [0, len(x) - 1]
    while (miss := np.abs(np.interp(x, x[kept], [0, *p[kept[1:-1]], 1]) - p)).max() > TARGET_ERROR:
        kept = sorted([*kept, int(miss[1:-1].argmax()) + 1])
    decimals = 3 - int(np.floor(np.log10(np.diff(x[kept]).min())))
    places, shares = x[kept].round(decimals), np.array([0, *p[kept[1:-1]].round(5), 1])
    # Between two of the levels, the CDF can stray by at most their spacing.
    error = np.abs(np.interp(x, places, shares) - p).max() + levels[1] - levels[0]
    x_text, p_text = ([np.format_float_positional(each + 0.0, trim="-") for each in own] for own in (places, shares))
    return Polyline(x_text, p_text, float(error))


def _pairs(first: list[str], second: list[str]) -> str:
    return ",".join(f"{one},{other}" for one, other in zip(first, second, strict=True))


def _dakota(line: Polyline) -> str:
    counts = " ".join(f"{each:.5f}" for each in np.diff(np.array(line.p, float)))
    return f"histogram_bin_uncertain = 1\n  abscissas = {' '.join(line.x)}\n  counts = {counts} 0"


SIMULATORS: dict[str, Callable[[Polyline], str]] = {
    "Arena": lambda line: f"CONT({_pairs(line.p, line.x)})",
    "Simio": lambda line: f"Random.Continuous({_pairs(line.x, line.p)})",
    "@RISK": lambda line: (
        f"=RiskCumul({line.x[0]},{line.x[-1]},{{{','.join(line.x[1:-1])}}},{{{','.join(line.p[1:-1])}}})"
    ),
    "Dakota": _dakota,
}


def _estimates(analysis: Analysis) -> dict[str, ec.Distribution]:
    single = len(analysis.results) == 1
    return {
        analysis.study.axis_title if single else each.group.label: each.estimate
        for each in analysis.results
        if each.estimate
    }


def variates(analysis: Analysis, count: int) -> Columns:
    """A column for each group, each from its own stream of the study's seed."""
    if not 1 <= count <= MOST_VARIATES or count * len(analysis.results) > 10 * MOST_VARIATES:
        raise ec.InputError(
            f"Ask for 1 to {MOST_VARIATES:,} variates a group, and at most {10 * MOST_VARIATES:,} in all."
        )
    streams = np.random.default_rng(analysis.study.settings.seed).spawn(len(analysis.results))
    return {
        name: each.rvs(count, stream)
        for (name, each), stream in zip(_estimates(analysis).items(), streams, strict=True)
    }


def tables(analysis: Analysis) -> Columns:
    """Each group's quantiles, with the density and the CDF at each."""
    p, estimates = np.concatenate([[0.0001, 0.001], np.arange(1, 200) / 200, [0.999, 0.9999]]), _estimates(analysis)
    x = [each.ppf(p) for each in estimates.values()]
    return {
        "group": np.repeat(list(estimates), len(p)),
        "cdf": np.tile(p, len(x)),
        "quantile": np.concatenate(x),
        "density": np.concatenate([each.pdf(at) for each, at in zip(estimates.values(), x, strict=True)]),
    }


def as_csv(columns: Columns) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def inert(texts: Any) -> list[str]:
        return [re.sub(r"^(?=\s*[=+\-@])", "'", text) for text in texts]

    cells = [inert(column) if column.dtype.kind == "U" else column.tolist() for column in columns.values()]
    writer = csv.writer(buffer := io.StringIO())
    writer.writerow(inert(columns))
    writer.writerows(zip(*cells, strict=True))
    return buffer.getvalue().encode("utf-8-sig")


def as_xlsx(columns: Columns) -> bytes:
    from xlsxwriter import Workbook

    with Workbook(
        buffer := io.BytesIO(), {"strings_to_formulas": False, "strings_to_urls": False, "constant_memory": True}
    ) as workbook:
        sheet = workbook.add_worksheet()
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))  # {=…} is a formula regardless
        for index, row in enumerate(
            [list(columns), *zip(*(column.tolist() for column in columns.values()), strict=True)]
        ):
            sheet.write_row(index, 0, row)
    return buffer.getvalue()


FORMATS = {"csv": as_csv, "xlsx": as_xlsx}


def sheet(study: Study, extension: str, count: int | None) -> bytes:
    """`count` variates for each group, or with no count the tables."""
    analysis = analyse(study)
    return FORMATS[extension](tables(analysis) if count is None else variates(analysis, count))
