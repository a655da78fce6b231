"""Bands for a study, and the verdict on its requirement."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from math import asin, ceil, sqrt
from typing import Literal, NamedTuple

from scipy.special import betaincinv

import epicore as ec

from .analysis import Analysis, Fit, Result, alone, analyse, voices
from .data.groups import Group
from .entries import sentence
from .study import Entry, Requirement, Settings, Study
from .words import percent

DRAWS = 400
Outcome = Literal["Met", "Not met", "Not enough evidence"]


def bands(study: Study, group: str | None, draws: int = DRAWS) -> ec.Uncertainty:
    """The uncertainty of a group's estimate, under its statements, the groups' order and the experts' pool."""
    analysis = analyse(study)
    result = analysis.result(group)
    if result.problem:
        raise ec.InputError(result.problem.text)
    if analysis.order:
        index, groups = analysis.results.index(result), tuple(each.group.observations for each in analysis.results)
        by_voice = zip(*(each.fits for each in analysis.results), strict=True)
        order = tuple(analysis.order.items())
        members = [_ordered(groups, tuple(map(_own, fits)), order, study.settings, draws)[index] for fits in by_voice]
    else:
        members = [_single(result.group.observations, _own(fit), study.settings, draws) for fit in result.fits]
    return members[0] if len(members) == 1 else ec.pool_uncertainty(members, analysis.weights)


def _own(fit: Fit) -> tuple[ec.Statement, ...]:
    return tuple(each for each in fit.sources if not isinstance(each, ec.OrderedMean))


@lru_cache(maxsize=16)
def _single(data: ec.Observations, soft: tuple[ec.Statement, ...], settings: Settings, draws: int) -> ec.Uncertainty:
    return ec.uncertainty(data, soft, seed=settings.seed, draws=draws, **settings.options)


@lru_cache(maxsize=2)
def _ordered(groups: tuple, each: tuple, order: tuple, settings: Settings, draws: int) -> list[ec.Uncertainty]:
    return ec.uncertainty_ordered(groups, each=each, seed=settings.seed, draws=draws, **dict(order), **settings.options)


class Answer(NamedTuple):
    """The share of trials that meet the limit. Each of `low` and `high` holds with the requirement's confidence."""

    share: float
    low: float
    high: float
    outcome: Outcome

    @classmethod
    def of(cls, share: float, low: float, high: float, requirement: Requirement) -> Answer:
        outcome: Outcome = (
            "Met" if low >= requirement.share else "Not met" if high < requirement.share else "Not enough evidence"
        )
        return cls(float(share), float(low), float(high), outcome)


class Check(NamedTuple):
    """The answer with one thing changed, or the reason that there is none."""

    label: str
    answer: Answer | str

    @property
    def outcome(self) -> str:
        return "No answer" if isinstance(self.answer, str) else self.answer.outcome


@dataclass(frozen=True)
class Headline:
    group: str
    groups: tuple[Check, ...]
    sentence: str
    answer: Answer
    trials: str


@dataclass(frozen=True)
class Verdict(Headline):
    data_alone: Check
    count: Check
    without: tuple[Check, ...]
    experts: tuple[Check, ...]

    @property
    def decisive(self) -> list[Check]:
        return [
            each for each in self.without if not isinstance(each.answer, str) and each.outcome != self.answer.outcome
        ]

    @property
    def basis(self) -> str:
        """Whether the verdict rests on opinion, and whether the count, which assumes nothing, speaks against it."""
        against = self.count.outcome not in (self.answer.outcome, "Not enough evidence")
        return self._opinion + f" The exact count of passes gives “{self.count.outcome.lower()}”." * against

    @property
    def _opinion(self) -> str:
        if not self.without:
            return "It rests on the data alone: no statement applies."
        hinge = "; ".join(f"“{each.label}”" for each in self.decisive)
        if self.data_alone.outcome == self.answer.outcome:
            same = "The data alone give the same verdict"
            return (
                f"{same}, but dropping only one of these changes it: {hinge}."
                if hinge
                else f"{same}, so it does not rest on opinion."
            )
        rests = f"It rests on opinion: the data alone give “{self.data_alone.outcome.lower()}”."
        return (
            f"{rests} It changes if any one of these is dropped: {hinge}."
            if hinge
            else f"{rests} No single statement decides it."
        )

    @property
    def consensus(self) -> str:
        differing = [
            f"{each.label} ({each.outcome.lower()})" for each in self.experts if each.outcome != self.answer.outcome
        ]
        if not self.experts:
            return ""
        return (
            f"It does not hold for every expert: {', '.join(differing)}." if differing else "It holds for every expert."
        )


