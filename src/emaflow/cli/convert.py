"""`emaflow convert`."""

import logging
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from emaflow.cli.options import reading_settings
from emaflow.core.errors import InputError
from emaflow.core.outputs import Outputs
from emaflow.core.progress import progress
from emaflow.core.track import Track
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.tracks import Reading, load_reading
from emaflow.features.measures import Anatomy, fit_anatomy, with_measures
from emaflow.formats import matlab, suffixes
from emaflow.formats.audio import Audio, read_audio
from emaflow.formats.ema import is_ssff
from emaflow.formats.folders import list_folder, warn_of_unread
from emaflow.formats.lists import read_palate
from emaflow.formats.measurement import frame_rate
from emaflow.formats.reading import RESTORE, read_head
from emaflow.formats.tracks import TRACK_SUFFIXES, write_track

LENGTHS_DIFFER_S = 0.5

log = logging.getLogger(__name__)


def main(options: Namespace) -> None:
    settings = reading_settings(options, options.target)
    sources = _sources(options)
    _check_options(options, next(iter(sources)))
    sounds = _sounds(options, sources)
    inputs = [*(path for paths in sources.values() for path in paths), *sounds.values(), *options.config]
    outputs = Outputs(sources, inputs=[*inputs, options.palate], corpus=settings.root, force=options.force)

    def readings() -> Iterator[Reading]:
        for first, *others in sources.values():
            yield load_reading(first, settings, every_axis=not options.measures, beside=others)

    anatomy = (
        _anatomy([reading.track for reading in readings()], options.palate, settings)
        if options.measures
        else None
    )
    described: Counter[str] = Counter()
    with outputs:
        for target, reading in progress(zip(sources, readings(), strict=True), len(sources), "Converting"):
            track = with_measures(reading.track, anatomy) if anatomy else reading.track
            with outputs.staged(target) as draft:
                if audio := _audio(sounds.get(target), track):
                    channel = audio.channel(settings.audio_channel or audio.speech_channel())
                    write_track(draft, track, channel, audio.rate_hz)
                else:
                    write_track(draft, track)
            described[_describe(reading, track, is_alone=not options.source.is_dir())] += 1
    for description, count in described.items():
        files = f"{count} {'recording' if count == 1 else 'recordings'}, " * options.source.is_dir()
        log.warning("%s: %s%s to %s.", options.source, files, description, options.target)


def _sources(options: Namespace) -> dict[Path, list[Path]]:
    """The files of one recording behind each output, the preferred first."""
    source, target = options.source, options.target
    if not source.is_dir():
        return {target / f"{source.stem}.{options.format}" if target.is_dir() else target: [source]}
    if target.is_file() or (target.suffix.lower() in TRACK_SUFFIXES and not target.is_dir()):
        raise InputError(
            f"{target}: is a file's name, but {source} is a folder. Name a folder, and give --format."
        )
    paths = list_folder(source)
    ranks = {suffix: rank for rank, suffix in enumerate(suffixes.EMA)}
    tracks = [path for path in paths if not path.is_dir() and (path.suffix.lower() in ranks or is_ssff(path))]
    tracks = [path for path in tracks if path != options.palate and not _is_aside(path)]
    sources: dict[Path, list[Path]] = {}
    for path in sorted(tracks, key=lambda path: (path.stem, ranks.get(path.suffix.lower(), 0), path)):
        files = sources.setdefault(target / f"{path.stem}.{options.format}", [])
        if not files or (is_ssff(files[0]) and is_ssff(path)):
            files.append(path)
    if not sources:
        raise InputError(
            f"{source}: holds no EMA files, which end in {', '.join(suffixes.EMA)}. Check its path."
        )
    warn_of_unread(source, paths, (path for files in sources.values() for path in files), "EMA")
    return sources


def _is_aside(path: Path) -> bool:
    """What public corpora keep among their recordings."""
    return path.stem.lower() == "readme" or path.stem.lower().endswith("palate")


def _check_options(options: Namespace, target: Path) -> None:
    if options.audio and target.suffix.lower() != ".mat":
        raise InputError(f"{target}: only MVIEW's .mat can hold the sound. Write that, or leave out --audio.")
    if options.palate and not options.measures:
        raise InputError("The palate serves only the measures. Add --measures, or leave out --palate.")


def _sounds(options: Namespace, sources: dict[Path, list[Path]]) -> dict[Path, Path]:
    """The sound for each .mat file: from --audio, or else that of an MVIEW source."""
    firsts = {target: paths[0] for target, paths in sources.items() if target.suffix.lower() == ".mat"}
    if options.audio is None:
        return {
            t: path
            for t, path in firsts.items()
            if matlab.is_matlab(read_head(path)) and matlab.has_sound(path)
        }
    if not options.audio.is_dir():
        if len(firsts) > 1:
            raise InputError(
                f"{options.audio}: is one sound for {len(firsts)} recordings. Give a folder of them."
            )
        return dict.fromkeys(firsts, options.audio)
    paths = list_folder(options.audio)
    by_stem = {
        path.stem: path for end in reversed(suffixes.AUDIO) for path in paths if path.suffix.lower() == end
    }
    if lacking := [path.stem for path in firsts.values() if path.stem not in by_stem]:
        raise InputError(
            f"{options.audio}: has no sound for {len(lacking)} of the {len(firsts)} recordings, such as "
            f"{lacking[0]}. Give each sound file the name of its EMA file."
        )
    return {target: by_stem[path.stem] for target, path in firsts.items()}


def _audio(path: Path | None, track: Track) -> Audio | None:
    if path is None:
        return None
    audio = read_audio(path)
    if audio.damage:
        log.warning("%s %s. %s", path, audio.damage, RESTORE)
    elif abs(audio.duration_s - track.times[-1]) > LENGTHS_DIFFER_S:
        lengths = f"lasts {audio.duration_s:.2f} s, but its EMA {track.times[-1]:.2f} s"
        log.warning("%s %s. Check that they belong together.", path, lengths)
    return audio


def _anatomy(tracks: list[Track], palate: Path | None, settings: CorpusSettings) -> Anatomy:
    anatomy = fit_anatomy(tracks, read_palate(palate, settings.plane) if palate else None)
    if anatomy.palate_estimated:
        log.warning("The palate is estimated from the tongue's highest positions. --palate gives a trace.")
    return anatomy


def _describe(reading: Reading, written: Track, *, is_alone: bool) -> str:
    times = reading.track.times
    rate_hz = frame_rate(times)
    frames = f"{len(times)} frames at {rate_hz:.5g} Hz" if is_alone else f"{rate_hz:.3g} Hz"
    unit = f"in {reading.unit}" if reading.unit else "taken to be in mm, as it states no unit"
    return f"{reading.format}, {frames}, {unit}. Wrote {len(written.channels)} channels in mm"
