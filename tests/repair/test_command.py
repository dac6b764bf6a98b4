"""`emaflow repair` on the demo corpus, without its labels and with faults put in."""

import shutil
from dataclasses import replace

import numpy as np
import pandas
import pytest
import soundfile
from corpora import contents, table
from scipy.ndimage import gaussian_filter1d

import emaflow
from emaflow.cli.main import main
from emaflow.core.resources import DEMO_CORPUS
from emaflow.core.track import Track
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.tracks import load_track
from emaflow.formats.tracks import write_track
from emaflow.repair.losses import Losses

NAMES = [f"sim_{number:04d}" for number in range(1, 31)]
TRUE = {name: load_track(DEMO_CORPUS / "ema" / f"{name}.ema", CorpusSettings()) for name in NAMES}
EVERY_SENSOR = ("T3", "T2", "T1", "LI", "UL", "LL")


def frame_of(track):
    return pandas.DataFrame(track.positions, track.times, track.channels, copy=True)


def read(path):
    return pandas.read_csv(path, dtype=str).map(float).set_index("time_s")


def axes(*sensors):
    return [f"{sensor}_{axis}" for sensor in sensors for axis in "xy"]


def save(root, name, frame, samples=None):
    (root / "audio").mkdir(parents=True, exist_ok=True)
    if samples is None:
        shutil.copy(DEMO_CORPUS / "audio" / f"{name}.flac", root / "audio")
    else:
        soundfile.write(root / "audio" / f"{name}.wav", samples, 16000)
    track = Track(frame.index.to_numpy(), tuple(frame), frame.to_numpy())
    write_track(root / "ema" / f"{name}.csv", track, exact=True)


def repair(corpus, out, *options):
    return main(["repair", str(corpus), "--out", str(out), "--encoder", "none", *options])


def rmse(filled, true):
    return np.sqrt(np.mean((filled.to_numpy() - true.to_numpy()) ** 2))


@pytest.fixture(scope="module")
def mended(tmp_path_factory):
    corpus, out = (tmp_path_factory.mktemp("repair") / name for name in ("corpus", "out"))
    frames = {name: frame_of(track) for name, track in TRUE.items()}
    frames["sim_0002"] = frames["sim_0002"].drop(columns=axes("T2"))
    frames["sim_0004"].loc[1.0:1.4, axes("T2")] = np.nan
    frames["sim_0006"][axes("T2")] += 14
    frames["sim_0008"][axes("T2")] = (
        frames["sim_0008"][axes("T2")].mean().to_numpy() + 0.01 * frames["sim_0008"][axes("T1")].to_numpy()
    )
    frames["sim_0010"][axes("T2")] = 0.0
    frames["sim_0010"].loc[1.0:1.4, axes("T1")] = np.nan
    frames["sim_0012"] = frames["sim_0012"].drop(frames["sim_0012"].loc[1.0:1.2].index)
    frames["sim_0014"] *= 0.1
    for name, frame in frames.items():
        save(corpus, name, frame)
    before = contents(corpus)
    assert repair(corpus, out) == 0
    assert contents(corpus) == before
    return corpus, out


def test_the_table_lists_each_repair_and_what_is_beyond_repair(mended):
    _, out = mended
    rows = table(out / "repairs.tsv")
    assert {(row["id"][-2:], row["sensor"], row["fault"]) for row in rows} == {
        ("02", "T2", "missing"),
        ("04", "T2", "missing"),
        ("06", "T2", "displaced"),
        ("08", "T2", "detached"),
        ("10", "T2", "missing"),
        ("10", "T1", "missing"),
        *(("12", sensor, "missing") for sensor in EVERY_SENSOR),
        ("14", "", ""),
    }
    assert sorted(path.stem for path in out.glob("*.csv")) == NAMES[1:12:2]
    by_loss = {(row["id"], row["sensor"]): row for row in rows}
    assert "mm apart" in by_loss["sim_0014", ""]["not_repaired"]
    gap = by_loss["sim_0004", "T2"]
    assert (float(gap["start_s"]), float(gap["end_s"])) == pytest.approx((1.0, 1.4), abs=0.006)
    assert gap["filled_from"] == "T3 T1 LI UL LL audio ends"
    assert by_loss["sim_0010", "T1"]["filled_from"] == "T3 LI UL LL audio ends"
    assert by_loss["sim_0012", "T1"]["filled_from"] == "audio ends"


def test_fills_are_as_close_as_the_table_and_the_intervals_say(mended):
    _, out = mended
    squares, expected, covered = [], [], []
    for row in table(out / "repairs.tsv")[1:]:
        result, columns = read(out / f"{row['id']}.csv"), axes(row["sensor"])
        is_filled = result[f"{row['sensor']}_filled"].to_numpy() == 1
        result, true = result[is_filled], frame_of(TRUE[row["id"]])[is_filled]
        error = rmse(result[columns], true[columns])
        assert error < (0.7 if row["filled_from"].startswith("T3 T1") else 2.5)
        squares.append(error**2)
        expected.append(float(row["expected_error_mm"]) ** 2)
        covered += [
            true[c].to_numpy().clip(result[f"{c}_low"], result[f"{c}_high"]) == true[c].to_numpy()
            for c in columns
        ]
    assert 0.5 < np.sqrt(np.mean(squares) / np.mean(expected)) < 2
    assert 0.83 < np.concatenate(covered).mean() < 0.97


