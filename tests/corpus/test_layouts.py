"""Corpora in other layouts, rebuilt from the demo's recordings, read as the demo is."""

import dataclasses
import shutil
import subprocess
import sys

import jsonschema
import numpy as np
import pytest
import soundfile
import yaml
from scipy.io import savemat

from emaflow.core.conditions import Split
from emaflow.core.errors import ConfigError, InputError
from emaflow.core.resources import SCHEMAS
from emaflow.core.track import Track
from emaflow.corpus.check import all_findings
from emaflow.corpus.discovery import label_kind, list_files
from emaflow.corpus.settings import PRESETS, CorpusSettings, corpus_settings, preset_names
from emaflow.corpus.splits import make_folds
from emaflow.corpus.survey import survey
from emaflow.corpus.template import config_template
from emaflow.corpus.units import MM_PER_UNIT
from emaflow.formats.textgrid import write_textgrid
from emaflow.formats.tracks import write_track
from emaflow.text.frontend import FrontEnd

from .joining import join, made, usc_transcript

SCHEMA = yaml.safe_load((SCHEMAS / "corpus.schema.yaml").read_text())


def segments(recording):
    times = recording.transcript.boundaries
    return list(zip(times[:-1], times[1:], recording.transcript.phones, strict=True))


def in_3d(recording, order):
    """(frames, sensors, 3), where `order` places front, up and lateral."""
    plane = recording.track.positions.reshape(-1, 6, 2)
    return np.dstack([plane, np.ones(plane.shape[:2])])[:, :, order]


def mview(path, sensors, positions, **audio):
    fields = ["NAME", "SRATE", "SIGNAL", *audio.keys() - {"SIGNAL"}]
    struct = np.zeros((1, 7), [(field, object) for field in fields])
    elements = [{"NAME": name, "SRATE": 200, "SIGNAL": positions[:, n]} for n, name in enumerate(sensors)]
    for index, element in enumerate([{"NAME": "AUDIO", "SRATE": 16000, **audio}, *elements]):
        struct[0, index] = tuple(element.get(field, []) for field in fields)
    savemat(made(path), {"original": struct})


def mocha(root, number, recording, speaker="fsew0"):
    stem = root / f"{speaker}_v1.1/{speaker}_{number:03}"
    soundfile.write(made(stem.with_suffix(".wav")), recording.samples(), 16000, format="NIST")
    stem.with_suffix(".lar").write_text("laryngograph")
    stem.with_suffix(".lab").write_text("".join(f"{a} {b} {c}\n" for a, b, c in segments(recording)))
    names = [f"{sensor}_{axis}" for sensor in ("tt", "tb", "td", "li", "ul", "ll", "v") for axis in "xy"]
    positions = 100 * recording.track.positions[:, [*range(12), 0, 1, 0, 0]]
    if speaker == "maps0":
        stem.with_suffix(".lab").unlink()
        positions[:, 12:14] = 0
    write_track(stem.with_suffix(".ema"), Track(recording.track.times, (*names, "****", "****"), positions))
    stem.with_name(f"{speaker}_palate.ema").write_text("palate")
    with (root / "mocha-timit.txt").open("a") as prompts:
        print(f"{number:03}. {recording.text}\n", file=prompts)


def mngu0(root, number, recording, part=""):
    name = f"mngu0_s1_{number:04}{part}"
    soundfile.write(made(root / f"mngu0_s1_wav_16kHz_1.1.0/{name}.wav"), recording.samples(), 16000)
    lines = "".join(f"\t{end} 26 \t{phone.replace('pau', '#')}\n" for _, end, phone in segments(recording))
    made(root / f"mngu0_s1_lab_1.1.1/{name}.lab").write_text(f"separator ;\nnfields 1\n#\n{lines}")
    sensors = ("T3", "T2", "T1", "jaw", "upperlip", "lowerlip")
    names = tuple(f"{sensor}_p{axis}" for sensor in sensors for axis in "xyz")
    track = Track(recording.track.times, names, in_3d(recording, [2, 0, 1]).reshape(-1, 18) / 10)
    write_track(root / f"mngu0_s1_ema_basic_1.1.0/{name}.ema", track)
    made(root / f"mngu0_s1_ema_norm_1.0.1/{name}.ema").write_text("normalised")
    made(root / "mngu0_s1_ema_filesets_1.0.0/testfiles.txt").write_text(f"mngu0_s1_{number:04}\n")


