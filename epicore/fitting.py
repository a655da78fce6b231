"""`fit`: from data and statements to one checked estimate."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from . import spaces
from .baseline import smooth
from .conditions import TOLERANCE, Condition, Probe, breaks_of
from .domain import check_inside, resolve
from .errors import InputError, SolverError
from .estimate import Estimate
from .judgement import imagined_sample
from .mesh import Mesh
from .observations import Observations
from .problem import Problem, Unreachable
from .sample import Sample
from .statements import LogConcave, Statement, Symmetric

Smoothing = float | Literal["auto"]
MOST_STATEMENTS = 200
EFFORTS = 3


def fit(
    data: ArrayLike | Observations,
    soft: Iterable[Statement] = (),
    *,
    smoothing: Smoothing = "auto",
    mesh: Mesh | None = None,
    resolution: float | None = None,
) -> Estimate:
    """Estimate a density from hard data and soft information.

    `smoothing` multiplies the automatic level, and 0 is the thesis's plain maximum likelihood.
    `resolution` is the step that the values were rounded to; it is needed only where all are equal.
    The estimate has area one and meets every statement. Otherwise `InputError`, `ConflictError` or
    `SolverError` names the cause.
    """
    fitter = Fitter(Observations.of(data, resolution), as_statements(soft), smoothing, mesh)
    if estimate := fitter.attempt(0):
        return estimate
    from .conflicts import refuse_conflict  # CVXPY takes a second to import, and few fits need it

    def solvable(statements: tuple[Statement, ...]) -> bool:
        return Fitter(fitter.observations, statements, smoothing, mesh).attempt(0) is not None

    refuse_conflict(fitter.statements, fitter.unconstrained(), fitter.sample.frame, solvable)
    for effort in range(1, EFFORTS):
        if estimate := fitter.attempt(effort):
            return estimate
    hint = "Loosen the tightest of them."
    if LogConcave() in fitter.statements:
        hint = "Log-concavity is strict and may rule out the rest: try one peak instead."
    elif fitter.mesh != Mesh() or not fitter.smoothing:
        hint = "Use the automatic mesh and smoothing, or more segments."
    raise SolverError(f"The solver did not converge, though the statements show no conflict. {hint}", fitter.statements)


def as_statements(soft: Iterable[Statement]) -> tuple[Statement, ...]:
    statements = tuple(soft) if isinstance(soft, Iterable) else (soft,)
    for each in statements:
        if not isinstance(each, Statement):
            raise InputError(f"Soft information is a list of statements, such as Unimodal(); got {each!r}.")
    if len(statements) > MOST_STATEMENTS:
        raise InputError(f"A fit takes at most {MOST_STATEMENTS} statements, not {len(statements)}.")
    return statements


class Fitter:
    """One fit in progress. The baseline is found once, however many attempts the statements take."""

    def __init__(
        self, observations: Observations, statements: tuple[Statement, ...], smoothing: Smoothing, mesh: Mesh | None
    ) -> None:
        level = 1.0 if smoothing == "auto" else smoothing
        if not isinstance(level, Real) or not (level == 0 or 1e-2 <= level <= 1e2):
            raise InputError(f'Smoothing is "auto", 0, or a factor from 0.01 to 100, not {smoothing!r}.')
        self.observations, self.statements, self.smoothing, self.mesh = observations, statements, level, mesh or Mesh()
        self.domain, setters = resolve(statements)
        check_inside(observations, self.domain, setters)
        if len(observations):
            self.sample = Sample.standardise(observations.tally, self.domain, observations.mean)
        else:
            self.sample = imagined_sample(statements, self.domain)
        self.conditions = [list(each.conditions(self.domain, self.sample.frame)) for each in statements]
        self.baseline = smooth(self.sample, float(level or 1), self.mesh if level else Mesh())
        shaping = [each for near, side in zip(self.baseline.layout.nearness, setters, strict=True) if near for each in side]
        self._built_in = [each in shaping or isinstance(each, Symmetric) for each in statements]

    def unconstrained(self) -> Estimate:
        basis, coefficients = self.baseline.basis, self.baseline.coefficients
        return Estimate(basis, coefficients, self.sample.frame, self.domain, self.statements, tuple(self._built_in))

    def attempt(self, effort: int) -> Estimate | None:
        """An estimate that has passed the check of every statement, or None."""
        frame, missed = self.sample.frame, [True] * len(self.statements)
        if self.smoothing and not effort and not any(missed := self._missed(free := self.unconstrained())):
            return free
        # At first only the statements that the data miss shape the mesh, so that the others change nothing.
        landmarks = [
            landmark
            for statement, counts in zip(self.statements, missed, strict=True)
            for landmark in (statement.landmarks(self.domain, frame) if counts else ())
        ]
        if self.smoothing:
            space = spaces.about(self.baseline, landmarks, self.mesh, effort)
        else:
            space = spaces.plain(self.sample, landmarks, self.mesh, effort)
        margin = 0 if effort or self.domain.mirror is not None else 1e-6
        try:
            answer = Problem(self.sample, space, self._all_conditions(), margin).solve()
        except Unreachable:
            return None
        pulls = iter(answer.binding)
        binding = tuple(any([built_in, *(next(pulls) for _ in own)]) for built_in, own in zip(self._built_in, self.conditions, strict=True))
        strain = answer.strain if self.smoothing and len(self.observations) else 0.0
        estimate = Estimate(space.basis, answer.coefficients, frame, self.domain, self.statements, binding, answer.cost, strain)
        return None if any(self._missed(estimate)) else estimate

    def _all_conditions(self) -> list[Condition]:
        return [condition for own in self.conditions for condition in own]

    def _missed(self, estimate: Estimate) -> list[bool]:
        """Check each statement with the density's own quadrature, which is finer than the solver's."""
        probe = Probe(estimate, *estimate.quadrature(breaks_of(self._all_conditions())))
        return [not all(np.less_equal(each.miss(probe), TOLERANCE) for each in own) for own in self.conditions]
