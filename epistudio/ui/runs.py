"""Starts, follows and cancels a long run of replications."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import streamlit as st

from ..jobs import Run
from .turns import in_turn


def follow(
    key: Hashable, function: Callable[..., Any], tasks: Sequence[tuple], show: Callable[[list[Any]], None]
) -> None:
    """Show the results so far of the run for `key`. A tab has one run, and a new one cancels the last."""

    def start() -> None:
        if last := st.session_state.get("run"):
            last[1].cancelled = True
        st.session_state.run = key, Run(function, tasks)

    st.button("Run", type="primary", icon=":material/play_arrow:", on_click=start)
    started, run = st.session_state.get("run", (None, None))
    if started != key:
        return
    running = not run.finished()

    @st.fragment(run_every=2.5 if running else None)
    def progress() -> None:
        if running and run.finished():
            st.rerun()
        results = list(run.results)
        with st.container(horizontal=True, vertical_alignment="center"):
            state = "Running" if running else "Finished" if len(results) == run.total else "Cancelled"
            st.progress(len(results) / run.total, f"{state}: {sum(map(len, results)):,} done")
            st.button("Cancel", disabled=not running, on_click=lambda: setattr(run, "cancelled", True))
        if results:
            with in_turn():
                show(results)

    progress()
