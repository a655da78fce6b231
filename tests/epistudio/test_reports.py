import csv
import io
import re
import runpy
from html import unescape

import docx
import numpy as np
import openpyxl
import pptx
import pytest
from scipy import stats

import epicore as ec
from epistudio import summary
from epistudio.analysis import analyse
from epistudio.examples import example
from epistudio.reports import simulation
from epistudio.reports.files import report
from epistudio.reports.script import script
from epistudio.verdict import verdict
from tests.studies import NASTY, nasty_study, said, study_of, two_experts


def slides(study):
    return list(pptx.Presentation(io.BytesIO(report(study, "pptx"))).slides)


def slide_texts(slide):
    tables = [cell.text for shape in slide.shapes if shape.has_table for row in shape.table.rows for cell in row.cells]
    return [line for shape in slide.shapes if shape.has_text_frame for line in shape.text.splitlines()] + tables


def texts(study, extension):
    if extension == "pptx":
        return [text for slide in slides(study) for text in slide_texts(slide)]
    if extension == "html":
        body = report(study, "html").decode().partition("<body>")[2].partition("<script>")[0]
        return [unescape(text) for text in re.split(r"<[^>]*>", body)]
    document = docx.Document(io.BytesIO(report(study, "docx")))
    parts = [document, document.sections[0].header, document.sections[0].footer]
    return [each.text for part in parts for each in part.paragraphs] + [
        cell.text for table in document.tables for row in table.rows for cell in row.cells
    ]


@pytest.mark.parametrize("extension", ["pptx", "html", "docx"])
def test_every_format_carries_the_pages_numbers_and_keeps_text_as_text(extension):
    study = nasty_study().but(synthetic=True)
    found = texts(study, extension)
    assert {
        verdict(study).sentence,
        *NASTY,
        *(cell for row in summary.estimates(analyse(study)).rows for cell in row),
    } <= set(found)
    assert all(
        part in " ".join(found) for part in (study.table.fingerprint, "SYNTHETIC DATA", "seed 0", "0.1.0", "20 read")
    )


def test_the_deck_leads_with_the_verdict_and_marks_every_slide():
    study = two_experts().but(marking="FOR TRIAL USE")
    deck = slides(study)
    assert verdict(study).sentence in slide_texts(deck[0])
    assert any(shape.has_chart for shape in deck[0].shapes)
    assert all("FOR TRIAL USE" in slide_texts(slide) for slide in deck)
    assert {"The experts", "Log of assumptions"} <= {slide.shapes.title.text for slide in deck}


def test_a_bare_study_gives_a_short_deck():
    deck = slides(study_of("y\n1\n2\nDNF\n4\n", title="Bare"))
    assert [slide.shapes.title.text for slide in deck] == [
        "Bare",
        "The estimates",
        "Rows left out",
        "Method and provenance",
    ]


def formulas(content):
    return [
        cell.value
        for row in openpyxl.load_workbook(io.BytesIO(content)).active
        for cell in row
        if cell.data_type == "f"
    ]


def test_no_spreadsheet_gets_a_formula():
    study = nasty_study()
    charts = [shape.chart for slide in slides(study) for shape in slide.shapes if shape.has_chart]
    assert "=1+1" in [series.name for chart in charts for series in chart.plots[0].series]
    assert not [each for chart in charts for each in formulas(chart.part.chart_workbook.xlsx_part.blob)]
    for columns in (simulation.tables(analyse(study)), simulation.variates(analyse(study), 5)):
        assert not formulas(simulation.as_xlsx(columns))
        cells = [
            cell for row in csv.reader(io.StringIO(simulation.as_csv(columns).decode("utf-8-sig"))) for cell in row
        ]
        assert "'=1+1" in cells
        assert "=1+1" not in cells


def test_images_need_no_browser():
    assert report(nasty_study(), "png").startswith(b"\x89PNG")
    assert b"<svg" in report(example("fluid"), "svg")


