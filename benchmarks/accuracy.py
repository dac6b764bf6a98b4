"""The errors and the intervals of the audio systems, on the test set and on other recordings of it.

    python -m benchmarks.accuracy CORPUS SYSTEM... [--rerecorded DIR] [--rooms DIR] [--noises DIR] [--codecs]

The corpus is in the default layout, with test.txt. A system is a condition to train, or a model file.
"""

import argparse
import logging
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas
from scipy.signal import correlate, fftconvolve

import emaflow
from benchmarks.refusals import CODECS, Recordings, coded, read_folder
from emaflow.core.arrays import Floats
from emaflow.core.track import Track
from emaflow.corpus.records import Recording
from emaflow.evaluate.speech import speech_mask
from emaflow.features.level import RATE_HZ, SPEECH_RMS, normalise

NOISE_SNR_DB = 12.0


def in_room(samples: Floats, response: Floats) -> Floats:
    direct = np.argmax(np.abs(response) > np.abs(response).max() / 2)
    return fftconvolve(samples, response)[direct : direct + len(samples)]


def in_noise(samples: Floats, noise: Floats, snr_db: float) -> Floats:
    noise = np.resize(noise, len(samples))
    return normalise(samples) + noise * SPEECH_RMS / noise.std() * 10 ** (-snr_db / 20)


def through_codec(samples: Floats, codec: tuple[str, str, int, int]) -> Floats:
    """Without the codec's delay."""
    changed = np.pad(coded(samples, *codec), (0, len(samples)))
    delay = correlate(changed, samples, "valid").argmax()
    return changed[delay : delay + len(samples)]


def kinds_of_audio(clean: Recordings, options: argparse.Namespace) -> Iterator[tuple[str, Recordings]]:
    def changed(change, settings) -> Recordings:  # type: ignore[no-untyped-def]
        return {name: change(clean[name], each) for name, each in zip(clean, cycle(settings))}

    yield "clean", clean
    for folder in sorted(options.rerecorded.glob("*/")) if options.rerecorded else ():
        yield folder.name, read_folder(folder, clean)
    if options.rooms:
        yield "measured rooms", changed(in_room, read_folder(options.rooms).values())
    if options.noises:
        noises = read_folder(options.noises).values()
        yield "recorded noise", changed(lambda each, noise: in_noise(each, noise, NOISE_SNR_DB), noises)
    if options.codecs:
        yield "codecs", changed(through_codec, CODECS.values())
    if options.drowned:
        hiss = np.random.default_rng(0).standard_normal(10 * RATE_HZ)
        yield "0 dB white noise", changed(lambda each, noise: in_noise(each, noise, 0), [hiss])


def interval_scores(
    tables: dict[str, pandas.DataFrame], recordings: dict[str, Recording]
) -> tuple[float, float]:
    """The share of speech within the interval, and the widest third's RMSE over the narrowest's."""
    errors, widths = [], []
    for name, table in tables.items():
        track = recordings[name].track
        assert track is not None
        speech = speech_mask(recordings[name], track.times)
        middle, high = (
            Track(table["time_s"].to_numpy(), track.channels, table[names].to_numpy()).at(track.times[speech])
            for names in (list(track.channels), [f"{channel}_high" for channel in track.channels])
        )
        errors.append(np.abs(middle - track.positions[speech]))
        widths.append(high - middle)
    error, width = np.vstack(errors), np.vstack(widths)
    ranked = np.take_along_axis(error, width.argsort(axis=0), axis=0)
    narrow, _, wide = (np.sqrt(np.nanmean(third**2, axis=0)) for third in np.array_split(ranked, 3))
    return float((error <= width).sum() / np.isfinite(error).sum()), float((wide / narrow).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("systems", nargs="+")
    parser.add_argument("--rerecorded", type=Path, help="the test audio again, as KIND/ID.wav")
    parser.add_argument("--rooms", type=Path, help="a folder of impulse responses, as audio files")
    parser.add_argument(
        "--noises", type=Path, help=f"a folder of noises, to add at {NOISE_SNR_DB:.0f} dB SNR"
    )
    parser.add_argument("--codecs", action="store_true", help=", ".join(CODECS))
    parser.add_argument("--drowned", action="store_true", help="white noise as loud as the speech")
    options = parser.parse_args()
    logging.getLogger("emaflow").setLevel(logging.ERROR)
    corpus = emaflow.read_corpus(options.corpus)
    recordings = corpus.records.recordings
    clean = {name: recordings[name].samples() for name in corpus.records.listed_test or ()}
    kinds = dict(kinds_of_audio(clean, options))
    print(
        "system", "audio", "rmse_mm", "r", "movement_size", "coverage", "wide_over_narrow", "warned", sep="\t"
    )
    for system in options.systems:
        model = emaflow.load(system) if Path(system).is_file() else emaflow.train(corpus, system)
        takes_labels = model.model.condition.input == "both"
        for kind, audio in kinds.items():
            tables = {
                name: model.predict(
                    audio=(samples, RATE_HZ),
                    labels=recordings[name].labels if takes_labels else None,
                    uncertainty=True,
                    force=True,
                )
                for name, samples in audio.items()
            }
            row = emaflow.score(corpus, tables).iloc[0]
            figures = (row["rmse_mm"], row["r"], row["movement_size"], *interval_scores(tables, recordings))
            warned = sum(bool(table.attrs["warnings"]) for table in tables.values())
            columns = (*(f"{figure:.3f}" for figure in figures), f"{warned}/{len(tables)}")
            print(Path(system).stem, kind, *columns, sep="\t", flush=True)


if __name__ == "__main__":
    main()
