from dataclasses import replace

import av
import numpy as np
import pytest
import soundfile
import soxr
from corpora import copy_demo, table

from emaflow.core.transcript import Transcript
from emaflow.corpus.consistency.warping import warped_distance
from emaflow.corpus.sentences import sentences_of


def bare(recording, name, **fields):
    return replace(
        recording, id=name, **{"transcript": None, "text": None, "sentence": "", "audio_digest": ""} | fields
    )


def said_again(recording, name, rng):
    """At another, uneven pace, in another voice, and with the sensors elsewhere."""
    count = len(recording.mfcc)
    pace = np.interp(
        np.arange(2 * count), np.arange(0, 2 * count + 30, 30), rng.uniform(0.7, 1.3, (2 * count + 59) // 30)
    )
    frames = pace.cumsum()[pace.cumsum() < count - 1]
    mfcc = recording.mfcc[frames.round().astype(int)]
    mfcc = mfcc + 0.4 * mfcc.std(axis=0) * rng.normal(size=mfcc.shape) * (np.arange(13) < 12)
    positions = recording.track.at(frames / 100) + rng.normal(0, 3, 12)
    return bare(
        recording,
        name,
        mfcc=mfcc.astype(np.float32),
        track=replace(recording.track, times=np.arange(len(frames)) / 100, positions=positions),
    )


def groups(sentences):
    return {frozenset(name for name in sentences if sentences[name] == own) for own in sentences.values()}


def test_distinct_sentences_stay_distinct_without_labels(whole_demo):
    for speakers in ("a", "ab"):
        recordings = [
            bare(r, r.id, speaker=speakers[n % len(speakers)])
            for n, r in enumerate(whole_demo.recordings.values())
        ]
        assert len(groups(sentences_of(recordings))) == 100


@pytest.mark.parametrize(("takes", "speakers"), [(2, 1), (9, 1), (3, 3)])
def test_repetitions_are_found_from_the_recordings_alone(demo, takes, speakers):
    rng, originals = np.random.default_rng(takes), list(demo.recordings.values())[:12]
    names = rng.permutation(12 * takes).astype(str).reshape(12, takes).tolist()
    recordings = [
        replace(said_again(original, name, rng), speaker=str(take % speakers))
        for original, own in zip(originals, names, strict=True)
        for take, name in enumerate(own)
    ]
    assert groups(sentences_of(recordings)) == set(map(frozenset, names))


def test_sentences_that_are_known_to_differ_are_not_joined_for_sounding_alike(demo):
    rng, original = np.random.default_rng(0), demo.recordings["sim_0001"]
    words = [replace(said_again(original, word, rng), text=f"Say {word} again") for word in ("heed", "hid")]
    assert sentences_of(words) == {"heed": "heed", "hid": "hid"}


def test_sentences_are_linked_by_any_chain_of_marks(demo):
    marks = {
        "a": {"sentence": "1"},
        "b": {"text": "It's here."},
        "c": {"sentence": "2", "transcript": Transcript(("sil", "a", "b"))},
        "d": {"text": "its HERE", "audio_digest": "x"},
        "e": {"audio_digest": "x", "sentence": "1"},
        "f": {},
        "g": {"transcript": Transcript(("a", "pau", "b"))},
    }
    recordings = [bare(demo.recordings["sim_0001"], name, mfcc=None, **own) for name, own in marks.items()]
    assert "".join(sentences_of(recordings[::-1]).values()) == "aacaafc"


@pytest.mark.parametrize(
    ("suffix", "codec", "rate"), [("wav", None, 8000), ("mp3", "mp3", 22050), ("ogg", "libopus", 48000)]
)
def test_a_test_recording_saved_again_stays_out_of_training(tmp_path, emaflow, suffix, codec, rate):
    root = copy_demo(tmp_path / "corpus", 9)
    samples = 0.2 * soxr.resample(soundfile.read(root / "audio/sim_0008.flac")[0], 16000, rate)
    if codec is None:
        soundfile.write(root / f"audio/again.{suffix}", samples, rate, "ULAW")
    else:
        with av.open(root / f"audio/again.{suffix}", "w") as file:
            stream = file.add_stream(codec, rate, layout="mono", bit_rate=24000)
            frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
            frame.rate = rate
            file.mux([*stream.encode(frame), *stream.encode(None)])
    (root / "ema/again.ema").write_bytes((root / "ema/sim_0008.ema").read_bytes())
    (root / "labels/again.lab").write_text((root / "labels/sim_0008.lab").read_text().replace("-ax+", "-ah+"))
    assert (root / "labels/again.lab").read_text() != (root / "labels/sim_0008.lab").read_text()
    emaflow("check", root, "--out", tmp_path / "found.tsv")
    excluded = [
        (row["id"], row["kind"]) for row in table(tmp_path / "found.tsv") if row["severity"] != "note"
    ]
    assert excluded == [("again", "test-sentence")]


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (4, 1), (4, 5)])
def test_warping_finds_the_best_of_all_paths(shape):
    costs = np.random.default_rng(0).random(shape, np.float32)

    def paths(i, j):
        if (i, j) == (0, 0):
            return [2 * costs[0, 0]]
        steps = [(i - 1, j - 1, 2), (i - 1, j, 1), (i, j - 1, 1)]
        return [
            total + weight * costs[i, j] for a, b, weight in steps if min(a, b) >= 0 for total in paths(a, b)
        ]

    assert warped_distance(costs) == pytest.approx(min(paths(shape[0] - 1, shape[1] - 1)) / sum(shape))
