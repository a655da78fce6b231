"""Prints a workbook's sheet names, then one sheet as tab-separated text.

It runs as a child process with capped memory, because a small workbook can unpack to an enormous one.
"""

import csv
import io
import json
import re
import sys

from python_calamine import CalamineError, CalamineWorkbook

MEMORY_CAP = 2 * 2**30
UNREADABLE = 3


def cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    # A stored number is never in doubt, so 1.234 gains a zero and cannot pass for a thousand and more.
    return re.sub(r"^(-?[1-9]\d{0,2}\.\d{3})$", r"\g<1>0", repr(cell).removesuffix(".0"))


def main(wanted: str) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    sheets = (
        workbook.get_sheet_by_name(name, load_merged_cells=False)
        for name in workbook.sheet_names
        if wanted in (name, "")
    )
    sheet = next((each for each in sheets if each.height), None)
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="") as output:
        print(json.dumps([sheet and sheet.name, workbook.sheet_names]), file=output)
        rows = sheet.to_python(skip_empty_area=False) if sheet else []
        csv.writer(output, delimiter="\t").writerows(map(cell_text, row) for row in rows)


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except CalamineError as error:
        print(error, file=sys.stderr)
        sys.exit(1 if "limit exceeded" in str(error) else UNREADABLE)