def test_nothing_is_exported_from_a_refused_study():
    with pytest.raises(ec.InputError, match="above the upper bound"):
        report(example("air").with_entry(said("support", lower=0.0, upper=100.0)), "pptx")


def numbers(text):
    return np.array(re.findall(r"-?\d+\.?\d*", text), float)


def parse(simulator, text):
    if simulator == "Dakota":
        x, counts = (numbers(line) for line in text.splitlines()[1:])
        assert (counts[:-1] > 0).all()
        assert counts[-1] == 0
        return x, np.append(0, np.cumsum(counts[:-1])) / counts.sum()
    if simulator == "@RISK":
        ends, x, p = map(numbers, re.fullmatch(r"=RiskCumul\((.*),\{(.*)\},\{(.*)\}\)", text).groups())
        assert len(text) < 8192
        return np.array([ends[0], *x, ends[1]]), np.array([0, *p, 1])
    pairs = numbers(re.fullmatch(r"(?:CONT|Random\.Continuous)\((.*)\)", text)[1]).reshape(-1, 2).T
    return pairs[::-1] if simulator == "Arena" else pairs


@pytest.mark.parametrize("simulator", simulation.SIMULATORS)
@pytest.mark.parametrize(
    "estimate",
    [
        ec.fit(stats.chi2(1).rvs(50, random_state=0), [ec.Support(lower=0), ec.Decreasing()]),
        ec.fit([4.1, 4.4, 4.6, 5.0, 5.2, 4800]),
        ec.fit(1e6 + np.array([0.001, 0.002, 0.004])),
        ec.pool([ec.fit([-9, -8, -6]), ec.fit([50, 51, 53])]),
    ],
    ids=["spike", "wild", "offset", "gap"],
)
def test_simulator_input_parses_back_to_the_estimate(simulator, estimate):
    line = simulation.polyline(estimate)
    x, p = parse(simulator, simulation.SIMULATORS[simulator](line))
    assert (np.diff(x) > 0).all()
    assert (np.diff(p) > 0).all()
    assert (p[0], p[-1]) == pytest.approx((0, 1))
    at = np.concatenate([estimate.ppf(np.linspace(1e-5, 1 - 1e-5, 30_011)), np.linspace(x[0], x[-1], 5000)])
    assert np.abs(np.interp(at, x, p) - estimate.cdf(at)).max() <= line.error < 0.002


def test_exported_variates_follow_each_estimate():
    analysis = analyse(example("hat"))
    exported = np.loadtxt(
        io.BytesIO(simulation.as_csv(simulation.variates(analysis, 20_000))), delimiter=",", skiprows=1
    )
    assert all(
        stats.kstest(column, each.estimate.cdf).pvalue > 0.01
        for column, each in zip(exported.T, analysis.results, strict=True)
    )
    assert abs(np.corrcoef(exported.T)[0, 1]) < 0.03


REFERENCE = said("reference", family="gamma", by="moments", mean=90.0, std=70.0, kl=0.05)
EARLIER = said("earlier data", data="20 45 80 150 260", kl=0.05)


@pytest.mark.parametrize(
    "study",
    [
        example("fluid"),
        example("fans"),
        two_experts(),
        nasty_study(),
        example("air").but(entries=(REFERENCE, EARLIER), requirement=None),
    ],
    ids=["ordered", "censored", "experts", "odd text", "references"],
)
def test_the_script_reproduces_the_study(study, tmp_path):
    (path := tmp_path / "script.py").write_text(script(analyse(study)), "utf-8")
    assert "epistudio" not in path.read_text("utf-8")
    ran = runpy.run_path(str(path))
    assert {name: each.mean() for name, each in ran["estimates"].items()} == pytest.approx(
        {each.group.name: each.estimate.mean() for each in analyse(study).results}
    )
    if study.requirement:
        assert ran["bounds"][verdict(study).group] == pytest.approx(verdict(study).answer[1:3])
