"""Cells to numbers, in either decimal convention, never guessing where the two differ."""

from __future__ import annotations

import re
import unicodedata
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from epicore import InputError
from epicore.observations import Array

from .table import Question, Table

Decimal = Literal[".", ","]


def _digits(decimal: str, thousands: str) -> str:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{thousands}'’ ]\d{{3}})+|\d+)"
    return rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"


DIGITS = {".": _digits(".", ","), ",": _digits(",", ".")}
_CELL = rf"^'?(?P<sign>[<>≤≥]?)=? ?(?P<digits>{DIGITS['.']}|{DIGITS[',']}) ?(?P<percent>%?)(?P<plus>\+?)$"
_NEGATIVE = r"^\(([\d.,]+%?)\)$|^([\d.,]+)-$", r"-\1\2"  # as accounts write it: (1.5) or 1.5-


class Numbers(NamedTuple):
    """`values` is NaN where a cell is no number. `side` is 1 for a cell like >60, and -1 for one like <0.5."""

    values: Array
    side: NDArray[np.int_]
    percent: bool = False


def is_number(cell: str) -> bool:
    return bool(re.match(_CELL, re.sub(*_NEGATIVE, unicodedata.normalize("NFKC", cell).strip().replace("−", "-"))))


def _flags(mask: pa.Array) -> NDArray[np.bool_]:
    return np.array(mask.fill_null(False), dtype=bool)


def read_numbers(table: Table, name: str, cells: pa.Array, decimal: Decimal | None) -> Numbers:
    """The numbers in `cells`, which are column `name` of `table` after any corrections."""
    if decimal == "." or (decimal is None and not table.continental):
        try:
            filled = cells if pc.min(pc.binary_length(cells)).as_py() else pc.if_else(pc.equal(cells, ""), None, cells)
            values = np.asarray(filled.cast(pa.float64()), dtype=float)
        except pa.ArrowInvalid:
            pass
        else:
            return Numbers(np.where(np.isfinite(values), values, np.nan), np.zeros(len(cells), int))

    plain = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-")
    parts = pc.extract_regex(pc.replace_substring_regex(plain, *_NEGATIVE), _CELL)
    sign, digits, percent, plus = parts.flatten()
    point, comma = _convert(digits, "."), _convert(digits, ",")
    differ = np.isfinite(point) & np.isfinite(comma) & (point != comma)
    if decimal is None and differ.any():
        decimal = _convention(table, name, cells, point, comma, differ)
    first, second = (comma, point) if decimal == "," else (point, comma)
    values = np.where(np.isnan(first), second, first)

    marked, known = _flags(pc.equal(percent, "%")), np.isfinite(values)
    if marked.any() and (bare := known & ~marked & (values != 0) & (np.abs(values) <= 1)).any():
        row, cell = table.rows[bare.argmax()], cells[bare.argmax()]
        raise InputError(
            f"Column “{name}” has percentages, but row {row} is “{cell}”: a share or a percentage? Add its % sign."
        )
    above = _flags(pc.is_in(sign, pa.array([">", "≥"]))) | _flags(pc.equal(plus, "+"))
    return Numbers(values, above * 1 - _flags(pc.is_in(sign, pa.array(["<", "≤"]))), bool(marked.any()))


def _convert(digits: pa.Array, decimal: Decimal) -> Array:
    valid = pc.if_else(pc.match_substring_regex(digits, f"^{DIGITS[decimal]}$"), digits, None)
    bare = pc.replace_substring_regex(valid, "[,'’ ]" if decimal == "." else "[.'’ ]", "")
    values = np.array(pc.replace_substring(bare, ",", ".").cast(pa.float64()), dtype=float)
    return np.where(np.isfinite(values), values, np.nan)


def _convention(
    table: Table, name: str, cells: pa.Array, point: Array, comma: Array, differ: NDArray[np.bool_]
) -> Decimal:
    """Let the column's other cells settle what 1,234 or 1.234 means, or else ask."""
    only_point, only_comma = (np.isfinite(one) & np.isnan(other) for one, other in ((point, comma), (comma, point)))
    if only_point.any() != only_comma.any():
        return "." if only_point.any() else ","
    with_comma = differ & _flags(pc.match_substring(cells, ","))
    if not (only_point.any() or table.continental or with_comma.any()):
        return "."
    index = (with_comma if with_comma.any() else differ).argmax()
    raise Question(
        f"In column “{name}”, row {table.rows[index]} is “{cells[index]}”, which is {point[index]:.12g} "
        f"if the decimal mark is a point and {comma[index]:.12g} if it is a comma.",
        "decimal",
    )
