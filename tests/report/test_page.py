import csv
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from emaflow.core.conditions import HmmCondition, Split
from emaflow.core.resources import ROOT
from emaflow.core.track import Track
from emaflow.corpus.records import Finding
from emaflow.evaluate.tables import write_tables
from emaflow.report import paper_tables
from emaflow.report.lineup import line_up
from emaflow.report.page import write_report
from emaflow.report.run import RunFacts
from emaflow.report.table import Strong, Table
from tests.evaluate.made_up import (
    PHONES,
    edit,
    every_kind_of_result,
    make_corpus,
    predict,
    reference_of,
    score,
)

HOSTILE = "</script><b id=x>=1+1 a_b% $^$"


def report(out, corpus, results, findings=(), skipped=None):
    run = [score(corpus, result) for result in results]
    folds = {result.condition.name: [result] for result in results}
    write_tables(out, run)
    facts = RunFacts(
        "1.2.3", "builtin", f"run:\n- {HOSTILE}\n", "emaflow run --config config.yaml", skipped or {}
    )
    write_report(out, corpus, run, folds.__getitem__, reference_of(corpus), findings, facts)
    return out / "report.html"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    corpus = make_corpus(out, phones=("$^$", *PHONES), prefix=HOSTILE)
    for name in corpus.recordings:
        corpus = edit(corpus, name, text=HOSTILE)
    results = every_kind_of_result(corpus, ("$^$", "a_b%", "ɛ̃"))
    results[0] = replace(results[0], condition=HmmCondition("_a_b%", "text"))
    report(out, corpus, results, [Finding(HOSTILE, "silent", "exclusion", (), HOSTILE, "Record it again.")])
    return out


def cells(page, table):
    rows = page.locator(f"#table-{table} tbody tr")
    return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.textContent))")


def test_the_ranking_shows_the_numbers_of_the_summary(visit, out):
    page = visit(out / "report.html")
    with (out / "summary.tsv").open(encoding="utf-8") as file:
        summary = {row["condition"]: row for row in csv.DictReader(file, delimiter="\t")}
    rows = cells(page, "ranking")
    assert [row[:2] for row in rows] == [
        ["1", "both"],
        ["2", "network"],
        ["3", "schemes"],
        ["4", "_a_b%"],
        ["–", "oracle (oracle)"],
    ]
    for _, label, _, rmse, interval, r, *_ in rows:
        row = summary[label.split()[0]]
        expected = [f"{float(row[key]):.3f}" for key in ("rmse_mm", "rmse_low_mm", "rmse_high_mm", "r")]
        assert [rmse, *interval.split(" to "), r] == expected
    assert page.inner_text(".headline").startswith(f"both is best, with an RMSE of {rows[0][3]} mm")
    assert "simulated" in page.inner_text(".cautions")


def test_the_examples_play(visit, out):
    page = visit(out / "report.html")
    errors = [float(text.split()[1]) for text in page.locator(".tabs button").all_inner_texts()]
    assert errors == sorted(set(errors))
    page.get_by_role("button", name="Worst").click()
    sensor = page.locator(".sensor:visible").first
    before = sensor.get_attribute("transform")
    page.keyboard.press("Space")
    page.locator(".clock:visible").filter(has_not_text="0.00 /").wait_for()
    assert sensor.get_attribute("transform") != before


def test_users_text_stays_text(visit, out):
    page = visit(out / "report.html")
    assert page.locator("#x").count() == 0
    for part in (".verdict", ".example p", "#corpus", "#provenance"):
        assert HOSTILE in page.text_content(part)
    for figure, text in (("channels", "_a_b%"), ("dendrograms", "$^$")):
        assert text in ElementTree.parse(out / "figures" / f"{figure}.svg").getroot().itertext()
    assert r"\_a\_b\%" in (out / "tables" / "ranking.tex").read_text(encoding="utf-8")


def test_a_narrow_page_does_not_scroll_sideways(visit, out):
    page = visit(out / "report.html")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.locator("html").evaluate("html => html.scrollWidth") == 360


