"""From a study's entries to `epicore` statements and to words, and back from a conflict's mend."""

from __future__ import annotations

from functools import lru_cache

import epicore as ec

from .kinds import KINDS, Value
from .study import Entry


def statements_of(entry: Entry) -> tuple[ec.Statement, ...]:
    return _build(entry.kind, entry.values)


@lru_cache(maxsize=512)
def _build(kind: str, values: tuple[tuple[str, Value], ...]) -> tuple[ec.Statement, ...]:
    """Cached so that equal values give the very same statements, which then key the cache of fits."""
    return tuple(KINDS[kind].build(dict(values)))


def sentence(entry: Entry) -> str:
    """The entry in plain words."""
    if entry.kind == "order":
        gap = f", by at least {entry['gap']:g} each time" if entry["gap"] else ""
        return f"The means {'rise' if entry['means'] == 'increasing' else 'fall'} from group to group{gap}"
    try:
        text = " and ".join(map(str, statements_of(entry)))
    except ec.InputError:
        text = ""
    return text[0].upper() + text[1:] if text else KINDS[entry.kind].title


def mended(entry: Entry, mend: ec.Mend) -> Entry:
    """The entry after the change that ends a conflict."""
    if isinstance(mend.new, ec.NearReference):
        return entry.with_values(kl=mend.new.max_kl)
    if isinstance(mend.new, ec.Bounded) and entry.kind != "order":
        unit = 100 if isinstance(mend.new, ec.Probability) else 1
        bounds = {"lower": mend.new.lower, "upper": mend.new.upper}
        return entry.with_values(
            **{end: None if value is None else float(f"{value * unit:.12g}") for end, value in bounds.items()}
        )
    return entry.but(on=False)
