"""What reruns is decided by content alone."""

import os
import shutil

import pytest
from corpora import copy_demo

from emaflow.config import fingerprint
from emaflow.core.resources import CONFIG, PACKAGE, ROOT
from emaflow.jobs.run import Run

RELEASED = ROOT / "tests" / "predict" / "released" / "format-1"


@pytest.fixture
def planned(tmp_path):
    copy_demo(tmp_path / "corpus", 4)
    (tmp_path / "words.dict").write_text("hello HH AH0 L OW1\n")
    (tmp_path / "preset.yaml").write_text("unit: mm\n")
    shutil.copy(CONFIG / "phonesets" / "arpabet.yaml", tmp_path / "phones.yaml")
    shutil.copy(RELEASED / "audio-best.emaflow", tmp_path / "base")
    config = {
        "corpus": {"root": str(tmp_path / "corpus"), "preset": str(tmp_path / "preset.yaml")},
        "text": {"lexicon": str(tmp_path / "words.dict"), "phone_set": str(tmp_path / "phones.yaml")},
        "conditions": {"audio-light": {"adapt_from": str(tmp_path / "base")}},
        "run": "audio-light",
        "out": str(tmp_path / "out"),
    }

    def outputs():
        run = Run(config)
        run.files.remember()
        return {rule: [run.path(job) for job in jobs.values()] for rule, jobs in run.jobs.items()}

    return outputs


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("words.dict", b"AH0", b"EH0"),
        ("preset.yaml", b"mm", b"cm"),
        ("phones.yaml", b"labial", b"dental"),
        ("base", b"0.1.0", b"0.1.1"),
        ("corpus/labels/sim_0001.lab", b"-ax+", b"-ah+"),
    ],
)
def test_a_file_replaced_by_one_of_the_same_size_and_date_retrains(planned, tmp_path, file, old, new):
    before, path = planned(), tmp_path / file
    status = path.stat()
    path.touch()
    assert planned() == before
    path.write_bytes(path.read_bytes().replace(old, new))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert planned()["train_network"] != before["train_network"]


@pytest.mark.parametrize(
    ("file", "first_redone"),
    [
        ("report/web/report.html", {"report"}),
        ("evaluate/sums.py", {"score", "summarise", "report"}),
        ("neural/network.py", None),
    ],
)
def test_a_change_to_the_code_reruns_only_what_it_can_affect(
    planned, tmp_path, monkeypatch, file, first_redone
):
    copy = shutil.copytree(PACKAGE, tmp_path / "code", ignore=shutil.ignore_patterns("demo", "__pycache__"))
    monkeypatch.setattr(fingerprint, "PACKAGE", copy)
    try:
        fingerprint.code_digest.cache_clear()
        before = planned()
        with (copy / file).open("a") as source:
            source.write("\n")
        fingerprint.code_digest.cache_clear()
        after = planned()
    finally:
        fingerprint.code_digest.cache_clear()
    assert {rule for rule in before if before[rule] != after[rule]} == (first_redone or set(before))


def test_a_corpus_is_the_same_while_half_of_its_recordings_keep_their_audio_or_their_ema():
    corpus = [[f"audio{n}", f"ema{n}"] for n in range(10)]
    assert fingerprint.is_same_corpus(corpus, [[audio, "corrected"] for audio, _ in corpus])
    assert fingerprint.is_same_corpus(corpus, corpus + [[f"new{n}"] for n in range(90)])
    assert not fingerprint.is_same_corpus(corpus, corpus[:4] + [[f"new{n}"] for n in range(6)])
