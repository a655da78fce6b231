"""Sandia's sparse-data intervals on one group of a study."""

from __future__ import annotations

from .analysis import analyse
from .charts.description import Chart
from .charts.intervals import methods_chart
from .methods.sparse import Asked, compare, normality
from .study import Study
from .summary import Grid
from .verdict import DRAWS, bands
from .words import number


def comparison(study: Study, group: str, asked: Asked) -> tuple[Chart | None, Grid, tuple[bool, str]]:
    """The plot, the table, and whether normal theory is in doubt."""
    data = analyse(study).result(group).group.recorded
    found = compare(data, lambda: bands(study, group, max(DRAWS, round(20 / (1 - asked.confidence)))), asked)
    spread = float(data.marks.std()) if len(data) else 0
    rows = [
        [name, "–", "–", each]
        if isinstance(each, str)
        else [name, number(each.low, spread), number(each.high, spread), each.note]
        for name, each in found.items()
    ]
    drawable = not all(isinstance(each, str) for each in found.values())
    return (
        methods_chart(found, data, study.axis_title) if drawable else None,
        Grid(["Method", "From", "To", "Note"], rows),
        normality(data),
    )
