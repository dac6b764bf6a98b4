"""Long recordings, made by joining short ones."""

import numpy as np
import soundfile

from emaflow.core.track import Track
from emaflow.formats.tracks import write_track

RATE_HZ = 16000
FRAME_S = 0.005


def made(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def join(recordings, gaps_s=None):
    """The sound, the track and each recording's start. A gap is faint noise, over which the sensors glide."""
    noise = np.random.default_rng(0)
    sounds, times, starts = [], [], [0.0]
    for recording, gap_s in zip(recordings, gaps_s or [0] * len(recordings), strict=True):
        samples = recording.samples()
        sounds += [samples, noise.normal(0, samples[:800].std(), round(gap_s * RATE_HZ))]
        times.append(recording.track.times + starts[-1])
        starts.append(sum(map(len, sounds)) / RATE_HZ)
    positions = np.vstack([recording.track.positions for recording in recordings])
    joined = Track(np.concatenate(times), recordings[0].track.channels, positions)
    grid = np.arange(round(starts[-1] / FRAME_S)) * FRAME_S
    return np.concatenate(sounds), Track(grid, joined.channels, joined.at(grid)), starts[:-1]


def write_passage(root, name, recordings, words="timed"):
    """In the default layout. `words` is "timed", "untimed", "prompt" or None."""
    samples, track, starts = join(recordings)
    soundfile.write(made(root / f"audio/{name}.wav"), samples, RATE_HZ)
    write_track(made(root / f"ema/{name}.ema"), track)
    if words == "prompt":
        with (root / "prompts.tsv").open("a") as prompts:
            print(name, " ".join(recording.text for recording in recordings), sep="\t", file=prompts)
    elif words:
        lines = []
        for recording, start_s in zip(recordings, starts, strict=True):
            for *span, label in map(str.split, recording.labels.read_text().splitlines()):
                times = [int(time) + round(start_s * 1e7) for time in span] * (words == "timed")
                lines.append(" ".join(map(str, [*times, label])))
        made(root / f"labels/{name}.lab").write_text("\n".join(lines))
    return starts


def usc_transcript(recordings, starts, numbers, duration_s):
    """As the corpus has it: silence between sentences has no number, and some phones leave a hole."""
    lines, reached = [], 0.0
    for recording, start_s, number in zip(recordings, starts, numbers, strict=True):
        times, words = recording.transcript.boundaries + start_s, recording.text.upper().split()
        phones = list(zip(times[:-1], times[1:], recording.transcript.phones, strict=True))[1:-1]
        lines.append(f"{reached:f},{phones[0][0]:f},sil,,,")
        for index, (first, last, phone) in enumerate(phones):
            word = "" if phone == "pau" else words[index * len(words) // len(phones)].lower().strip(",")
            end = last - 0.03 * (index == 2 and last - first > 0.06)
            lines.append(f"{first:f},{end:f},{phone.replace('pau', 'sp')},{word},{' '.join(words)},{number}")
        reached = phones[-1][1]
    return "\n".join([*lines, f"{reached:f},{duration_s:f},sil,,,", ""])
