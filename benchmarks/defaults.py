"""Runs of the default conditions: their cost, their use of cores, what they reuse, and how they grow."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import resample_poly

from benchmarks.measure import Row
from benchmarks.runs import cpu_by_rule, new_run, timed_run
from emaflow.core.track import Track
from emaflow.corpus.discovery import list_files
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.tracks import load_track
from emaflow.formats.audio import SPEECH_RATE_HZ, read_speech
from emaflow.formats.tracks import write_track

ENCODER = "openai/whisper-small"
# What 0.1.0 needs to train the same three systems.
EQUIVALENT = {
    "run": ["text-best", "both-encoder", "audio-encoder"],
    "conditions": {
        f"{kind}-encoder": {"like": f"{kind}-best", "encoder": ENCODER} for kind in ("both", "audio")
    },
}
LITTLE_EFFORT = {"training": {"network_effort": 0.05}}


def cost(scratch: Path, corpus: Path, baseline: Path | None) -> Iterator[Row]:
    one = new_run(scratch / "one-core", corpus, {})
    yield {"work": "1 core"} | one
    yield {"work": "its jobs"} | cpu_by_rule(scratch / "one-core")
    two = new_run(scratch / "two-cores", corpus, {}, 2)
    yield {"work": "2 cores"} | two | {"times_sooner": one["wall_s"] / two["wall_s"]}
    if baseline:
        theirs = new_run(scratch / "baseline", corpus, EQUIVALENT, program=[baseline])
        yield {"work": "the baseline, 1 core"} | theirs | {"our_share_of_cpu": one["cpu_s"] / theirs["cpu_s"]}


def reuse(scratch: Path, corpus: Path) -> Iterator[Row]:
    """Count the encoder's files that a 5-fold run writes, and a rerun after one sound is changed."""
    copy, out = shutil.copytree(corpus, scratch / "corpus"), scratch / "folds"
    config = {"split": {"kind": "kfold", "folds": 5}, "degraded_recordings": 0} | LITTLE_EFFORT
    audio = list_files(CorpusSettings(root=copy)).audio

    def encoded() -> set[tuple[Path, int]]:
        return {(path, path.stat().st_mtime_ns) for path in out.glob("work/analyses/*/encoder-*/*")}

    row = {"work": "5 folds", "recordings": len(audio)} | new_run(out, copy, config, 2)
    yield row | {"files_encoded": len(before := encoded())}
    yield {"work": "its jobs"} | cpu_by_rule(out)
    samples, rate_hz = soundfile.read(changed := min(audio.values())[0])
    changed.unlink()
    soundfile.write(changed, 0.9 * samples, rate_hz)
    row = {"work": "again, with one recording changed"} | timed_run(out, copy, config, 2)
    yield row | {"files_encoded": len(encoded() - before)}


def growth(scratch: Path, corpus: Path, scale: float) -> Iterator[Row]:
    """The corpus as it is, and `scale` times as much of it."""
    for copies in (1, round(scale)):
        minutes = _at_many_speeds(corpus, larger := scratch / f"corpus-{copies}", copies) / 60
        row = new_run(out := scratch / f"growth-{copies}", larger, LITTLE_EFFORT, 2)
        yield {"work": f"{minutes:.0f} minutes of audio"} | row
        yield {"work": "its jobs"} | cpu_by_rule(out)


def _at_many_speeds(corpus: Path, target: Path, copies: int) -> float:
    """Copy a corpus with HTK labels, each time 1% slower, so that no sound repeats. Returns the seconds."""
    listing, total_s = list_files(settings := CorpusSettings(root=corpus)), 0.0
    for folder in ("audio", "labels"):
        (target / folder).mkdir(parents=True, exist_ok=True)
    for name, (path, *_) in listing.audio.items():
        samples, track = read_speech(path), load_track(listing.ema[name][0], settings)
        lines = [line.split() for line in listing.labels[name][0].read_text(encoding="utf-8").splitlines()]
        for percent in range(100 - copies // 2, 100 + copies - copies // 2):
            stem, stretch = f"{name}-{percent}", percent / 100
            sound = resample_poly(samples, percent, 100).clip(-1, 1)
            soundfile.write(target / "audio" / f"{stem}.flac", sound, SPEECH_RATE_HZ)
            times = np.arange(0, track.times[-1] * stretch, np.median(np.diff(track.times)))
            write_track(
                target / "ema" / f"{stem}.est", Track(times, track.channels, track.at(times / stretch))
            )
            stretched = ([*(round(int(time) * stretch) for time in line[:-1]), line[-1]] for line in lines)
            text = "\n".join(" ".join(map(str, line)) for line in stretched)
            (target / "labels" / f"{stem}.lab").write_text(text, encoding="utf-8")
            total_s += len(sound) / SPEECH_RATE_HZ
    return total_s
