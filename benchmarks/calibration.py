"""Whether the bands, the verdict and the tolerance interval are as sure as they claim, and no surer.

python -m benchmarks.calibration [--samples 400]
"""

from __future__ import annotations

import argparse
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats

import epicore as ec
from epistudio.experiments.sandia import TRUTHS

from .accuracy import known
from .scenarios import SCENARIOS, SIZES, Scenario

LEVELS = np.array([0.1, 0.5, 0.9])


def bands(scenario: Scenario, n: int, count: int) -> pd.DataFrame:
    """At each true quantile: the 90% interval's coverage and width, and how often 80% confidence says "met"."""
    x, rows = scenario.truth.ppf(LEVELS), []
    for seed, sample in enumerate(scenario.samples(n, count)):
        band, below = ec.uncertainty(sample, known(scenario), seed=seed), (sample[:, None] <= x).sum(axis=0)
        (low, high), (least, most) = band.cdf(x, 0.9), band.cdf(x, 0.6)
        exact = np.nan_to_num(stats.beta.ppf(0.95, below + 1, n - below), nan=1)
        exact -= np.nan_to_num(stats.beta.ppf(0.05, below, n - below + 1))
        rows.append([(low <= LEVELS) & (high >= LEVELS), high - low, exact, least >= LEVELS, most <= LEVELS])
    covered, width, exact, met_below, met_above = np.mean(rows, axis=0)
    columns = {"coverage": covered, "width": width / exact, "met, below": met_below, "met, above": met_above}
    return pd.DataFrame({"scenario": scenario.name, "n": n, "p": LEVELS, **columns})


def tolerance(name: str, n: int, count: int) -> dict[str, object]:
    """How often each 95%/90% interval holds 95% of the mass, and its median width over the true central 95%."""
    truth, soft = TRUTHS[name]
    samples = truth.rvs((count, n), random_state=np.random.default_rng(n))
    asked: dict[str, Any] = {"coverage": 0.95, "confidence": 0.9}
    row: dict[str, object] = {"truth": name, "n": n}
    for method, intervals in {
        "epi-spline": [
            ec.uncertainty(x, soft, seed=seed).tolerance_interval(**asked) for seed, x in enumerate(samples)
        ],
        "normal": [ec.tolerance_interval(x, **asked) for x in samples],
    }.items():
        row[f"{method} holds"] = np.mean(np.diff(truth.cdf(intervals)) >= 0.95)
        row[f"{method} width"] = np.median(np.diff(intervals)) / np.ptp(truth.interval(0.95))
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=400)
    count, run = parser.parse_args().samples, Parallel(n_jobs=-1)
    cells = pd.concat(run(delayed(bands)(scenario, n, count) for scenario in SCENARIOS for n in SIZES))
    print(cells.pivot(index=["scenario", "n"], columns="p").round(2).to_string())
    print(cells.drop(columns=["scenario", "p"]).groupby("n").agg(["min", "mean", "max"]).round(3).to_string())
    print(f"Width against Clopper-Pearson's, mean over cells: {cells.width.mean():.3f}")
    print(
        pd.DataFrame(run(delayed(tolerance)(name, n, count) for name in TRUTHS for n in (8, 32))).round(2).to_string()
    )


if __name__ == "__main__":
    main()
