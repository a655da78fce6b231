import numpy as np
import pytest
from scipy import stats

import epicore as ec
from epistudio import interview, summary
from epistudio.analysis import alone, analyse
from epistudio.charts.densities import View, axes_for, density_chart
from epistudio.entries import statements_of
from epistudio.examples import EXAMPLES, example
from epistudio.kinds import KINDS, Guide
from epistudio.methods.families import FAMILIES, frozen, matching
from epistudio.methods.named import best_families
from epistudio.study import Entry, Expert, Requirement, Study
from epistudio.verdict import count_answer, verdict
from tests.studies import interviewed, said, study_of, two_experts

TRIALS = "y\n" + "\n".join(map(str, stats.norm(30, 4).ppf((np.arange(12) + 0.5) / 12)))


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_fits_and_draws_in_every_view(name):
    analysis = analyse(example(name))
    assert not analysis.problems
    for view in (View(), View("cdf", side_by_side=True), View("sf", log=True)):
        curves = [
            each
            for panel in density_chart(analysis, view).panels
            for each in panel.series
            if each.name.endswith("Epi-spline") and len(each.x)
        ]
        assert len(curves) == len(analysis.results)
        assert all(np.isfinite(each.y).all() for each in curves)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_starts_from_values_that_fit(kind):
    values = KINDS[kind].starting(Guide(23, 37, 30, 4))
    values |= {
        "earlier data": {"data": "25 28, 31; 33 36"},
        "earlier fit": {"fit": ec.fit([26, 29, 35]).to_text()},
    }.get(kind, {})
    entry = Entry(kind=kind, values=values)
    analysis = analyse(Study.from_json(study_of(TRIALS, entries=(entry,)).to_json()))
    assert not analysis.problems
    assert len(analysis.results[0].estimate.statements) == len(statements_of(entry)) == (kind != "order")
    assert all(density_chart(analysis, View(quantity)).panels for quantity in ("pdf", "cdf"))


@pytest.mark.parametrize("name", FAMILIES)
def test_families_match_their_mean_and_deviation(name):
    distribution = frozen(name, matching(name, 0.4, 0.1))
    assert distribution.mean() == pytest.approx(0.4)
    assert len(FAMILIES[name].parameters) == 1 or distribution.std() == pytest.approx(0.1)


def test_one_groups_refusal_leaves_the_others():
    analysis = analyse(study_of("g,y\n" + "A,12.5\n" * 4 + "B,11\nB,13\nB,16\n", group="g"))
    assert analysis.problems[0].text.startswith("A: Every value is 12.5")
    assert analysis.result("B").estimate.mean() == pytest.approx(40 / 3, rel=1e-4)


def test_one_comparator_failing_hides_nothing_else():
    study = study_of("y\n0\n0\n1.2\n3.4\n8", entries=(said("support", lower=0.0, upper=None),))
    analysis = analyse(study.but(settings=study.settings.but(kde="thesis")))
    assert analysis.results[0].estimate
    assert "on a bound" in analysis.remarks[0]


def test_an_odd_value_is_pointed_out():
    assert "Row 7 (4800)" in analyse(study_of("y\n4.1\n4.4\n4.6\n5.0\n5.2\n4800")).remarks[0]


def test_the_plot_shows_a_narrow_peak_in_a_wide_support():
    study = study_of("y\n9.998\n9.999\n10\n10.001\n10.003", entries=(said("support", lower=0.0, upper=100.0),))
    axes = axes_for(analyse(study), View())
    assert 9.98 < axes.low < 9.998 < 10.003 < axes.high < 10.02


def test_a_statement_can_apply_to_one_group_and_be_switched_off():
    bound = said("mean", group="1 h", lower=None, upper=0.035)
    means = [row[3] for row in summary.estimates(analyse(example("hat").but(entries=(bound,)))).rows]
    assert means == ["0.0357", "0.0350", "-0.0274", "-0.0706"]
    assert summary.estimates(analyse(example("hat").but(entries=(bound.but(on=False),)))).rows[1][3] == "0.0920"


def test_a_conflict_marks_its_entries_and_offers_a_mend():
    entries = (
        said("support", lower=0.0, upper=None),
        said("mean", lower=None, upper=20.0),
        said("quantile", percent=50.0, lower=50.0, upper=None),
    )
    study = study_of(TRIALS, entries=entries)
    (problem,) = analyse(study).problems
    assert problem.entries == tuple(each.id for each in entries)
    assert not analyse(study.with_entry(problem.mend)).problems


def test_tension_names_the_statement_that_causes_it():
    fights = said("mean", lower=36.0, upper=None)
    (tension,) = analyse(study_of(TRIALS, entries=(fights, said("shape", shape="log-concave")))).tensions
    assert tension.entries == (fights.id,)


@pytest.mark.parametrize(("limit", "outcome"), [(55, "Met"), (36, "Not enough evidence"), (29, "Not met")])
def test_the_three_verdicts(limit, outcome):
    found = verdict(study_of(TRIALS, unit="s", requirement=Requirement(limit=limit)))
    assert found.sentence.startswith(f"{outcome}: an estimated")
    assert f"under {limit} s" in found.sentence
    assert ("like these" in found.trials) == (outcome == "Not enough evidence")


def test_a_verdict_that_rests_on_opinion_says_which():
    entries = (
        said("probability", **{"from": 36.0, "to": None}, lower=None, upper=5.0),
        said("shape", shape="unimodal"),
    )
    found = verdict(study_of(TRIALS, entries=entries, requirement=Requirement(limit=36)))
    assert (found.answer.outcome, found.data_alone.outcome) == ("Met", "Not enough evidence")
    assert [each.label for each in found.decisive] == ["The chance of a value above 36 is at most 5%"]
    assert "rests on opinion" in found.basis


