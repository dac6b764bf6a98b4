from dataclasses import replace

import numpy as np
import pandas
import pytest

from emaflow.core.conditions import ExternalCondition
from emaflow.core.errors import InputError
from emaflow.evaluate.prediction_files import external_result, write_predictions
from emaflow.evaluate.rows import comparison_rows, summary_row
from tests.evaluate.made_up import edit, make_corpus, predict, score, with_speakers

THEIRS = ExternalCondition("theirs", "unknown")


@pytest.fixture
def corpus(tmp_path):
    return make_corpus(tmp_path, count=8)


@pytest.fixture
def result(corpus):
    return predict(corpus)


@pytest.fixture
def folder(tmp_path, corpus, result):
    write_predictions(tmp_path / "theirs", corpus, [result])
    return tmp_path / "theirs"


def scored(corpus, result, source):
    return score(corpus, external_result(corpus, result.fold, THEIRS, source))


def assert_scores_the_same(corpus, result, source):
    ours, theirs = score(corpus, result), scored(corpus, result, source)
    assert theirs.incomplete == {}
    (row,) = comparison_rows([ours, theirs])
    assert abs(row["difference_mm"]) < 1e-4
    assert summary_row(theirs)["r"] == pytest.approx(summary_row(ours)["r"], abs=1e-4)


def tables_of(folder):
    return {path.stem: pandas.read_csv(path) for path in folder.iterdir()}


@pytest.mark.parametrize(
    "save",
    [
        lambda table, path: table.to_csv(path),
        lambda table, path: table.to_csv(path, sep=";", decimal=",", index=False, encoding="utf-8-sig"),
        lambda table, path: table.iloc[:, ::-1].rename(columns=str.lower).assign(note="ok").to_csv(path),
        lambda table, path: (path.unlink(), table.to_csv(path.with_suffix(".TSV"), sep="\t")),
        lambda table, path: (table.set_index("time_s") / 10).add_suffix(" (cm)").to_csv(path),
        lambda table, path: (
            table.assign(time_s=table.time_s * 1000).rename(columns={"time_s": "time (ms)"}).to_csv(path)
        ),
    ],
)
def test_files_as_people_save_them_score_as_the_predictions_do(corpus, result, folder, save):
    for name, table in tables_of(folder).items():
        save(table, folder / f"{name}.csv")
    assert_scores_the_same(corpus, result, folder)


def test_tables_tracks_and_paths_score_as_the_predictions_do(corpus, result, folder):
    tables = tables_of(folder)
    tables["u04"] = tables["u04"].set_index("time_s")
    tables["u05"] = result.predictions["u05"].track
    tables["u06"] = str(folder / "u06.csv")
    assert_scores_the_same(corpus, result, tables)


def test_what_is_missing_is_named(corpus, result, folder, caplog):
    tables = tables_of(folder)
    (folder / "u04.csv").unlink()
    tables["u05"].drop(columns="T1_y").to_csv(folder / "u05.csv")
    tables["u06"][:101].to_csv(folder / "u06.csv")
    row = summary_row(scored(corpus, result, folder))
    assert (row["incomplete"], row["caveats"], row["train_utterances"]) == (3, "incomplete", None)
    for words in (
        "u04, incomplete: no prediction",
        "u05, incomplete: no T1_y",
        "u06, incomplete: it ends at 0.50",
    ):
        assert words in caplog.text


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda table: table.drop(columns="time_s"), "Give a column time_s"),
        (lambda table: table.assign(time_s=table.time_s * 1000), "not in seconds"),
        (
            lambda table: table.rename(columns=lambda name: name.replace("_x", "a_x").replace("_y", "a_y")),
            "T3_x",
        ),
        (lambda table: table.assign(T1_z=0.0), "three axes"),
        (lambda table: table.assign(t1_x=0.0), "two columns for T1_x"),
        (lambda table: table[:1], "fewer than two frames"),
        (lambda table: table.to_numpy(), "not a DataFrame"),
    ],
)
def test_a_table_that_cannot_be_understood_is_refused_by_name(corpus, result, folder, spoil, words):
    tables = tables_of(folder)
    with pytest.raises(InputError, match=f"u05: .*{words}"):
        scored(corpus, result, tables | {"u05": spoil(tables["u05"])})


def test_a_folder_with_no_test_recording_is_refused(corpus, result, folder):
    for index, path in enumerate(sorted(folder.iterdir())):
        path.rename(path.with_stem("u00" if index == 0 else f"{path.stem}_pred"))
    with pytest.raises(InputError, match=r"u05_pred.*the test set is u04"):
        scored(corpus, result, folder)
    with pytest.raises(InputError, match="is not a folder"):
        scored(corpus, result, folder / "absent")


def test_another_unit_is_pointed_out(corpus, result, folder):
    tables = {name: table.set_index("time_s") / 10 for name, table in tables_of(folder).items()}
    assert "check that they are in mm" in summary_row(scored(corpus, result, tables))["note"]


def test_ids_with_a_slash_and_speakers_folders(tmp_path):
    corpus = with_speakers(make_corpus(tmp_path, count=8, prefix="A/u"))
    write_predictions(tmp_path / "slashes", corpus, [result := predict(corpus)])
    assert (tmp_path / "slashes" / "A" / "u04.csv").exists()
    assert_scores_the_same(corpus, result, tmp_path / "slashes")

    corpus = with_speakers(make_corpus(tmp_path, count=8))
    result = predict(corpus)
    tracks = {
        f"{corpus.recordings[name].speaker}/{name}": made.track for name, made in result.predictions.items()
    }
    assert_scores_the_same(corpus, result, tracks)


def test_pieces_share_the_file_and_clock_of_their_recording(corpus, tmp_path):
    for name, start_s in (("u05", 0.0), ("u04", 1.2), ("u06", 10.0)):
        corpus = edit(corpus, name, whole="passage", start_s=start_s)
    result = predict(corpus)
    halves = [replace(result, predictions=dict(list(result.predictions.items())[i::2])) for i in (0, 1)]
    write_predictions(tmp_path / "out", corpus, halves)
    tables = tables_of(tmp_path / "out")
    assert sorted(tables) == ["passage", "u07"]
    assert (np.diff(tables["passage"].time_s) > 0).all()
    assert tables["passage"].time_s.iloc[-1] == pytest.approx(11.2)
    assert_scores_the_same(corpus, result, tmp_path / "out")
    cut = {"passage": tables["passage"].query("time_s < 5"), "u07": tables["u07"]}
    assert scored(corpus, result, cut).incomplete == {"u06": "no prediction"}
