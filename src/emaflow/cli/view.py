"""`emaflow view`."""

from argparse import Namespace
from pathlib import Path

from emaflow.cli.options import reading_settings
from emaflow.core.errors import InputError
from emaflow.core.outputs import Outputs
from emaflow.corpus.tracks import load_track
from emaflow.formats.audio import read_speech
from emaflow.formats.lists import read_palate
from emaflow.report.viewer import write_viewer
from emaflow.text.labels import read_transcript


def main(options: Namespace) -> None:
    settings = reading_settings(options, options.out)
    inputs = [*options.tracks, options.audio, options.labels, options.palate]
    outputs = Outputs([options.out], inputs=inputs, corpus=settings.root, force=options.force)
    tracks = {name: load_track(path, settings) for name, path in _named(options.tracks).items()}
    length_s = max(float(track.times[-1]) for track in tracks.values())
    alignment = (
        read_transcript(options.labels, duration_s=length_s, tier=settings.tier) if options.labels else None
    )
    if alignment and alignment.boundaries is None:
        raise InputError(f"{options.labels}: has no times, so its phones cannot be shown. Give timed labels.")
    with outputs, outputs.staged(options.out) as draft:
        write_viewer(
            draft,
            tracks,
            samples=read_speech(options.audio, settings.audio_channel) if options.audio else None,
            alignment=alignment,
            palate=read_palate(options.palate) if options.palate else None,
        )
    print(f"Wrote {options.out}")


def _named(paths: list[Path]) -> dict[str, Path]:
    """The shortest names that tell the files apart."""
    for depth in (1, 2):
        named = {str(Path(*path.parts[-depth:])): path for path in paths}
        if len(named) == len(paths):
            return named
    return {str(path): path for path in paths}