def _requirement(study: Study) -> Requirement:
    if study.requirement is None:
        raise ec.InputError("The study has no requirement.")
    return study.requirement


def draws_for(requirement: Requirement) -> int:
    """Enough that twenty lie beyond each bound."""
    return max(DRAWS, round(20 / (1 - requirement.confidence)))


def answer(study: Study, group: str | None, rough: bool = False) -> Answer:
    """The answer alone, without the checks that stand beside it."""
    requirement = _requirement(study)
    band = bands(study, group, draws_for(requirement) // (4 if rough else 1))
    low, high = (band.cdf if requirement.side == "below" else band.sf)(
        requirement.limit, 2 * requirement.confidence - 1
    )
    return Answer.of(_share(band.estimate, requirement), low, high, requirement)


def _share(estimate: ec.Distribution, requirement: Requirement) -> float:
    return float((estimate.cdf if requirement.side == "below" else estimate.sf)(requirement.limit))


def count_answer(data: ec.Observations, requirement: Requirement) -> Answer:
    """Clopper and Pearson's exact bounds. A censored trial that could lie either side counts against each bound."""
    below, n, limit = requirement.side == "below", len(data), requirement.limit
    wide = data.lower < data.upper
    under, over = (
        (data.upper < limit) | (wide & (data.upper == limit)),
        (data.lower > limit) | (wide & (data.lower == limit)),
    )
    passed, on_limit = int((under if below else over).sum()), int((~wide & (data.lower == limit)).sum())
    failed = int((over if below else under).sum()) + on_limit
    low = betaincinv(passed, n - passed + 1, 1 - requirement.confidence) if passed else 0
    high = betaincinv(n - failed + 1, failed, requirement.confidence) if failed else 1
    return Answer.of(passed / max(passed + failed, 1), low, high, requirement)


def _covered(study: Study) -> list[Group]:
    """The requirement's own group, or else every group."""
    groups = analyse(study).data.groups
    return [each for each in groups if each.name == _requirement(study).group] or list(groups)


def _weakest(answers: Iterable[Answer]) -> Answer:
    return min(answers, key=lambda each: (each.outcome != "Not met", each.low))


def headline(study: Study) -> Headline:
    """The quick part of the verdict. Of several groups, the weakest decides."""
    requirement, covered = _requirement(study), _covered(study)
    answers = [answer(study, each.name) for each in covered]
    main = _weakest(answers)
    group = covered[answers.index(main)]
    limit = f"{'under' if requirement.side == 'below' else 'over'} {requirement.limit:.10g} {study.unit}".strip()
    where = f" for {group.label}" if len(analyse(study).results) > 1 else ""
    where += f", the weakest of {len(covered)} groups" * (len(covered) > 1)
    share, low, high = (share_in_words(each, requirement) for each in (main.share, main.low, main.high))
    return Headline(
        group.name,
        tuple(Check(each.label, own) for each, own in zip(covered, answers, strict=True)),
        f"{main.outcome}{where}: an estimated {share} of trials are {limit} ({low} to {high}, each bound at "
        f"{100 * requirement.confidence:g}% confidence), and the requirement is at least {100 * requirement.share:g}%.",
        main,
        _trials(main, requirement, analyse(study).result(group.name)),
    )


@lru_cache(maxsize=32)
def verdict(study: Study) -> Verdict:
    """The headline, and the same question asked again with one thing changed at a time."""
    first, requirement, covered, heard = headline(study), _requirement(study), _covered(study), voices(study)
    relevant = _relevant(analyse(study), [each.name for each in covered])
    answers = [each.answer for each in first.groups if isinstance(each.answer, Answer)]

    # With many checks to make, a quarter of the draws settles those that are nowhere near changing the verdict.
    rough = {each.name: answer(study, each.name, True) for each in covered} if len(relevant) > 3 else {}

    def roughly(changed: Study, group: str, full: Answer) -> Answer:
        """The full answer, moved as far as the rough one moves. The same draws before and after cancel their noise."""
        before, after = rough[group], answer(changed, group, True)
        low, high = full.low + after.low - before.low, full.high + after.high - before.high
        return Answer.of(after.share, min(max(low, 0), after.share), max(min(high, 1), after.share), requirement)

    def check(label: str, changed: Study, quick: bool = False) -> Check:
        try:
            if quick:
                found = _weakest(roughly(changed, each.name, own) for each, own in zip(covered, answers, strict=True))
                low, high, limit = map(_angle, (found.low, found.high, requirement.share))
                clear = min(abs(low - limit), abs(high - limit)) >= 0.06 * (high - low)
                if clear and found.outcome == first.answer.outcome:
                    return Check(label, found)
            return Check(label, _weakest(answer(changed, each.name) for each in covered))
        except ec.EpiError as error:
            return Check(label, str(error))

    counted = _weakest(count_answer(each.observations, requirement) for each in covered)
    return Verdict(
        **vars(first),
        data_alone=check("Data alone", study.but(entries=())),
        count=Check("Exact count, no assumptions", counted),
        without=tuple(check(attributed(entry), study.without(entry.id), bool(rough)) for entry in relevant),
        experts=tuple(check(voice.name, alone(study, voice.name)) for voice in heard if voice.name and len(heard) > 1),
    )


def share_in_words(share: float, requirement: Requirement) -> str:
    """With enough digits to show which side of the requirement it is on."""
    if abs(share - requirement.share) > 0.006:
        return percent(share)
    digits = next((k for k in range(1, 6) if round(100 * share, k) != round(100 * requirement.share, k)), 1)
    return f"{100 * share:.{digits}f}%"


def attributed(entry: Entry) -> str:
    return sentence(entry) + (f" ({entry.expert})" if entry.expert else "")


def _relevant(analysis: Analysis, groups: list[str]) -> list[Entry]:
    """The entries that can move these groups. With ordered means, those of other groups can too."""
    heard = {entry.id for voice in voices(analysis.study) for entry in voice.entries}
    return [
        each
        for each in analysis.study.entries
        if each.id in heard and (analysis.order or each.group in (None, *groups))
    ]


def _angle(share: float) -> float:
    """On this scale, a share's interval is about as wide wherever the share lies."""
    return asin(sqrt(share))


def _trials(found: Answer, requirement: Requirement, result: Result) -> str:
    """Takes the estimate as true, and the interval as narrowing with 1/sqrt(n)."""
    if found.outcome != "Not enough evidence":
        return "No more trials are needed at this confidence."
    n, shares = (
        len(result.group.observations),
        [_share(fit.estimate, requirement) for fit in result.fits if fit.estimate],
    )
    if min(shares) < requirement.share < max(shares):
        # Statements are taken as true, so no number of trials is sure to close a gap between experts.
        return "The experts' estimates lie on both sides of the requirement, so more trials alone may not settle it."
    heading_for_met = found.share > requirement.share
    share, bound, limit = map(_angle, (found.share, found.low if heading_for_met else found.high, requirement.share))
    if abs(share - bound) > 30 * abs(share - limit):
        return "The estimate is so close to the requirement that no practical number of trials would settle it."
    more = max(ceil(n * ((share - bound) / (share - limit)) ** 2) - n, 1)
    return (
        f"About {float(f'{more:.2g}'):,.0f} more trial{'s' * (more > 1)} like these would settle it as"
        f" {'met' if heading_for_met else 'not met'}."
    )
