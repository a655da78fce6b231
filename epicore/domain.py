"""Finds where mass may lie, from all the statements together."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .errors import ConflictError, InputError, Mend
from .observations import Observations
from .sample import Domain
from .statements import Statement, Symmetric

Setters = tuple[list[Statement], list[Statement]]


def resolve(statements: Sequence[Statement]) -> tuple[Domain, Setters]:
    """The domain, and the statements that set its lower and its upper bound."""
    holes = [(start, end, each) for each in statements for start, end in each.excluded() if start < end]
    lower, upper = -np.inf, np.inf
    below: list[Statement] = []
    above: list[Statement] = []
    for start, end, statement in sorted(holes, key=lambda hole: hole[0]):
        if start <= lower < end:
            lower, below = end, [*below, statement] if start > -np.inf else [statement]
    for start, end, statement in sorted(holes, key=lambda hole: -hole[1]):
        if start < upper <= end:
            upper, above = start, [*above, statement] if end < np.inf else [statement]
    if lower >= upper:
        raise clash(below + above)
    for start, end, statement in holes:
        if lower < start and end < upper:
            raise InputError(
                "A range inside the support cannot have a chance of exactly zero. Give a small one.", [statement]
            )

    mirrors = list({each.center: each for each in statements if isinstance(each, Symmetric)}.values())
    if not mirrors:
        return Domain(lower, upper), (below, above)
    center = float(mirrors[0].center)
    if len(mirrors) > 1 or not lower < center < upper:
        raise clash([*mirrors[:2]] if len(mirrors) > 1 else [*(below if center <= lower else above), *mirrors])
    if center - lower < upper - center:
        return Domain(lower, 2 * center - lower, center), (below, [*below, *mirrors])
    if center - lower > upper - center:
        return Domain(2 * center - upper, upper, center), ([*above, *mirrors], above)
    return Domain(lower, upper, center), (below, above)


def clash(statements: Sequence[Statement], remedy: str = "", mend: Mend | None = None) -> ConflictError:
    statements = list(dict.fromkeys(statements))
    opening = "These cannot hold together" if len(statements) > 1 else "This cannot hold"
    message = f"{opening}: {'; '.join(map(str, statements))}. {remedy or 'Change or drop one of them.'}"
    return ConflictError(message, statements, mend or Mend(statements[-1], None))


def check_inside(observations: Observations, domain: Domain, setters: Setters) -> None:
    """Refuse data that the support rules out. Nothing is ever dropped to make a statement true."""
    lowest, highest = observations.hull
    if domain.lower < lowest and highest < domain.upper:
        return
    lower, upper, wide = observations.lower, observations.upper, observations.lower < observations.upper
    for outside, side, bound, statements in (
        ((upper < domain.lower) | (wide & (upper == domain.lower)), "below the lower", domain.lower, setters[0]),
        ((lower > domain.upper) | (wide & (lower == domain.upper)), "above the upper", domain.upper, setters[1]),
    ):
        if outside.any():
            cause = " that symmetry implies" if any(isinstance(each, Symmetric) for each in statements) else ""
            message = f"{observations.describe(outside)} is {side} bound of {bound:.10g}{cause}."
            raise InputError(f"{message} Move the bound, or correct the value.", statements)
