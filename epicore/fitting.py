"""`fit`: from data and statements to one checked estimate."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from . import spaces
from .baseline import Baseline, smooth
from .conditions import TOLERANCE, Concave, Probe, breaks_of
from .density import SplineDensity
from .domain import check_inside, resolve
from .errors import InputError, SolverError
from .estimate import Estimate
from .judgement import imagined_sample
from .mesh import Mesh
from .observations import Array, Observations, Tally
from .problem import Answer, Problem, Unreachable
from .sample import Domain, Sample
from .spline import Basis, subdivide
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
    return Fitter(data, as_statements(soft), smoothing=smoothing, mesh=mesh, resolution=resolution).fit()


def as_statements(soft: Iterable[Statement]) -> tuple[Statement, ...]:
    statements = tuple(soft) if isinstance(soft, Iterable) else (soft,)
    for each in statements:
        if not isinstance(each, Statement):
            raise InputError(f"Soft information is a list of statements, such as Unimodal(); got {each!r}.")
    if len(statements) > MOST_STATEMENTS:
        raise InputError(f"A fit takes at most {MOST_STATEMENTS} statements, not {len(statements)}.")
    return statements


@lru_cache(maxsize=256)
def _baseline(tally: Tally, mean: float | None, domain: Domain, smoothing: float, mesh: Mesh) -> Baseline:
    """Kept, so that refitting the same `Observations` under other statements costs one solve."""
    return smooth(Sample.standardise(tally, domain, mean), smoothing, mesh)


class Fitter:
    """One fit in progress. The baseline is found once, however many attempts the statements take."""

    def __init__(
        self,
        data: ArrayLike | Observations,
        statements: tuple[Statement, ...],
        *,
        smoothing: Smoothing = "auto",
        mesh: Mesh | None = None,
        resolution: float | None = None,
    ) -> None:
        level = 1.0 if smoothing == "auto" else smoothing
        if not isinstance(level, int | float | np.number) or not (level == 0 or 1e-2 <= level <= 1e2):
            raise InputError(f'Smoothing is "auto", 0, or a factor from 0.01 to 100, not {smoothing!r}.')
        self.observations = observations = Observations.of(data, resolution)
        self.smoothing, self.mesh = float(level), mesh or Mesh()
        self.domain, setters = resolve(statements)
        check_inside(observations, self.domain, setters)
        smoothed = self.smoothing or 1, self.mesh if level else Mesh()
        if len(observations):
            self.baseline = _baseline(observations.tally, observations.mean, self.domain, *smoothed)
        else:
            self.baseline = smooth(imagined_sample(statements, self.domain), *smoothed)
        self.sample = self.baseline.sample
        self._state(statements)
        self._shaping = [
            each for near, side in zip(self.baseline.layout.nearness, setters, strict=True) if near for each in side
        ]

    def _state(self, statements: tuple[Statement, ...]) -> None:
        self.statements = statements
        self._conditions = [list(each.conditions(self.domain, self.sample.frame)) for each in statements]
        self.all_conditions = [condition for own in self._conditions for condition in own]
        self._breaks = breaks_of(self.all_conditions)

    def fit(self) -> Estimate:
        if estimate := self._attempt(0):
            return estimate
        from .conflicts import refuse_conflict  # CVXPY takes a second to import, and few fits need it

        def solvable(statements: tuple[Statement, ...]) -> bool:
            return (
                Fitter(self.observations, statements, smoothing=self.smoothing, mesh=self.mesh)._attempt(0) is not None
            )

        refuse_conflict(self.statements, self.density(self.baseline.coefficients), self.sample.frame, solvable)
        for effort in range(1, EFFORTS):
            if estimate := self._attempt(effort):
                return estimate
        hint = "Loosen the tightest of them."
        if LogConcave() in self.statements:
            hint = "Log-concavity is strict and may rule out the rest: try one peak instead."
        elif self.mesh != Mesh() or not self.smoothing:
            hint = "Use the automatic mesh and smoothing, or more segments."
        raise SolverError(
            f"The solver did not converge, though the statements show no conflict. {hint}", self.statements
        )

    def move(self, coefficients: Array, *further: Statement) -> Estimate | None:
        """The estimate that the statements would give if the data had given these baseline coefficients."""
        other = copy(self)
        other.baseline, other.smoothing = replace(self.baseline, coefficients=coefficients), self.smoothing or 1
        if further:
            other._state(self.statements + further)
        return other._attempt(0, thorough=False) or other._attempt(1)

    def density(self, coefficients: Array) -> SplineDensity:
        return SplineDensity(self.baseline.basis, coefficients, self.sample.frame, self.domain)

    def meets(self, density: SplineDensity) -> bool:
        return not any(self._missed(density))

    def _missed(self, density: SplineDensity) -> Iterator[bool]:
        """Check each statement with the density's own quadrature, which is finer than the solver's."""
        probe = Probe(density, self._breaks)
        return (not all(each.miss(probe) <= TOLERANCE for each in own) for own in self._conditions)

    def _attempt(self, effort: int, thorough: bool = True) -> Estimate | None:
        """An estimate that has passed the check of every statement, or None."""
        frame, missed = self.sample.frame, [True] * len(self.statements)
        built_in = tuple(each in self._shaping or isinstance(each, Symmetric) for each in self.statements)
        if self.smoothing and not effort:
            free = Estimate(
                self.baseline.basis, self.baseline.coefficients, frame, self.domain, self.statements, built_in
            )
            if not any(missed := list(self._missed(free))):
                return free
        # At first only the statements that the data miss shape the mesh, so that the others change nothing.
        landmarks = [mark for each in compress(self.statements, missed) for mark in each.landmarks(self.domain, frame)]
        if self.smoothing:
            space = spaces.about(self.baseline, landmarks, self.mesh, effort, Concave() in self.all_conditions)
        else:
            space = spaces.plain(self.sample, landmarks, self.mesh, effort)
        margin = 0 if effort or self.domain.mirror is not None else 1e-6
        for _ in range(2):
            try:
                answer = Problem(self.sample, space, self.all_conditions, margin).solve(thorough)
            except Unreachable:
                break
            if self.meets(estimate := self._estimate(space.basis, answer, built_in)):
                return estimate
            # The solver's quadrature was too coarse. Refine only that, since more effort would change the answer.
            space = replace(space, edges=subdivide(space.edges, 3), start=answer.w)
        return None

    def _estimate(self, basis: Basis, answer: Answer, built_in: tuple[bool, ...]) -> Estimate:
        pulls = iter(answer.binding)
        binding = tuple(
            any([shapes, *(next(pulls) for _ in own)]) for shapes, own in zip(built_in, self._conditions, strict=True)
        )
        strain = answer.strain if self.smoothing and len(self.observations) else 0.0
        return Estimate(
            basis, answer.coefficients, self.sample.frame, self.domain, self.statements, binding, answer.cost, strain
        )
