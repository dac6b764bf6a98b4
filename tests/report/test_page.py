import csv
import json
import re
import shutil
from base64 import b64decode
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from emaflow.core.conditions import ExternalCondition, HmmCondition, NetworkCondition, Split
from emaflow.core.resources import ROOT
from emaflow.core.track import Track
from emaflow.corpus.records import Finding
from emaflow.evaluate.tables import write_tables
from emaflow.report import paper_tables
from emaflow.report.articulators import class_table
from emaflow.report.comparisons import find_comparisons
from emaflow.report.lineup import line_up
from emaflow.report.page import write_report
from emaflow.report.palette import FAMILIES, OTHERS
from emaflow.report.run import RunFacts
from emaflow.report.table import Strong, Table, cell
from emaflow.report.verdict import cautions, verdict
from tests.evaluate.made_up import (
    PHONES,
    by_speaker,
    edit,
    every_kind_of_result,
    make_corpus,
    predict,
    reference_of,
    score,
    with_faults,
    with_speakers,
)

HOSTILE = "</script><b id=x>=1+1 a_b% $^$"


def report(out, corpus, conditions, findings=(), skipped=None):
    """Each condition is a result, or a list of them."""
    folds = [each if isinstance(each, list) else [each] for each in conditions]
    run = [score(corpus, *each) for each in folds]
    write_tables(out, run)
    facts = RunFacts("1.2.3", "builtin", f"run:\n- {HOSTILE}\n", "emaflow run here", skipped or {})
    by_name = {scores.name: each for scores, each in zip(run, folds, strict=True)}
    write_report(out, corpus, run, by_name.__getitem__, reference_of(corpus), findings, facts)
    return out / "report.html"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    corpus = make_corpus(out, phones=("$^$", *PHONES), prefix=HOSTILE)
    for name in corpus.recordings:
        corpus = edit(corpus, name, text=HOSTILE)
    results = every_kind_of_result(corpus, ("$^$", "a_b%", "ɛ̃"))
    results[0] = replace(results[0], condition=HmmCondition("_a_b%", "text"))
    findings = [
        Finding(HOSTILE, "silent", "exclusion", (), HOSTILE, "Record it again."),
        Finding("", "excluded", "note", (), "corpus.exclude leaves out cough", "None is needed."),
        *(
            Finding(f"loud{number}", "clipped", "note", (), "it is clipped", "Listen.")
            for number in range(20)
        ),
    ]
    report(out, corpus, results, findings, {"text-full": "needs full-context labels"})
    return out


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Two speakers, each left out in turn, with few sentences, a faulty sensor and another tool's tracks."""
    out = tmp_path_factory.mktemp("study")
    corpus = with_speakers(make_corpus(out, repetitions=4))
    ours = by_speaker(corpus, NetworkCondition("ours", "audio"))
    theirs = by_speaker(corpus, ExternalCondition("theirs", "unknown"), noise=2)
    theirs = [replace(result, caveats=(), engine="external") for result in theirs]
    corpus.recordings["u02"].track.positions[:, 4:6] += 15
    report(
        out,
        corpus,
        [[with_faults(result, u02=("T1_x", "T1_y")) for result in each] for each in (ours, theirs)],
    )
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


def test_a_score_is_rounded_once():
    assert cell({"r": 0.882527}, "r") == "0.883"


def test_the_corpus_split_sensors_and_conditions_are_told_in_words(visit, out):
    page = visit(out / "report.html")
    assert page.title() == page.inner_text("h1") == "made-up: predicted articulation"
    assert "12 utterances (12 sentences) drawn at random (seed 0), after training on 4" in page.inner_text(
        "header"
    )
    assert dict(cells(page, "sensors"))["T1"] == "tongue tip"
    assert dict(cells(page, "conditions"))["schemes"].startswith("From audio. Hidden Markov models after Ben")
    assert ["LA", "lip aperture", "mm"] in [row[:3] for row in cells(page, "measures")]
    assert [row[1] for row in cells(page, "robustness")][:3] == ["RMSE (mm)", "Size", "In the interval (%)"]


