"""`emaflow view`."""

import re
from argparse import Namespace
from pathlib import Path

from emaflow.cli.options import reading_settings
from emaflow.core.errors import InputError
from emaflow.core.outputs import Outputs
from emaflow.corpus.tracks import load_track
from emaflow.formats.audio import read_speech
from emaflow.formats.lists import read_palate
from emaflow.formats.prompts import read_prompts
from emaflow.formats.tracks import TRACK_SUFFIXES
from emaflow.report.palette import MEASURED
from emaflow.report.viewer import write_viewer
from emaflow.text.labels import read_transcript, read_words

_EMA_FOLDER = re.compile(r"(?<![a-z])ema(?![a-z])", re.IGNORECASE)


def main(options: Namespace) -> None:
    settings = reading_settings(options, options.out)
    inputs = [*options.tracks, options.audio, options.labels, options.palate]
    outputs = Outputs([options.out], inputs=inputs, corpus=settings.root, force=options.force)
    names = options.names or _names(options.tracks, settings.root)
    if options.names and not len(set(names)) == len(names) == len(options.tracks):
        raise InputError(
            f"--names needs a different name for each of the {len(options.tracks)} tracks, but has: "
            f"{', '.join(names)}. Put a name that has spaces in quotes."
        )
    tracks = {
        name: load_track(path, settings, intervals=True)
        for name, path in zip(names, options.tracks, strict=True)
    }
    alignment, words, text = None, [], ""
    if options.labels:
        length_s = max(float(track.times[-1]) for track in tracks.values())
        alignment = read_transcript(options.labels, duration_s=length_s, tier=settings.tier)
        if alignment.boundaries is None:
            raise InputError(
                f"{options.labels}: has no times, so its phones cannot be shown. Give timed labels."
            )
        words = [(word.name, *word.span) for word in read_words(options.labels, length_s) if word.span]
        text = "" if alignment.linguistic is None else _prompt(options.labels)
    with outputs, outputs.staged(options.out) as draft:
        write_viewer(
            draft,
            tracks,
            samples=read_speech(options.audio, settings.audio_channel) if options.audio else None,
            alignment=alignment,
            words=words,
            text=text,
            palate=read_palate(options.palate, settings.plane) if options.palate else None,
            title=options.tracks[0].stem + (f": {text}" if text else ""),
        )
    print(f"Wrote {options.out}")


def _names(paths: list[Path], corpus: Path | None) -> list[str]:
    """What each file is, with as much of its path as tells it from the others."""
    kinds = [_kind(path.absolute(), corpus) for path in paths]
    for depth in range(1, max(len(path.parts) for path in paths) + 1):
        ends = [str(Path(*path.parts[-depth:])) for path in paths]
        names = [
            kind if kind and kinds.count(kind) == 1 else f"{kind} {end}".strip()
            for kind, end in zip(kinds, ends, strict=True)
        ]
        if len(set(names)) == len(names):
            break
    return names


def _kind(path: Path, corpus: Path | None) -> str:
    """Its condition, for a run's prediction. A file that may be either is never called measured."""
    folders = [folder.name for folder in path.parents[:3]]
    if "predictions" in folders[1:]:
        return folders[folders.index("predictions", 1) - 1]
    in_corpus = _EMA_FOLDER.search(path.parent.name) or (
        corpus and path.resolve().is_relative_to(corpus.resolve())
    )
    return MEASURED if in_corpus or path.suffix.lower() not in TRACK_SUFFIXES else ""


def _prompt(labels: Path) -> str:
    """Full-context labels mark the words but do not spell them. Their corpus's prompts do."""
    prompts = labels.absolute().parent.parent / "prompts.tsv"
    try:
        return read_prompts(prompts).get(labels.stem, "")
    except InputError:  # the user did not ask for this file
        return ""
