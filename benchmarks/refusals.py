"""How often wrong input is refused, and how often right input is.

    python -m benchmarks.refusals CORPUS [MODEL...] [--rerecorded DIR] [--not-speech DIR]

The corpus is in the default layout, with labels and test.txt. The models are `both-*` ones trained on it.
"""

import argparse
import io
import logging
from collections.abc import Callable, Iterable
from pathlib import Path

import av
import numpy as np

import emaflow
from benchmarks.non_speech import NON_SPEECH
from emaflow.core.arrays import Floats
from emaflow.features.degradation import TEST_DEGRADATIONS
from emaflow.features.level import RATE_HZ
from emaflow.features.speech import why_not_speech
from emaflow.formats.audio import list_audio, read_speech

Recordings = dict[str, Floats]
# The container, the codec, the sampling rate and the bits a second.
CODECS = {
    "mu-law": ("wav", "pcm_mulaw", 8000, 64_000),
    "opus 10 kb/s": ("ogg", "libopus", 16_000, 10_000),
    "mp3 16 kb/s": ("mp3", "libmp3lame", 16_000, 16_000),
}


def coded(samples: Floats, container: str, codec: str, rate_hz: int, bit_rate: int) -> Floats:
    content = io.BytesIO()
    with av.open(content, "w", container) as file:
        stream = file.add_stream(codec, rate_hz, layout="mono", bit_rate=bit_rate)
        frame = av.AudioFrame.from_ndarray((0.7 * samples / np.abs(samples).max())[None], "dbl", "mono")
        frame.sample_rate = RATE_HZ
        file.mux([*stream.encode(frame), *stream.encode()])
    content.seek(0)
    resampler = av.AudioResampler("dbl", "mono", RATE_HZ)
    with av.open(content, "r") as file:
        frames = [each for frame in file.decode(audio=0) for each in resampler.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def read_folder(folder: Path, names: Iterable[str] | None = None) -> Recordings:
    paths = {path.stem: path for path in list_audio(folder)}
    return {name: read_speech(paths[name]) for name in names or paths}


def kinds_of_speech(clean: Recordings, rerecorded: Path | None) -> dict[str, Recordings]:
    changes: dict[str, Callable[[Floats], Floats]] = {
        **{f"simulated {name}": change for name, change in TEST_DEGRADATIONS.items()},
        **{name: lambda samples, how=how: coded(samples, *how) for name, how in CODECS.items()},
    }
    kinds = {kind: {name: change(each) for name, each in clean.items()} for kind, change in changes.items()}
    folders = sorted(rerecorded.glob("*/")) if rerecorded else []
    return {"clean": clean} | {folder.name: read_folder(folder, clean) for folder in folders} | kinds


def report(*names: str, **fired: list[bool]) -> None:
    print(*names, *(f"{what} {sum(each)}/{len(each)}" for what, each in fired.items()), sep="\t", flush=True)


def mismatches(path: Path, corpus: Path, kinds: dict[str, Recordings]) -> None:
    model, rng = emaflow.load(path), np.random.default_rng(0)
    labels = {path.stem: path for path in sorted((corpus / "labels").iterdir())}
    content = {name: path.read_bytes() for name, path in labels.items()}

    def warnings(samples: Floats, name: str) -> list[str] | None:
        try:
            return model.predict(audio=(samples, RATE_HZ), labels=labels[name]).attrs["warnings"]
        except emaflow.EmaflowError:
            return None

    for kind, recordings in kinds.items():
        right, wrong = [], []
        for name, samples in recordings.items():
            others = [other for other in labels if content[other] != content[name]]
            right.append(warnings(samples, name))
            wrong.append(warnings(samples, others[rng.integers(len(others))]))
        report(
            path.stem,
            kind,
            right_refused=[each is None for each in right],
            right_warned=list(map(bool, right)),
            wrong_refused=[each is None for each in wrong],
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("models", type=Path, nargs="*")
    parser.add_argument("--rerecorded", type=Path, help="the test audio again, as KIND/ID.wav")
    parser.add_argument("--not-speech", type=Path, help="a folder of recordings that should be refused")
    options = parser.parse_args()
    logging.getLogger("emaflow").setLevel(logging.ERROR)
    clean = read_folder(options.corpus / "audio", (options.corpus / "test.txt").read_text().split())
    kinds, rng = kinds_of_speech(clean, options.rerecorded), np.random.default_rng(2)
    others = {f"simulated {kind}": [make(rng) for _ in range(50)] for kind, make in NON_SPEECH.items()}
    if options.not_speech:
        others[options.not_speech.name] = list(read_folder(options.not_speech).values())
    for kind, recordings in kinds.items():
        report("speech", kind, refused=[bool(why_not_speech(each)) for each in recordings.values()])
    for kind, sounds in others.items():
        report("not speech", kind, refused=[bool(why_not_speech(each)) for each in sounds])
    for path in options.models:
        mismatches(path, options.corpus, kinds)


if __name__ == "__main__":
    main()
