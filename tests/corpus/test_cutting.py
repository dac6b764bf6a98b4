"""Long recordings, joined from the demo's, come apart into its sentences."""

from dataclasses import replace

import numpy as np
import pytest

from emaflow.alignment.passages import _posteriors
from emaflow.core.conditions import Split
from emaflow.corpus import faults, records
from emaflow.corpus.cutting import LONG_S, by_level
from emaflow.corpus.passages import with_sentences
from emaflow.corpus.settings import CorpusSettings, corpus_settings
from emaflow.corpus.splits import divide, make_folds
from emaflow.corpus.survey import survey
from emaflow.corpus.tracks import load_track
from emaflow.formats.tracks import write_track
from emaflow.text.frontend import FrontEnd

from .joining import write_passage


@pytest.fixture
def sentences(demo):
    return list(demo.recordings.values())


def read(root, **keys):
    return survey(corpus_settings({"root": root, **keys}), FrontEnd())


def spoken(recording):
    return np.array(recording.transcript.phones)[recording.transcript.is_speech].tolist()


@pytest.mark.parametrize("words", ["timed", "untimed", "prompt", None])
def test_a_passage_is_cut_between_its_sentences(tmp_path, sentences, words):
    originals = sentences[:8]
    starts = write_passage(tmp_path, "story", originals, words)
    pieces = read(tmp_path).recordings
    assert list(pieces) == [f"story@0{number}" for number in range(1, 9)]
    for piece, original, start_s in zip(pieces.values(), originals, starts, strict=True):
        shift_s, times = piece.start_s - start_s, np.linspace(0.3, 1.8, 20)
        assert (piece.whole, abs(shift_s) < 0.25) == ("story", True)
        np.testing.assert_allclose(piece.track.at(times), original.track.at(times + shift_s), atol=0.02)
        first = 8000 + round(shift_s * 16000)
        np.testing.assert_allclose(
            piece.samples()[8000:9000], original.samples()[first : first + 1000], atol=1e-4
        )
        assert len(piece.samples()) == round(piece.duration_s * 16000)
        if words == "prompt":
            assert piece.text == original.text
        elif words:
            assert spoken(piece) == spoken(original)
            assert len(piece.transcript.linguistic) == len(piece.transcript.phones)
        if words == "timed":
            expected = original.transcript.boundaries[1:-1] - shift_s
            np.testing.assert_allclose(piece.transcript.boundaries[1:-1], expected, atol=1e-6)


def test_pieces_share_one_decoding(tmp_path, sentences, monkeypatch):
    write_passage(tmp_path, "story", sentences[:8])
    pieces, decoded, read_audio = read(tmp_path).recordings.values(), [], records.read_audio
    monkeypatch.setattr(records, "read_audio", lambda path: decoded.append(path) or read_audio(path))
    assert all(len(piece.samples()) for piece in pieces)
    assert len(decoded) == 1


def test_a_gap_costs_one_piece_and_passages_stay_on_one_side(tmp_path, sentences):
    for name, first in (("a", 0), ("b", 7), ("c", 14)):
        write_passage(tmp_path, name, sentences[first : first + 7])
    track = load_track(tmp_path / "ema/a.ema", CorpusSettings())
    track.positions[200:300, :2] = np.nan
    write_track(tmp_path / "ema/a.ema", track)
    corpus = read(tmp_path, exclude=["b@07"])
    assert [(f.id, f.kind) for f in corpus.findings if f.severity != "note"] == [("a@01", "dropout")]
    assert len(corpus.recordings) == 20
    for fold in make_folds(corpus, Split("kfold", folds=3)):
        [tested] = {name[0] for name in fold.test}
        assert tested not in {name[0] for name in fold.train}
        assert fold.partial == (() if tested == "a" else ("a@01",))


def test_ema_of_the_wrong_length_makes_every_piece_faulty(tmp_path, sentences):
    write_passage(tmp_path, "story", sentences[:8])
    track = load_track(tmp_path / "ema/story.ema", CorpusSettings())
    write_track(tmp_path / "ema/story.ema", replace(track, times=track.times * 0.8))
    corpus = read(tmp_path)
    assert [(f.id, f.kind) for f in corpus.findings if f.severity != "note"] == [("story", "mismatch")]
    assert {piece.faulty for piece in corpus.recordings.values()} == {corpus.channels}