@pytest.mark.parametrize("name", NAMES[1:12:2])
def test_measured_samples_stay_exactly_and_fills_join_them_without_a_step(mended, name):
    result, true = read(mended[1] / f"{name}.csv"), frame_of(TRUE[name])
    assert result.index.to_numpy() == pytest.approx(true.index.to_numpy(), abs=1e-6)
    for sensor in EVERY_SENSOR:
        is_filled = np.broadcast_to(result.get(f"{sensor}_filled", 0) == 1, len(true))
        values, truth = result[axes(sensor)].to_numpy(), true[axes(sensor)].to_numpy()
        assert (values[~is_filled] == truth[~is_filled]).all()
        joins = np.flatnonzero(np.diff(is_filled))
        for join in joins:
            usual = np.abs(np.diff(truth[join - 10 : join + 10], axis=0)).max()
            assert np.abs(values[join + 1] - values[join]).max() <= 1.2 * usual


def test_filled_samples_are_not_scored_when_the_repaired_files_become_the_corpus(mended, tmp_path):
    corpus = shutil.copytree(mended[0], tmp_path / "corpus")
    shutil.copytree(mended[1], corpus / "ema", dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.tsv"))
    tested = NAMES[1:12:2]
    (corpus / "test.txt").write_text("\n".join(tested))
    predictions = {}
    for name in tested:
        result = read(corpus / "ema" / f"{name}.csv")
        for sensor in EVERY_SENSOR:
            result[axes(sensor)] = result[axes(sensor)].add(50 * result.get(f"{sensor}_filled", 0), axis=0)
        predictions[name] = result[axes(*EVERY_SENSOR)].reset_index()
    assert emaflow.score(emaflow.read_corpus(corpus), predictions)["rmse_mm"][0] < 0.01


def test_nothing_of_the_users_is_replaced(tmp_path, capsys):
    corpus, out = tmp_path / "corpus", tmp_path / "out"
    for name in NAMES[:12]:
        frame = frame_of(TRUE[name])
        frame.loc[1.0 : 1.3 * (name == NAMES[0]), axes("LL")] = np.nan
        save(corpus, name, frame)
    for place in (corpus / "ema", corpus / "new", corpus / "ema" / "sim_0001.csv"):
        assert repair(corpus, place, "--force") == 1
    out.mkdir()
    for name in NAMES[:2]:
        (out / f"{name}.csv").write_text("mine")
    assert repair(corpus, out) == 1
    assert contents(out) == {"sim_0001.csv": b"mine", "sim_0002.csv": b"mine"}
    assert repair(corpus, out, "--force", "--cores", "2") == 0
    assert "left as they were: sim_0002.csv" in capsys.readouterr().out
    assert repair(corpus, out, "--cores", "1") == 0  # equal content is no conflict


def test_each_speaker_is_repaired_in_their_own_mm_and_one_with_too_little_is_told(tmp_path, capsys):
    shifts = {"a": 0, "b": 40, "c": 10}
    for speaker, names in {"a": NAMES[:12], "b": NAMES[:12], "c": NAMES[:4]}.items():
        for name in names:
            frame = frame_of(TRUE[name]) + shifts[speaker]
            save(tmp_path / "corpus" / speaker, name, frame.drop(columns=axes("T2") * (name == names[0])))
    assert repair(tmp_path / "corpus", tmp_path / "out", "--encoder", "openai/whisper-tiny") == 0
    name = NAMES[0]
    for speaker in "ab":
        result = read(tmp_path / "out" / speaker / f"{name}.csv")
        assert rmse(result[axes("T2")], frame_of(TRUE[name])[axes("T2")] + shifts[speaker]) < 0.7
    assert "s of T2, and 20 s are needed" in capsys.readouterr().out
    assert not (tmp_path / "out" / "c").exists()


def test_a_long_recording_is_repaired_whole(tmp_path):
    sounds = [soundfile.read(DEMO_CORPUS / "audio" / f"{name}.flac")[0] for name in NAMES]
    sounds = [sound[: len(sound) // 80 * 80] for sound in sounds]
    parts = [
        TRUE[name].at(np.arange(len(sound) // 80) / 200) for name, sound in zip(NAMES, sounds, strict=True)
    ]
    positions = gaussian_filter1d(np.vstack(parts), 2, axis=0)
    true = frame_of(replace(TRUE[NAMES[0]], times=np.arange(len(positions)) / 200, positions=positions))
    frame, comes_off_s = true.copy(), true.index[-1] - 20
    frame.loc[comes_off_s:, axes("T1")] = np.nan
    frame.loc[10:16, axes("LL")] = np.nan
    save(tmp_path / "corpus", "passage", frame, np.concatenate(sounds))
    assert repair(tmp_path / "corpus", tmp_path / "out") == 0
    result = read(tmp_path / "out" / "passage.csv")
    assert result[list(frame)].where(frame.notna().to_numpy()).equals(frame.rename_axis("time_s"))
    assert [row["sensor"] for row in table(tmp_path / "out" / "repairs.tsv")] == ["T1", "LL"]
    assert rmse(result.loc[comes_off_s:, axes("T1")], true.loc[comes_off_s:, axes("T1")]) < 0.8
    assert rmse(result.loc[10:16, axes("LL")], true.loc[10:16, axes("LL")]) < 0.8
    [[take]] = Losses(CorpusSettings(tmp_path / "corpus", exclude=("passage@01",))).sessions()
    assert not take.usable[:300].any()
    assert take.usable[2000:].all()
