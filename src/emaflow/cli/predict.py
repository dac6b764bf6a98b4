"""`emaflow predict`."""

import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path

from emaflow.core.errors import InputError
from emaflow.formats.audio import list_audio
from emaflow.formats.textgrid import write_textgrid
from emaflow.formats.tracks import TRACK_SUFFIXES, write_track
from emaflow.system.predictor import Predictor

VIEWER_SUFFIXES = (".html", ".htm", ".gif")


def main(options: Namespace) -> int:
    if options.audio and options.audio.is_dir():
        return _predict_folder(options)
    if options.out.suffix.lower() not in (*TRACK_SUFFIXES, *VIEWER_SUFFIXES):
        raise InputError(
            f"{options.out}: the name does not say a format. End it in .csv, .est, .ema, .html or .gif."
        )
    _predict(_predictor(options), options, options.audio, options.out)
    print(f"Wrote {options.out}")
    return 0


def _predictor(options: Namespace) -> Predictor:
    """Load the model, and refuse what it cannot do before any work starts."""
    predictor = Predictor(options.model)
    has_words = options.text is not None or options.labels is not None
    predictor.require_input(words=has_words, audio=options.audio is not None, uncertainty=options.uncertainty)
    if options.textgrid and not predictor.gives_phones:
        raise InputError(
            f"{options.model}: finds no phones, so it cannot write a TextGrid. "
            "Use a both-best model with the text, or an audio-quin model."
        )
    return predictor


def _predict_folder(options: Namespace) -> int:
    if options.text is not None or options.labels or isinstance(options.textgrid, Path):
        raise InputError(
            f"{options.audio}: is a folder, but --text, --labels and a named TextGrid fit one recording."
        )
    predictor, recordings = _predictor(options), list_audio(options.audio)
    if not recordings:
        raise InputError(f"{options.audio}: holds no recording. Give a folder of WAV, FLAC or SPHERE files.")
    if twins := [stem for stem, count in Counter(path.stem for path in recordings).items() if count > 1]:
        raise InputError(
            f"{options.audio}: several recordings are named {', '.join(twins)}. Rename or move them."
        )
    failures = 0
    for recording in recordings:
        try:
            _predict(predictor, options, recording, options.out / f"{recording.stem}.{options.format}")
        except InputError as error:
            print(f"emaflow: {error}", file=sys.stderr)
            failures += 1
    print(f"Wrote {len(recordings) - failures} of {len(recordings)} tracks to {options.out}")
    return failures > 0


def _predict(predictor: Predictor, options: Namespace, audio: Path | None, out: Path) -> None:
    textgrid = out.with_suffix(".TextGrid") if options.textgrid is True else options.textgrid
    for output in filter(None, (out, textgrid)):
        _refuse_overwriting(output, [options.model, options.labels, audio])
    query = predictor.query(
        text=options.text, labels=options.labels, audio=audio, duration=options.duration, rate=options.rate
    )
    prediction = predictor.answer(query)
    if out.suffix.lower() in VIEWER_SUFFIXES:
        from emaflow.report.viewer import write_viewer  # tracks need not pay for its imports

        name = predictor.condition
        write_viewer(
            out,
            {name: prediction.track},
            samples=query.samples,
            alignment=prediction.alignment,
            palate=predictor.model.palate,
            title=options.text or "",
        )
    else:
        write_track(out, prediction.with_intervals() if options.uncertainty else prediction.track)
    if textgrid and prediction.alignment:
        write_textgrid(textgrid, prediction.alignment)


def _refuse_overwriting(output: Path, inputs: list[Path | None]) -> None:
    if any(source and source.resolve() == output.resolve() for source in inputs):
        raise InputError(
            f"{output}: is also an input, which would be lost. Choose another name for the output."
        )
    folder = output.resolve().parent
    if folder.name in ("audio", "ema", "labels") and all(
        (folder.parent / part).is_dir() for part in ("audio", "ema")
    ):
        raise InputError(
            f"{output}: is inside a corpus, which emaflow never writes to. Choose a place outside it."
        )
