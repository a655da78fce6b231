"""Exponential epi-spline density estimates from a few trials and an expert's soft information."""

from .bands import Uncertainty, pool_uncertainty, uncertainty, uncertainty_ordered
from .density import SplineDensity
from .distribution import Distribution
from .errors import ConflictError, EpiError, InputError, Mend, SolverError
from .estimate import Estimate, Outcome
from .fitting import fit
from .kde import Kde, ReflectedKde, TransformedKde
from .mesh import Mesh
from .observations import Observations
from .ordered import OrderedMean, fit_ordered, impose_order
from .pooling import Pool, pool
from .statements import (
    Bounded,
    Decreasing,
    DensityAt,
    Increasing,
    LogConcave,
    Mean,
    Moment,
    NearReference,
    Probability,
    Quantile,
    Statement,
    StdDev,
    Support,
    Symmetric,
    Unimodal,
)
from .tolerance import tolerance_factor, tolerance_interval, trials_needed

__all__ = [
    "Bounded",
    "ConflictError",
    "Decreasing",
    "DensityAt",
    "Distribution",
    "EpiError",
    "Estimate",
    "Increasing",
    "InputError",
    "Kde",
    "LogConcave",
    "Mean",
    "Mend",
    "Mesh",
    "Moment",
    "NearReference",
    "Observations",
    "OrderedMean",
    "Outcome",
    "Pool",
    "Probability",
    "Quantile",
    "ReflectedKde",
    "SolverError",
    "SplineDensity",
    "Statement",
    "StdDev",
    "Support",
    "Symmetric",
    "TransformedKde",
    "Uncertainty",
    "Unimodal",
    "fit",
    "fit_ordered",
    "impose_order",
    "pool",
    "pool_uncertainty",
    "tolerance_factor",
    "tolerance_interval",
    "trials_needed",
    "uncertainty",
    "uncertainty_ordered",
]
