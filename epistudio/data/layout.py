"""Finds the table among a file's cells: its header, and the titles and empty rows and columns around it."""

from __future__ import annotations

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from epicore import InputError

from .numbers import is_number
from .table import Table

HEAD = 60  # the lines that the separator and the header are judged from
NOT_A_NAME = re.compile(r"(?i)dnf|dns|n/?a|nan|inf|null|none|missing|-*|\?+|#.*[!?A]|\(.*\)|\[.*\]|```.*")


def name_columns(
    columns: list[pa.Array], source: str, header: int | None, wanted: str | None, continental: bool
) -> Table:
    filled = np.array([np.asarray(pc.not_equal(column, "")) for column in columns])
    used = np.flatnonzero(filled.any(axis=0))
    if len(used) == 0:
        raise InputError("The file has no cells with anything in them.")
    head = {int(index): [column[int(index)].as_py() for column in columns] for index in used[:HEAD]}
    if len(used) == 1 and sum(map(is_number, line := [cell for cell in head[used[0]] if cell])) > 1:
        name = "value" if is_number(line[0]) else line.pop(0)  # values typed along one line
        return Table(pa.table({name: line}), np.arange(len(line)) + 1, source, (), continental)

    if header is not None and header and header - 1 not in head:
        raise InputError(f"Row {header} cannot be the header: it is empty, or too far down.")
    top = _find_header(head, wanted) if header is None else header - 1
    body = used[used > top]
    if len(body) == 0:
        raise InputError("The table has column names but no rows of data.")
    titles = head.get(top, [""] * len(columns))
    kept = [index for index in range(len(columns)) if titles[index] or filled[index, top + 1 :].any()]
    if len(kept) == 1:  # with one column, an empty line is an empty cell
        body = np.arange(body[0], body[-1] + 1)
    elif top >= 0 and not titles[kept[-1]] and kept[-1] > max(np.flatnonzero(titles)):
        _refuse_split_numbers(columns, kept[-1], body)

    names: list[str] = []
    for position, index in enumerate(kept, 1):
        name = " ".join(titles[index].split()) or ("value" if len(kept) == 1 else f"column {position}")
        while name in names:
            name = f"{name} ({position})"
        names.append(name)
    whole = len(body) == body[-1] - body[0] + 1
    cells = [columns[index].slice(body[0], len(body)) if whole else columns[index].take(body) for index in kept]
    above = tuple(" ".join(filter(None, row)) for index, row in head.items() if index < top)
    return Table(pa.table(cells, names=names), body + 1, source, above, continental)


def _refuse_split_numbers(columns: list[pa.Array], last: int, body: np.ndarray) -> None:
    """Digits beyond the last named column are what an unquoted decimal or thousands comma leaves behind."""
    spilled = np.asarray(pc.match_substring_regex(columns[last], r"^\d[\d.]*$"))[body]
    if (spilled := spilled & np.asarray(pc.not_equal(columns[last - 1], ""))[body]).any():
        raise InputError(
            f"Row {body[spilled.argmax()] + 1} has more cells than the header has names. If a comma inside a number "
            "split it, save the file with semicolons or quotation marks; otherwise name the last column."
        )


def _find_header(head: dict[int, list[str]], wanted: str | None) -> int:
    """The index of the row of names, or -1. Rows above it are titles, and rows below it are data."""
    for index, row in head.items():
        if wanted and wanted.strip().casefold() in (cell.casefold() for cell in row):
            return index
    size = {index: sum(map(bool, row)) for index, row in head.items()}
    numeric = [index for index, row in head.items() if any(map(is_number, row))]
    if not numeric:
        return max(size, key=lambda index: size[index])
    usual = sorted(size[index] for index in numeric)[len(numeric) // 2]
    first = next(index for index in numeric if size[index] >= usual)
    wordy = [index for index in head if index not in numeric and size[index] >= max(usual - 1, min(usual, 2))]

    # Export details such as "Run, 42" can stand above the table, with an empty row between.
    for index in wordy:
        before = sum(each < index for each in numeric)
        if index - 1 not in head and index + 1 in numeric and 0 < before < min(len(numeric) - before, 4):
            return index
    candidates = [index for index in wordy if index < first]
    if not candidates:
        # Some names may be numbers. The row is still a header if it has a word over a column of numbers.
        below = [head[index] for index in numeric if index > first]
        for at, cell in enumerate(head[first]):
            if _could_be_a_name(cell) and below and all(is_number(row[at]) for row in below):
                return first
        return -1
    if usual == 1:
        return next((index for index in reversed(candidates) if _could_be_a_name("".join(head[index]))), -1)
    # Of several rows of words, the names are the most varied: units and headings repeat or leave gaps.
    block = [index for index in candidates if all(between in head for between in range(index, candidates[-1]))]
    return max(block, key=lambda index: len({cell for cell in head[index] if _could_be_a_name(cell)}))


def _could_be_a_name(cell: str) -> bool:
    return not (is_number(cell) or NOT_A_NAME.fullmatch(cell))