def test_limits_of_length_are_named(tmp_path, sentences, monkeypatch):
    write_passage(tmp_path, "story", sentences[:24], None)
    (tmp_path / "labels").mkdir()
    (tmp_path / "labels/story.lab").write_text("\n".join(p for r in sentences[:24] for p in spoken(r)))
    [finding] = read(tmp_path).findings
    assert (finding.kind, finding.remedy[:15]) == ("too-long", "Mark its pauses")
    monkeypatch.setattr(faults, "MAX_MINUTES", 0)
    assert "the limit is 0" in read(tmp_path).findings[0].cause


@pytest.mark.parametrize("seed", range(20))
def test_pieces_are_in_order_short_and_hold_all_speech(seed):
    random = np.random.default_rng(seed)
    lengths = random.choice([10, 30, 100, 700, 4000], random.integers(2, 30))
    is_loud = np.repeat((np.arange(len(lengths)) + seed) % 2 == 0, lengths)
    is_loud = np.r_[is_loud, np.ones(len(is_loud) // 10 + 1, bool)]
    levels = np.where(is_loud, -20.0, -70.0) + random.random(len(is_loud))
    spans = np.array([(piece.start_s, piece.end_s) for piece in by_level(levels, len(levels) / 100)])
    assert (np.diff(spans.ravel()) >= 0).all()
    assert np.diff(spans).max() < LONG_S + 3
    centres = (np.flatnonzero(is_loud) + 0.5) / 100
    assert ((spans[:, :1] < centres) & (centres < spans[:, 1:])).any(axis=0).all()


def piece(name, passage, *sentences):
    first = sentences[0]
    transcript = replace(first.transcript, phones=sum((r.transcript.phones for r in sentences), ()))
    changes = {"text": None, "sentence": "", "audio_digest": name, "mfcc": None}
    return replace(first, id=name, whole=name[0], passage=passage, transcript=transcript, **changes)


def test_readings_of_the_only_passage_part_only_where_all_are_cut(sentences):
    one, two, three, four = sentences[:4]
    pieces = [piece("a1", "p", one, two), piece("a2", "p", three), piece("a3", "p", four)]
    pieces += [piece("b1", "p", one), piece("b2", "p", two, three), piece("b3", "p", four)]
    assert [(r.sentence, r.passage) for r in with_sentences(pieces)] == [
        (name, "") for name in ("a1", "a1", "a3") * 2
    ]


def test_sentences_that_recur_in_other_passages_are_split_by_sentence(demo, sentences):
    pieces = [piece(f"a{n}", "p", sentences[n]) for n in range(6)]
    pieces += [piece(f"b{n}", "q", sentences[5 - n]) for n in range(4)] + [
        piece("b4", "q", *sentences[1::-1])
    ]
    corpus = replace(demo, recordings={r.id: r for r in with_sentences(pieces)}, listed_test=None)
    tests = sorted(division.test for division in divide(corpus, Split("kfold", folds=5), ()))
    assert tests == [["a0", "a1", "b4"], ["a2", "b3"], ["a3", "b2"], ["a4", "b1"], ["a5", "b0"]]


@pytest.mark.parametrize("must_finish", [True, False])
def test_the_rough_aligner_sums_every_path(must_finish):
    random = np.random.default_rng(0)
    emissions, rows, odds = random.uniform(0.1, 1, (7, 3)), np.array([2, 0, 1, 0]), random.uniform(1, 5, 4)
    expected = np.zeros((7, 4))
    for steps in np.ndindex((2,) * 6):
        path = np.cumsum([0, *steps])
        if path[-1] == 3 or (path[-1] < 3 and not must_finish):
            timing = np.where(steps, 0.3, 0.7).prod()
            expected[range(7), path] += emissions[range(7), rows[path]].prod() * timing * odds[path[2]]
    expected /= expected[0].sum()
    occupancy, at_probes = _posteriors(emissions, rows, odds, np.array([2, 5]), 0.3, must_finish)
    np.testing.assert_allclose(occupancy, expected @ np.eye(3)[rows], atol=1e-12)
    np.testing.assert_allclose(at_probes, expected[[2, 5]], atol=1e-12)