def test_it_says_what_was_left_out_or_that_nothing_was(visit, out, study):
    words = visit(out / "report.html").inner_text(".left-out")
    assert "left 1 recording out of training (silent)" in words
    assert "corpus.exclude leaves out cough" in words
    assert "Not run: text-full, as it needs full-context labels" in words
    assert visit(study / "report.html").inner_text(".left-out") == "No recording was left out of training."


def test_speakers_folds_faults_and_another_tool(visit, study):
    page = visit(study / "report.html")
    assert "Each speaker is held out in turn" in page.inner_text("header")
    ours, theirs = cells(page, "ranking")
    assert (ours[:2], theirs[:2]) == (["1", "ours (own mean and scale)"], ["2", "theirs"])
    assert float(ours[-1]) < 0.05
    assert [row[2] for row in cells(page, "folds")] == ["speaker A", "speaker B"]
    assert [row[1] for row in cells(page, "groups")] == ["A", "B", "calm", "glad"]
    assert re.search(r"sensor of [AB] ", page.inner_text("#figure-ellipses"))
    cautions = page.inner_text(".cautions")
    assert (
        "Faulty EMA in 1 test recording is not scored, in any condition: u02 (T1). With it, ours" in cautions
    )
    assert "Only 4 test sentences" in cautions
    for path in study.glob("tables/*.tex"):
        assert "Only 4 test sentences" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("kind", "advised"), [("fraction", True), ("kfold", False), ("leave-one-out", False)]
)
def test_only_a_single_split_is_advised_to_be_k_fold(tmp_path, kind, advised):
    corpus = make_corpus(tmp_path, count=8)
    run = [score(corpus, predict(corpus, HmmCondition("a", "text", split=Split(kind=kind))))]
    assert ("k-fold" in " ".join(cautions(run, line_up(run)))) == advised


def test_a_claim_about_phones_that_training_lacked_is_marked(tmp_path):
    corpus = make_corpus(tmp_path, phones=("aa", "t"))
    spoken = corpus.recordings["u04"].transcript
    corpus = edit(corpus, "u04", transcript=replace(spoken, phones=("pau", "p", *spoken.phones[2:])))
    result = predict(corpus)
    result.predictions["u04"].track.positions[20:54] += 5
    lineup = line_up([score(corpus, result)])
    words = verdict(lineup, {})[-1]
    assert (
        "over 41 frames), but that rests on few frames, among them 41 frames of phones that training" in words
    )
    assert "Of the well-attested classes" in words
    assert [row[:3] for row in class_table(lineup).rows if "†" in row[0]] == [("labial †", "p", "41")]


def test_each_comparison_names_its_own_figure(tmp_path):
    corpus = make_corpus(tmp_path, count=6)
    text, both = HmmCondition("t", "text"), HmmCondition("b", "both")
    bases = [
        text,
        replace(text, durations="natural"),
        both,
        HmmCondition("a", "audio", recogniser="triphone"),
    ]
    conditions = [replace(base, context=context) for base in bases for context in ("mono", "quin")]
    conditions += [replace(both, context="quin", dependency="global"), NetworkCondition("n", "audio")]
    lineup = line_up(
        [score(corpus, predict(corpus, replace(each, name=str(n)))) for n, each in enumerate(conditions)]
    )
    found = {
        re.search(r"Fig\. \d|no such figure", comparison.caption)[0]: "".join(
            s.name for s in comparison.members
        )
        for comparison in find_comparisons(lineup, corpus)
    }
    assert found == {
        "Fig. 2": "01",
        "Fig. 3": "23",
        "Fig. 5": "45",
        "Fig. 6": "58",
        "Fig. 9": "67",
        "no such figure": "679",
    }


def test_a_system_has_one_colour_everywhere(visit, out):
    colours = {colour for family in (*FAMILIES.values(), OTHERS) for colour in family}

    def used(figure):
        return colours & set(
            re.findall(r"#\w{6}", (out / "figures" / f"{figure}.svg").read_text(encoding="utf-8"))
        )

    (colour,) = used("learning_curve")  # of network alone
    assert used("robustness") == {colour}
    assert len(used("ranking")) == 5
    for figure in ("ranking", "channels", "iterations", "trajectories", "ellipses"):
        assert colour in used(figure) <= used("ranking")
    assert used("critical_articulators") == set()
    scene = json.loads(visit(out / "report.html").text_content(".viewer script"))
    assert {layer["name"]: layer["colour"] for layer in scene["layers"]}["network"] == colour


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