def test_every_figure_is_shown_saved_and_documented(visit, out):
    page = visit(out / "report.html")
    links = page.locator("figcaption a").evaluate_all("all => all.map(link => link.getAttribute('href'))")
    saved = [*out.glob("figures/[!.]*"), *out.glob("tables/*.tex")]
    assert sorted(links) == sorted(path.relative_to(out).as_posix() for path in saved)
    widths = page.locator("img").evaluate_all("all => all.map(image => image.naturalWidth)")
    assert len(widths) == 10
    assert all(widths)
    assert all(b"/Type3" not in path.read_bytes() for path in saved)
    manual = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    assert [path.name for path in saved if f"`{path.stem}`" not in manual] == []


def test_a_bare_corpus_and_then_an_untested_run(visit, tmp_path):
    """No transcripts, palate or known sensors, and one test sentence."""
    corpus = replace(make_corpus(tmp_path), channels=("Ch1_x", "Ch1_y"), palate=None, simulated=False)
    for name, recording in corpus.recordings.items():
        track = Track(recording.track.times, corpus.channels, recording.track.positions[:, :2])
        corpus = edit(corpus, name, track=track, transcript=None, text=None)
    page = visit(report(tmp_path, corpus, [predict(corpus, test=["u04"])]))
    assert page.inner_text(".headline").startswith("plain has an RMSE")
    assert "too few for intervals" in page.inner_text(".cautions")
    assert "nan" not in page.inner_text("main").lower().split()

    final = predict(corpus, HmmCondition("final", "audio", split=Split(kind="none")), test=[])
    page = visit(report(tmp_path / "final", corpus, [final]))
    assert "Nothing was tested for final" in page.inner_text(".cautions")


def test_only_fair_tests_on_one_test_set_are_ranked(tmp_path):
    corpus = make_corpus(tmp_path)
    base = HmmCondition("held", "audio", features="mfcc", context="l-ctx", recogniser="bigram")
    closed = replace(base, name="closed", split=Split(kind="closed"))
    results = [
        predict(corpus, base),
        predict(corpus, replace(base, name="bare", inheritance=False), noise=2),
        predict(corpus, replace(base, name="labels", durations="labels"), noise=0.3),
        predict(corpus, closed, noise=0.1, test=list(corpus.recordings)),
        predict(corpus, replace(base, name="other", split=Split(seed=1)), noise=0.5, test=["u00", "u01"]),
    ]
    run = [score(corpus, result) for result in results]
    lineup = line_up(run)
    assert [scores.name for scores in lineup.ranked] == ["held", "bare"]
    labels = ["closed (closed test)", "labels (oracle)", "other (other test set)"]
    assert list(map(lineup.label, lineup.unranked)) == labels
    assert [row[0] for row in paper_tables.scheme_errors(run).rows] == [
        "Closed test",
        "Held out",
        "Held out, inheritance",
        "Held out, inheritance, from the labels (oracle)",
        "Held out, inheritance: other",
    ]
    assert [row[:2] for row in paper_tables.recognition_cost(run).rows] == [("held", "labels")]


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("a_b% & #1 {$x}", r"a\_b\% \& \#1 \{\$x\}"),
        (r"\input~^", r"\textbackslash{}input\textasciitilde{}\textasciicircum{}"),
        ("<0.001|>", r"\textless{}0.001\textbar{}\textgreater{}"),
        ("[a]*", "{[}a{]}{*}"),
        ("a---b\n\nc", "a-{}-{}-b c"),
        (Strong("a_b"), r"\textbf{a\_b}"),
    ],
)
def test_latex_cells_are_escaped(text, latex):
    assert f"\n{latex} \\\\\n" in Table("name", "Caption", ("Heading",), [(text,)]).latex()


def test_schemes_pair_up_where_inheritance_makes_no_difference(tmp_path):
    corpus = make_corpus(tmp_path)
    plain = HmmCondition("plain", "audio", features="mfcc", context="no-ctx", recogniser="bigram")
    closed = replace(plain, name="closed", inheritance=False, split=Split(kind="closed"))
    conditions = [
        plain,
        replace(plain, name="seen", context="l-ctx", inheritance=False),
        closed,
        replace(closed, name="labels", inheritance=True, durations="labels"),
    ]
    run = [score(corpus, predict(corpus, condition)) for condition in conditions]
    no_context = {test: found for test, found, _ in paper_tables.scheme_errors(run).rows}
    assert no_context["Held out"] == no_context["Held out, inheritance"]
    assert [row[:2] for row in paper_tables.recognition_cost(run).rows] == [
        ("closed (closed test)", "labels")
    ]