def hprc(root, number, recording, speaker="F01", rate="N"):
    phones = np.array([(c, [a, b]) for a, b, c in segments(recording)], [("LABEL", object), ("OFFS", object)])
    audio = {"SIGNAL": recording.samples()[:, None], "SENTENCE": recording.text, "PHONES": phones}
    path = root / f"{speaker}/data/{speaker}_B01_S{number:02}_R01_{rate}.mat"
    mview(path, ["TR", "TB", "TT", "UL", "LL", "JAW"], in_3d(recording, [0, 2, 1, 2, 2, 2]), **audio)
    savemat(
        path.with_name(f"{speaker}_palate.mat"), {"pal": [[-30, 1, 9], [-20, 1, 12], [0, 1, ord(speaker[0])]]}
    )


def usc_timit(root, first, recordings, speaker="f1", kind="ema"):
    """Five sentences to a file."""
    folder, name = root / speaker.upper(), f"{speaker}_{first:03}_{first + 4:03}"
    samples, track, starts = join(recordings, [1.0, 1.5, 0.8, 1.2, 1.0])
    soundfile.write(made(folder / f"wav/usctimit_ema_{name}.wav"), samples, 16000)
    lines = usc_transcript(recordings, starts, range(first, first + 5), len(samples) / 16000)
    made(folder / f"trans/usctimit_{kind}_{name}.trans").write_text(
        f"20.1,0.0,z,was,IT WAS,{first - 1}\n{lines}"
    )
    positions = in_3d(dataclasses.replace(recordings[0], track=track), [0, 1, 2])
    mview(folder / f"mat/usctimit_ema_{name}.mat", ["TT", "TB", "TD", "UL", "LL", "JAW"], positions)


def carstens(root, number, recording):
    soundfile.write(made(root / f"wav/{number:04}.wav"), recording.samples(), 16000)
    write_textgrid(root / f"wav/{number:04}.TextGrid", recording.transcript)
    frames = np.zeros((len(recording.track.times), 12, 7), "<f4")
    frames[:, :6, :3] = in_3d(recording, [0, 2, 1])
    frames[:, 6, :3] = (70, 1, 40)  # a reference
    made(root / f"pos/{number:04}.pos").write_bytes(frames.tobytes())


def build(root, demo, write):
    originals = list(demo.recordings.values())[:5]
    for number, recording in enumerate(originals, 1):
        write(root, number, recording)
    return originals


def read(root, split=None, **keys):
    jsonschema.validate(keys, SCHEMA)
    corpus = survey(corpus_settings({"root": root, **keys}), FrontEnd())
    folds = make_folds(corpus, split or Split())
    return (
        corpus,
        folds[0],
        [finding for finding in all_findings(corpus, folds) if finding.severity != "note"],
    )


def assert_same(corpus, originals):
    for recording, original in zip(corpus.recordings.values(), originals, strict=True):
        np.testing.assert_allclose(recording.track.positions[:, :12], original.track.positions, atol=1e-4)
        np.testing.assert_allclose(recording.track.times, original.track.times)
        np.testing.assert_allclose(recording.transcript.boundaries, original.transcript.boundaries)
        np.testing.assert_allclose(recording.samples(), original.samples(), atol=1e-4)


@pytest.mark.parametrize("write", [mocha, mngu0, hprc])
def test_a_preset_reads_its_corpus(tmp_path, demo, write):
    originals = build(tmp_path, demo, write)
    assert yaml.safe_load(config_template(tmp_path))["corpus"]["preset"] == write.__name__
    corpus, _, grave = read(tmp_path, preset=write.__name__)
    assert not grave
    assert_same(corpus, originals)
    if write is not mngu0:
        assert [recording.text for recording in corpus.recordings.values()] == [r.text for r in originals]


def test_mngu0_tests_on_every_part_of_a_listed_sentence(tmp_path, demo):
    recordings = iter(demo.recordings.values())
    for number, part in [(1, ""), (2, "a"), (2, "b"), (20, ""), (44, ""), (440, "a"), (440, "b")]:
        mngu0(tmp_path, number, next(recordings), part)
    next(tmp_path.glob("*/testfiles.txt")).write_text("mngu0_s1_0020\nmngu0_s1_0440\n")
    corpus, fold, grave = read(tmp_path, preset="mngu0")
    assert [name[9:] for name in fold.test] == ["0020", "0440a", "0440b"]
    assert (len(fold.train), grave, [f for f in corpus.findings if f.kind == "test-list"]) == (4, [], [])


def test_mocha_as_a_whole_and_its_odd_speaker_alone(tmp_path, demo):
    for speaker in ("msak0", "maps0"):
        for number, recording in enumerate(list(demo.recordings.values())[:6], 115):
            mocha(tmp_path, number, recording, speaker)
    corpus, fold, grave = read(tmp_path, preset="mocha", labels="none")
    assert (corpus.groups["speaker"], corpus.from_prompts, grave) == (("maps0", "msak0"), True, [])
    assert ("msak0_118" in corpus.recordings, "v_x" in corpus.channels, len(corpus.recordings)) == (
        False,
        False,
        11,
    )
    assert any("no labels for maps0" in f.cause for f in read(tmp_path, preset="mocha")[0].findings)
    assert yaml.safe_load(config_template(tmp_path / "maps0_v1.1"))["corpus"]["preset"] == "mocha"
    corpus, fold, grave = read(tmp_path / "maps0_v1.1", preset="mocha")
    assert (len(corpus.channels), len(fold.train), grave) == (12, 5, [])


