"""The shapes that automatic smoothing weighs against each other."""

from typing import NamedTuple


class Shape(NamedTuple):
    """A family of log densities: free multiples of the `base` columns, plus a Matérn-5/2 departure from them.

    `odds` is the log prior weight. The shape is tried where at least `bounds` support bounds are near the data.
    """

    name: str
    bounds: int
    base: str
    amplitude: float
    length: float
    odds: float


SHAPES = (
    Shape("normal", 0, "line square", 0.12, 1.0, 0.0),
    Shape("skewed or heavy-tailed", 0, "line hyperbola", 0.7, 1.3, -0.3),
    Shape("irregular", 0, "line square", 3.0, 1.1, -0.7),
    Shape("several peaks", 0, "line square", 2.7, 0.42, -1.0),
    Shape("wild", 0, "asinh student", 2.0, 0.5, -3.0),
    Shape("exponential", 1, "line", 0.14, 1.0, 0.6),
    Shape("gamma", 1, "line lower upper", 0.12, 1.0, 0.7),
    Shape("lognormal", 1, "logit logit2", 0.12, 1.0, 1.0),
    Shape("beta", 2, "lower upper", 0.15, 1.0, 0.9),
    Shape("flat", 2, "", 0.14, 1.0, 0.6),
)
TUNE = dict(pseudo=0.8, pseudo_sd=2.0, tail=0.8, tail0=2.4, power=0.5, gap=6.0, grade=0.35, match=1, bic=0.55, margin=1.3, near1=0.0, near2=0.0, temper=0.8)