def test_dropping_a_statement_that_does_nothing_moves_no_bound():
    entries = tuple(said("mean", lower=None, upper=1e3 * k).but(id=f"far-{k}") for k in (1, 2, 3, 4))
    found = verdict(study_of(TRIALS, entries=entries, requirement=Requirement(limit=36)))
    assert [each.answer[:3] for each in found.without] == [pytest.approx(found.answer[:3], abs=1e-6)] * 4


def test_the_verdict_says_when_the_count_speaks_against_it():
    bold = said("probability", **{"from": 30.0, "to": None}, lower=None, upper=5.0)
    found = verdict(study_of(TRIALS, entries=(bold,), requirement=Requirement(limit=30)))
    assert found.answer.outcome == "Met"
    assert found.basis.endswith("The exact count of passes gives “not met”.")


def test_the_verdict_is_the_weakest_groups():
    rows = "".join(f"{name},{x + shift}\n" for name, shift in (("quick", 0), ("slow", 40)) for x in range(20, 32))
    found = verdict(study_of(f"g,y\n{rows}", group="g", requirement=Requirement(limit=55)))
    assert (found.group, [each.outcome for each in found.groups]) == ("slow", ["Met", "Not met"])


def test_the_count_is_clopper_and_pearsons():
    answer = count_answer(ec.Observations.of(np.arange(20)), Requirement(limit=17.5, confidence=0.9))
    assert answer[1:3] == pytest.approx(tuple(stats.binomtest(18, 20).proportion_ci(0.8)))
    undecided = count_answer(ec.Observations([1, 2, 3], [1, 2, np.inf]), Requirement(limit=5))
    assert (undecided.low, undecided.high) == pytest.approx((stats.beta.ppf(0.2, 2, 2), 1))


def test_experts_are_pooled_by_weight_and_their_clash_is_no_error():
    study = two_experts().with_expert(Expert(name="Designer", weight=3))
    own = [analyse(alone(study, each.name)).results[0].estimate.cdf(80) for each in study.experts]
    assert analyse(study).results[0].estimate.cdf(80) == pytest.approx(np.average(own, weights=[1, 3]))
    agreement = {row[0]: row[-1] for row in summary.disagreements(study, "all").rows}
    assert (agreement["Median"], agreement["95% point"]) == ("DISAGREE", "agree")


def test_the_loosest_statements_span_every_expert():
    stated = analyse(two_experts().but(combine="loosest")).results[0].statements
    assert {ec.Quantile(0.05, 3, 12), ec.Quantile(0.5, 50, 120), ec.Quantile(0.95, 300, 500), ec.Decreasing()} <= set(
        stated
    )


def test_the_verdict_says_whether_it_holds_for_every_expert():
    study = interviewed(interviewed(study_of(TRIALS), "Bold", high=35.0), "Wary", high=(44.0, 50.0))
    found = verdict(study.but(requirement=Requirement(limit=36)))
    assert found.experts[0].outcome == "Met" != found.experts[1].outcome
    assert "does not hold for every expert" in found.consensus


def test_no_number_of_trials_is_promised_to_settle_a_gap_between_experts():
    study = interviewed(interviewed(study_of(TRIALS), "Bold", high=35.0), "Wary", median=50.0)
    found = verdict(study.but(requirement=Requirement(limit=36)))
    assert found.answer.outcome == "Not enough evidence"
    assert "both sides of the requirement" in found.trials


def test_answers_are_met_and_refused_in_plain_words():
    study, expert = interviewed(Study(), "Driver", low=20.0, high=62.0), Expert(name="Driver")
    assert interview.judgement(study, expert).cdf([20, 62]) == pytest.approx([0.05, 0.95], abs=1e-4)
    assert "no curve yet" in interview.judgement(interviewed(Study(), "Driver", low=20.0), expert)
    with pytest.raises(ec.InputError, match="cross: the middle value is 70"):
        interviewed(study, "Driver", median=70.0)
    with pytest.raises(ec.InputError, match="Give an answer"):
        interviewed(study, "Driver", median=None)


def test_chips_become_percentiles():
    expert = Expert(name="Driver", chip_range=(0, 100), chips=(0, 1, 3, 4, 0, 2, 0, 0, 0, 0))
    judged = interview.judgement(interview.with_chips(Study().with_expert(expert), expert), expert)
    assert judged.cdf([20, 30]) == pytest.approx([0.1, 0.4], abs=1e-4)
    assert judged.cdf(10) <= 0.0501
    assert judged.cdf(40) - 1e-4 <= 0.8 <= judged.cdf(50) + 1e-4
    with pytest.raises(ec.InputError, match="one bin"):
        interview.with_chips(Study(), expert.but(chips=(0, 9, 0)))


@pytest.mark.parametrize(
    ("name", "truth"),
    {
        "normal": stats.norm(5, 2),
        "Student t": stats.t(3, 5, 2),
        "gamma": stats.gamma(2, 10, 3),
        "lognormal": stats.lognorm(0.9),
        "beta": stats.beta(2, 5, 1, 4),
    }.items(),
)
def test_the_best_named_family_is_the_true_one(name, truth):
    p = [0.05, 0.25, 0.5, 0.75, 0.95]
    best = best_families(tuple(zip(truth.ppf(p), p, strict=True)), truth.support())[0]
    assert (best.name, best.distribution.mean()) == (name, pytest.approx(truth.mean(), rel=1e-3))
    assert best.worst < 1e-4