def test_hprc_as_a_whole_has_rates_and_palates(tmp_path, demo):
    for number, recording in enumerate(list(demo.recordings.values())[:10]):
        hprc(tmp_path, number % 5, recording, ("F01", "M01")[number // 5], "NF"[number % 2])
    corpus, fold, grave = read(tmp_path, Split("leave-one-out"), preset="hprc")
    assert (fold.held_out, len(fold.test), len(fold.train), corpus.groups["rate"], grave) == (
        "F01",
        1,
        4,
        ("F", "N"),
        [],
    )
    assert [corpus.palate_of(speaker)[-1].tolist() for speaker in ("F01", "M01")] == [[0, 70], [0, 77]]


def test_usc_timit_is_cut_into_numbered_sentences(tmp_path, demo):
    originals = list(demo.recordings.values())[:20]
    for first in (1, 6, 11, 16):
        usc_timit(
            tmp_path,
            first,
            originals[first - 1 : first + 4],
            *(("f1", "ema") if first < 11 else ("m3", "mri")),
        )
    corpus, fold, grave = read(tmp_path / "F1", preset="usc-timit")
    assert (len(fold.test), len(fold.train), grave) == (1, 9, [])
    for piece, original in zip(corpus.recordings.values(), originals[:10], strict=True):
        assert piece.transcript.phones[1:-1] == tuple(
            p.replace("pau", "sp") for p in original.transcript.phones[1:-1]
        )
        assert piece.transcript.boundaries[1] == pytest.approx(0.4, abs=0.15)
    corpus, fold, grave = read(tmp_path / "M3", preset="usc-timit")
    assert (len(fold.test), len(fold.train), grave) == (5, 5, [])
    assert not any(piece.transcript for piece in corpus.recordings.values())


def test_a_users_preset_is_a_file(tmp_path, demo):
    originals = build(tmp_path, demo, carstens)
    keys = "audio: wav/*.wav\nema: pos\nlabels: wav/*.TextGrid\nplane: [x, z]\nsensors: [1, 2]\n"
    (preset := tmp_path / "lab.yaml").write_text(keys)
    assert_same(read(tmp_path, preset=str(preset), sensors=[1, 2, 3, 4, 5, 6])[0], originals)
    for line, message in (
        ("unit: inch", "lab.yaml: unit: 'inch' is not one of"),
        ("tiers: a", "Did you mean 'tier'"),
    ):
        preset.write_text(keys + line)
        with pytest.raises(ConfigError, match=message):
            corpus_settings({"preset": str(preset)})
    with pytest.raises(ConfigError, match="Did you mean 'mocha'"):
        corpus_settings({"preset": "moca"})


def test_the_schema_has_exactly_the_settings():
    keys = SCHEMA["properties"]
    assert keys.keys() ^ {field.name for field in dataclasses.fields(CorpusSettings)} == {
        "preset",
        "from_preset",
    }
    assert keys["unit"]["enum"] == [*MM_PER_UNIT, None]
    for name in preset_names():
        jsonschema.validate(yaml.safe_load((PRESETS / f"{name}.yaml").read_text()), SCHEMA)


def test_the_listing_has_every_file_that_is_read_and_no_other(folder):
    for name in ("notes.txt", "recordings.tsv", "palate.tsv", "README.md"):
        (folder.root / name).write_text("id\n")
    files = {path for path in folder.root.rglob("*") if path.is_file()}
    assert files ^ set(list_files(CorpusSettings(folder.root)).paths()) == {folder.root / "notes.txt"}
    with pytest.raises(InputError, match="does not exist"):
        list_files(CorpusSettings(folder.root / "absent"))


def test_the_kind_of_labels(folder):
    settings = CorpusSettings(folder.root)
    kinds = [label_kind(settings)]
    for path in (folder.root / "labels").iterdir():
        path.write_text("sil\na\n")
    kinds.append(label_kind(settings))
    shutil.rmtree(folder.root / "labels")
    kinds += [label_kind(settings), label_kind(CorpusSettings(folder.root, prompts="none"))]
    assert kinds == ["full", "plain", "prompts", "none"]


def test_finding_files_and_counting_folds_imports_nothing_heavy():
    program = "import sys, emaflow.corpus.splits; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
