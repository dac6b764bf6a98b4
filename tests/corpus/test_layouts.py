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
from emaflow.core.errors import InputError
from emaflow.core.resources import SCHEMAS
from emaflow.core.track import Track
from emaflow.corpus.check import all_findings
from emaflow.corpus.discovery import fingerprint, label_kind
from emaflow.corpus.settings import CorpusSettings, corpus_settings, preset_names
from emaflow.corpus.splits import make_folds
from emaflow.corpus.survey import survey
from emaflow.corpus.template import config_template
from emaflow.corpus.units import MM_PER_UNIT
from emaflow.formats.textgrid import write_textgrid
from emaflow.formats.tracks import write_track
from emaflow.text.frontend import FrontEnd

SCHEMA = yaml.safe_load((SCHEMAS / "corpus.schema.yaml").read_text())


def made(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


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


def mocha(root, number, recording):
    stem = root / f"fsew0_{number:03}"
    soundfile.write(made(stem.with_suffix(".wav")), recording.samples(), 16000, format="NIST")
    stem.with_suffix(".lar").write_text("laryngograph")
    stem.with_suffix(".lab").write_text("".join(f"{a} {b} {c}\n" for a, b, c in segments(recording)))
    names = [f"{sensor}_{axis}" for sensor in ("tt", "tb", "td", "li", "ul", "ll", "v") for axis in "xy"]
    positions = 100 * recording.track.positions[:, [*range(12), 0, 1, 0, 0]]
    write_track(stem.with_suffix(".ema"), Track(recording.track.times, (*names, "****", "****"), positions))
    (root / "fsew0_palate.ema").write_text("palate")
    with (root / "mocha-timit.txt").open("a") as prompts:
        print(f"{number:03}. {recording.text}\n", file=prompts)


def mngu0(root, number, recording):
    name = f"mngu0_s1_{number:04}"
    soundfile.write(made(root / f"mngu0_s1_wav_16kHz_1.1.0/{name}.wav"), recording.samples(), 16000)
    lines = "".join(f"\t{end} 26 \t{phone.replace('pau', '#')}\n" for _, end, phone in segments(recording))
    made(root / f"mngu0_s1_lab_1.1.1/{name}.lab").write_text(f"separator ;\nnfields 1\n#\n{lines}")
    sensors = ("T3", "T2", "T1", "jaw", "upperlip", "lowerlip")
    names = tuple(f"{sensor}_p{axis}" for sensor in sensors for axis in "xyz")
    track = Track(recording.track.times, names, in_3d(recording, [2, 0, 1]).reshape(-1, 18) / 10)
    write_track(root / f"mngu0_s1_ema_basic_1.1.0/{name}.ema", track)
    made(root / f"mngu0_s1_ema_norm_1.0.1/{name}.ema").write_text("normalised")
    made(root / "mngu0_s1_ema_filesets_1.0.0/testfiles.txt").write_text(f"{name}\n")


def hprc(root, number, recording):
    phones = np.array([(c, [a, b]) for a, b, c in segments(recording)], [("LABEL", object), ("OFFS", object)])
    audio = {"SIGNAL": recording.samples()[:, None], "SENTENCE": recording.text, "PHONES": phones}
    path = root / f"data/F01_B01_S{number:02}_R01_N.mat"
    mview(path, ["TR", "TB", "TT", "UL", "LL", "JAW"], in_3d(recording, [0, 2, 1, 2, 2, 2]), **audio)
    (root / "data/F01_palate.mat").write_text("palate")


def usc_timit(root, number, recording):
    name = f"usctimit_ema_f1_{5 * number - 4:03}_{5 * number:03}"
    soundfile.write(made(root / f"wav/{name}.wav"), recording.samples(), 16000)
    made(root / f"trans/{name}.trans").write_text(
        "".join(f"{a},{b},{c},,\n" for a, b, c in segments(recording))
    )
    mview(root / f"mat/{name}.mat", ["TT", "TB", "TD", "UL", "LL", "JAW"], in_3d(recording, [0, 1, 2]))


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


def read(config):
    section = yaml.safe_load(config)["corpus"]
    jsonschema.validate(section, SCHEMA)
    corpus = survey(corpus_settings(section), FrontEnd())
    return corpus, [
        finding for finding in all_findings(corpus, make_folds(corpus, Split())) if finding.severity != "note"
    ]


def assert_same(corpus, originals):
    for recording, original in zip(corpus.recordings.values(), originals, strict=True):
        np.testing.assert_allclose(recording.track.positions[:, :12], original.track.positions, atol=1e-4)
        np.testing.assert_allclose(recording.track.times, original.track.times)
        np.testing.assert_allclose(recording.transcript.boundaries, original.transcript.boundaries)
        np.testing.assert_allclose(recording.samples(), original.samples(), atol=1e-4)


@pytest.mark.parametrize("write", [mocha, mngu0, hprc, usc_timit])
def test_init_finds_the_preset_that_reads_a_public_layout(tmp_path, demo, write):
    originals = build(tmp_path, demo, write)
    config = config_template(tmp_path)
    assert yaml.safe_load(config)["corpus"]["preset"] == write.__name__.replace("_", "-")
    corpus, grave = read(config)
    assert not grave
    assert_same(corpus, originals)
    if write in (mocha, hprc):
        assert [recording.text for recording in corpus.recordings.values()] == [r.text for r in originals]


def test_a_second_speaker_is_an_error(tmp_path, demo):
    build(tmp_path, demo, hprc)
    shutil.copy(tmp_path / "data/F01_B01_S01_R01_N.mat", tmp_path / "data/M01_B01_S01_R01_F.mat")
    assert "speakers" in {finding.kind for finding in read(config_template(tmp_path))[1]}


def test_init_finds_a_raw_session_but_leaves_the_plane_to_the_user(tmp_path, demo):
    originals = build(root := tmp_path / 'day: "1" #2', demo, carstens)
    config = config_template(root)
    assert any("corpus.plane" in finding.remedy for finding in read(config)[1])
    corpus, grave = read(config.replace("# plane:", "plane:"))
    assert not grave
    assert len(corpus.channels) == 12
    assert_same(corpus, originals)


def test_the_schema_has_exactly_the_settings():
    keys = SCHEMA["properties"]
    assert keys.keys() == {field.name for field in dataclasses.fields(CorpusSettings)} | {"preset"}
    assert keys["preset"]["enum"] == [*preset_names(), None]
    assert keys["unit"]["enum"] == [*MM_PER_UNIT, None]


def test_the_fingerprint_follows_the_corpus_files_only(folder):
    settings = CorpusSettings(folder.root)
    before = fingerprint(settings)
    (folder.root / "notes.txt").write_text("nothing that is read")
    assert (fingerprint(settings), before.recordings) == (before, 12)
    (folder.root / "test.txt").write_text("sim_0001\nsim_0002\n")
    assert fingerprint(settings).digest != before.digest
    with pytest.raises(InputError, match="does not exist"):
        fingerprint(CorpusSettings(folder.root / "absent"))


def test_the_kind_of_labels(folder):
    settings = CorpusSettings(folder.root)
    kinds = [label_kind(settings)]
    for path in (folder.root / "labels").iterdir():
        path.write_text("sil\na\n")
    kinds.append(label_kind(settings))
    shutil.rmtree(folder.root / "labels")
    kinds += [label_kind(settings), label_kind(CorpusSettings(folder.root, prompts="none"))]
    assert kinds == ["full", "plain", "prompts", "none"]


def test_discovery_imports_nothing_heavy():
    program = "import sys, emaflow.corpus.discovery; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