def test_a_phone_can_read_every_chart_and_is_told_of_hidden_columns(visit, out):
    page = visit(out / "report.html")
    page.set_viewport_size({"width": 390, "height": 800})
    page.locator("#table-ranking .more").wait_for()
    assert page.locator("html").evaluate("html => html.scrollWidth") == 390
    assert page.locator(".table :is(th, td):not(:visible)").count() == 0
    overflows = page.locator(".blocks .scroll").evaluate_all(
        "all => all.map(box => [box.scrollWidth > box.clientWidth + 1, "
        "box.previousElementSibling.checkVisibility()])"
    )
    assert {tuple(pair) for pair in overflows} == {(True, True), (False, False)}
    shown = page.locator(".chart").evaluate_all(
        "all => all.map(each => [each.id, each.querySelector('img').width])"
    )
    for name, width_px in shown:
        svg = (out / "figures" / f"{name.removeprefix('figure-')}.svg").read_text(encoding="utf-8")
        smallest = min(map(float, re.findall(r"font(?:-size)?: ([\d.]+)px", svg)))
        assert smallest * width_px / float(re.search(r'width="([\d.]+)pt', svg)[1]) >= 9


def test_sent_alone_it_still_gives_every_figure_and_table(visit, out, tmp_path):
    page = visit(Path(shutil.copy(out / "report.html", tmp_path)))
    links = page.locator("a:not([href^='#'])").evaluate_all(
        "all => all.map(link => [link.download, link.href])"
    )
    saved = [*out.glob("figures/*"), *out.glob("tables/*.tex")]
    assert {name: b64decode(url.partition(",")[2]) for name, url in links} == {
        "config.yaml": f"run:\n- {HOSTILE}\n".encode(),
        **{path.name: path.read_bytes() for path in saved},
    }
    with page.expect_download() as download:
        page.locator("#figure-ranking").get_by_text("PDF").click()
    assert download.value.path().read_bytes() == (out / "figures" / "ranking.pdf").read_bytes()
    widths = page.locator(".chart img").evaluate_all("all => all.map(image => image.naturalWidth)")
    assert len(widths) == len(list(out.glob("figures/*.svg"))) > 10
    assert all(widths)


def test_every_figure_and_table_is_documented_and_fit_for_a_journal(out, study):
    saved = [
        path for folder in (out, study) for path in (*folder.glob("figures/*"), *folder.glob("tables/*.tex"))
    ]
    assert all(b"/Type3" not in path.read_bytes() for path in saved)
    assert all(b"/FontFile2" in path.read_bytes() for path in saved if path.suffix == ".pdf")
    manual = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    assert [path.name for path in saved if f"`{path.stem}`" not in manual] == []


def test_printed_it_keeps_the_config_the_findings_and_every_column(visit, out):
    page = visit(out / "report.html")
    finding = page.get_by_text("loud19")
    assert not finding.is_visible()
    page.evaluate("addEventListener('beforeprint', () => (window.printed = document.body.innerText))")
    page.pdf(page_ranges="1")
    for words in ("loud19", "emaflow run here", f"run:\n- {HOSTILE}"):
        assert words in page.evaluate("printed")
    assert not finding.is_visible()
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 1000})  # A4, less its margins
    assert page.locator("pre:visible").count() == 2
    assert page.locator("html").evaluate("html => html.scrollWidth") == 680


def test_long_recordings_and_many_findings_leave_it_small_enough_to_send(tmp_path):
    corpus = make_corpus(tmp_path, count=7, duration_s=60)
    results = [predict(corpus, NetworkCondition(kind, kind)) for kind in ("text", "audio", "both")]
    findings = [Finding(f"u{number}", "clipped", "note", (), "x" * 200, "") for number in range(50_000)]
    assert report(tmp_path, corpus, results, findings).stat().st_size < 15e6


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
