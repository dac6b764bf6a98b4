import csv
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from emaflow.core.conditions import HmmCondition, Split
from emaflow.core.resources import ROOT
from emaflow.evaluate.rows import comparison_rows, summary_row
from emaflow.evaluate.summary import format_rows, format_summary
from emaflow.evaluate.tables import TABLES, summary_rows, write_tables
from tests.evaluate.made_up import (
    CHANNELS,
    by_speaker,
    every_kind_of_result,
    make_corpus,
    predict,
    score,
    with_faults,
    with_speakers,
)


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return make_corpus(tmp_path_factory.mktemp("corpus"))


@pytest.fixture(scope="module")
def run(corpus):
    return [score(corpus, result) for result in every_kind_of_result(corpus)]


@pytest.fixture(scope="module")
def out(run, tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    write_tables(out, run)
    return out


def test_the_summary_keeps_the_order_and_labels_oracles(out, run):
    rows = read(out / "summary.tsv")
    assert list(rows[0])[:4] == ["condition", "engine", "rmse_mm", "r"]
    assert [row["condition"] for row in rows] == [scores.name for scores in run]
    assert [row["caveats"] for row in rows[:2]] == ["", "oracle"]
    assert all(float(row["rmse_low_mm"]) < float(row["rmse_mm"]) < float(row["rmse_high_mm"]) for row in rows)


def test_every_table_is_written_and_every_column_documented(out, corpus, run):
    speakers = with_speakers(corpus)
    write_tables(
        out := out / "every", [*run, score(speakers, *by_speaker(speakers, HmmCondition("a", "text")))]
    )
    manual = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    for path in [out / "summary.tsv", *(out / "tables" / f"{name}.tsv" for name in TABLES)]:
        rows = read(path)
        assert [word for word in (path.name, *rows[0]) if f"`{word}`" not in manual] == []
        assert "caveats" in rows[0]
        assert not {"nan", "None", "inf"} & {cell for row in rows for cell in row.values()}


def test_the_learning_curve_is_found_by_fields(out):
    rows = read(out / "tables" / "learning_curve.tsv")
    assert [(row["curve"], row["train_utterances"]) for row in rows] == [("network", "2"), ("network", "4")]


def test_writing_deletes_nothing(run, tmp_path):
    (mine := tmp_path / "tables" / "comparisons.tsv").parent.mkdir()
    mine.write_text("mine")
    write_tables(tmp_path, run[:1])
    assert mine.read_text() == "mine"


def test_t_tests_equal_scipys(out):
    errors = {"network": [], "network@50": []}
    for row in read(out / "tables" / "utterances.tsv"):
        errors.get(row["condition"], []).append(float(row["rmse_mm"]))
    expected = stats.ttest_rel(*errors.values())
    row = read(out / "tables" / "comparisons.tsv")[-1]
    assert (float(row["t"]), float(row["p"])) == pytest.approx(
        (expected.statistic, expected.pvalue), rel=0.01
    )


def test_repetitions_do_not_narrow_intervals_or_tests(corpus):
    results = [
        predict(corpus, HmmCondition(name, "text"), noise=noise) for name, noise in (("a", 1), ("b", 1.1))
    ]
    copies = {f"{name}b": replace(found, id=f"{name}b") for name, found in corpus.recordings.items()}
    doubled = replace(corpus, recordings=corpus.recordings | copies)
    once, twice = [score(corpus, result) for result in results], []
    for result in results:
        made = result.predictions | {f"{name}b": found for name, found in result.predictions.items()}
        twice.append(
            score(doubled, replace(result, predictions=made, fold=replace(result.fold, test=(*made,))))
        )
    (before,), (after,) = comparison_rows(once), comparison_rows(twice)
    assert (after["p"], after["difference_low_mm"]) == pytest.approx(
        (before["p"], before["difference_low_mm"])
    )
    assert after["p_utterances"] < before["p_utterances"]


def test_the_interval_equals_a_plain_bootstrap(run):
    squares, frames = run[0].speech.values[..., 5], run[0].speech.frames
    draws = np.random.default_rng(1).integers(len(frames), size=(5000, len(frames)))
    samples = [np.sqrt(squares[draw].sum(axis=0) / frames[draw].sum(axis=0)).mean() for draw in draws]
    row = summary_row(run[0])
    assert [row["rmse_low_mm"], row["rmse_high_mm"]] == pytest.approx(
        np.quantile(samples, [0.025, 0.975]), 0.01
    )


def test_only_conditions_with_the_same_test_set_are_compared(corpus, run):
    other = score(corpus, predict(corpus, test=["u04", "u05"]))
    twin = replace(run[0], condition=HmmCondition("twin", "text"))
    (row,) = comparison_rows([run[0], other, twin])
    assert (row["other"], row["p"], row["significant"]) == ("twin", 1, False)


@pytest.mark.parametrize(
    ("count", "note"),
    [
        (0, "Nothing was tested"),
        (1, "Only 1 test sentence: too few for intervals"),
        (4, "too few for reliable"),
    ],
)
def test_small_test_sets_are_pointed_out(corpus, tmp_path, count, note):
    condition = HmmCondition("a", "text", split=Split(kind="list" if count else "none"))
    write_tables(tmp_path, [score(corpus, predict(corpus, condition, test=list(corpus.recordings)[:count]))])
    assert note in format_summary(tmp_path / "summary.tsv")
    assert bool(read(tmp_path / "summary.tsv")[0]["rmse_low_mm"]) == (count == 4)


def test_an_unknown_phone_set_loses_only_its_classes(tmp_path, caplog):
    corpus = make_corpus(tmp_path, phones=("=1+1", "Q2", "Q3"))
    write_tables(tmp_path, [score(corpus, predict(corpus))])
    assert "phone set is unknown" in caplog.text
    assert not (tmp_path / "tables" / "phone_classes.tsv").exists()
    assert {row["group"] for row in read(tmp_path / "tables" / "durations.tsv")} == {"all"}
    assert [row["phone"] for row in read(tmp_path / "tables" / "phones.tsv")] == ["'=1+1", "Q2", "Q3"]


def test_the_terminal_table_is_aligned(out):
    heading, text, oracle, both, *rest = format_summary(out / "summary.tsv").splitlines()
    score_shown = f"{float(read(out / 'summary.tsv')[0]['rmse_mm']):.3f}"
    assert text.index(score_shown) + len(score_shown) == heading.index("RMSE mm") + len("RMSE mm")
    assert oracle.endswith("  oracle")
    assert both.endswith("unaligned in training: 1")
    assert "simulated" in rest[-1]


def test_rows_in_memory_are_laid_out_as_the_file_is(out, run):
    from_file = format_summary(out / "summary.tsv").splitlines()
    assert format_rows(summary_rows(run)).splitlines() == [line for line in from_file if ".tsv" not in line]


def test_a_score_is_rounded_once_for_the_terminal(out, run, tmp_path, monkeypatch):
    row = summary_row(run[0]) | {"r": 0.882527}
    monkeypatch.setattr("emaflow.evaluate.rows.summary_row", lambda scores: row)
    write_tables(tmp_path, run[:1])
    assert " 0.883" in format_summary(tmp_path / "summary.tsv")


def test_faults_fallbacks_and_a_results_own_caveats_are_counted_and_named(corpus, tmp_path):
    oracle = HmmCondition("a", "text", durations="natural")
    result = predict(corpus, oracle, without_oracle=("u06",), caveats=("leak",))
    write_tables(tmp_path, [score(corpus, with_faults(result, u00=CHANNELS, u04=CHANNELS, u05=CHANNELS[:2]))])
    assert "oracle, leak; faulty EMA: 2; not scored: 1; without oracle: 1" in format_summary(
        tmp_path / "summary.tsv"
    )
    assert [(row["problem"], row["item"]) for row in read(tmp_path / "tables" / "problems.tsv")] == [
        ("not scored", "u04"),
        ("faulty EMA", "u04"),
        ("faulty EMA", "u05"),
        ("without oracle", "u06"),
    ]
    assert {row["caveats"] for path in tmp_path.rglob("*.tsv") for row in read(path)} == {"oracle, leak"}
