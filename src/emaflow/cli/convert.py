"""`emaflow convert`."""

import logging
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from emaflow.cli.options import reading_settings
from emaflow.core.channels import Channel
from emaflow.core.errors import InputError
from emaflow.core.outputs import Outputs
from emaflow.core.progress import progress
from emaflow.core.track import Track
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.tracks import FILLED, Reading, load_reading, with_columns
from emaflow.features.measures import Anatomy, fit_anatomy, with_measures
from emaflow.formats import matlab, suffixes
from emaflow.formats.audio import Audio, read_audio
from emaflow.formats.ema import is_ssff
from emaflow.formats.folders import list_folder, warn_of_unread
from emaflow.formats.lists import read_palate
from emaflow.formats.measurement import frame_rate
from emaflow.formats.reading import RESTORE, FileError
from emaflow.formats.tracks import TRACK_SUFFIXES, write_track

LENGTHS_DIFFER_S = 0.5

log = logging.getLogger(__name__)


def main(options: Namespace) -> int:
    settings = reading_settings(options, options.target)
    sources = _sources(options)
    _check_options(options, next(iter(sources)))
    sounds = _sounds(options, sources)
    inputs = [*(path for paths in sources.values() for path in paths), *sounds.values(), *options.config]
    outputs = Outputs(sources, inputs=[*inputs, options.palate], corpus=settings.root, force=options.force)
    failures: dict[Path, FileError] = {}

    def readings() -> Iterator[tuple[Path, Reading]]:
        """One at a time, so that a folder need not fit in memory. A bad file stops no other."""
        for target, (first, *others) in sources.items():
            try:
                yield target, load_reading(first, settings, every_axis=not options.measures, beside=others)
            except FileError as error:
                failures[first] = error
        if len(failures) == len(sources):
            raise next(iter(failures.values()))

    anatomy = (
        _anatomy((r.track for _, r in readings()), options.palate, settings) if options.measures else None
    )
    is_batch = options.source.is_dir()
    described: Counter[str] = Counter()
    read: list[Path] = []
    with outputs:
        for target, reading in progress(readings(), len(sources), "Converting"):
            track = with_measures(reading.track, anatomy) if anatomy else reading.track
            marks = {Channel(sensor, FILLED).name: frames for sensor, frames in reading.filled.items()}
            track = with_columns(track, {**reading.intervals, **marks})
            audio = _audio(sounds[target], track) if target in sounds else None
            with outputs.staged(target) as draft:
                if audio:
                    channel = audio.channel(settings.audio_channel or audio.speech_channel())
                    write_track(draft, track, channel, audio.rate_hz)
                else:
                    write_track(draft, track)
            described[_describe(reading, track, is_batch)] += 1
            read += reading.paths
    for description, count in described.items():
        files = f"{count} {'recording' if count == 1 else 'recordings'}, " * is_batch
        log.warning("%s: %s%s to %s.", options.source, files, description, options.target)
    if is_batch:
        warn_of_unread(options.source, list_folder(options.source), [*read, *failures], "EMA")
    for failure in failures.values():
        log.error("Not converted: %s", failure)
    return int(bool(failures))


def _sources(options: Namespace) -> dict[Path, list[Path]]:
    """The files of one recording behind each output, the preferred first."""
    source, target = options.source, options.target
    if not source.is_dir():
        return {target / f"{source.stem}.{options.format}" if target.is_dir() else target: [source]}
    if target.is_file() or (target.suffix.lower() in TRACK_SUFFIXES and not target.is_dir()):
        raise InputError(
            f"{target}: is a file's name, but {source} is a folder. Name a folder, and give --format."
        )
    if (source / "ema").is_dir():
        raise InputError(f"{source}: is a corpus. Name the folder of its EMA files, {source / 'ema'}.")
    ranks = {suffix: rank for rank, suffix in enumerate(suffixes.EMA)}
    paths = [path for path in list_folder(source) if not path.is_dir() and not _is_aside(path)]
    paths = [path for path in paths if path.suffix.lower() in ranks or is_ssff(path)]
    paths = [path for path in paths if path.suffix.lower() != ".txt"] or paths  # among others, it is notes
    sources: dict[Path, list[Path]] = {}
    for path in sorted(paths, key=lambda path: (path.stem, ranks.get(path.suffix.lower(), 0), path)):
        sources.setdefault(target / f"{path.stem}.{options.format}", []).append(path)
    if not sources:
        raise InputError(
            f"{source}: holds no EMA files, which end in {', '.join(suffixes.EMA)}. Check its path."
        )
    return sources


def _is_aside(path: Path) -> bool:
    """What corpora keep among their recordings."""
    return path.stem.lower() in ("readme", "prompts", "recordings") or path.stem.lower().endswith("palate")


def _check_options(options: Namespace, target: Path) -> None:
    if options.audio and target.suffix.lower() != ".mat":
        raise InputError(f"{target}: only MVIEW's .mat can hold the sound. Write that, or leave out --audio.")
    if options.palate and not options.measures:
        raise InputError("The palate serves only the measures. Add --measures, or leave out --palate.")


def _sounds(options: Namespace, sources: dict[Path, list[Path]]) -> dict[Path, Path]:
    """The sound for each .mat file: from --audio, or else that of an MVIEW source."""
    firsts = {target: paths[0] for target, paths in sources.items() if target.suffix.lower() == ".mat"}
    if options.audio is None:
        return {target: path for target, path in firsts.items() if matlab.has_sound(path)}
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


def _audio(path: Path, track: Track) -> Audio:
    audio = read_audio(path)
    if audio.damage:
        log.warning("%s %s. %s", path, audio.damage, RESTORE)
    elif abs(audio.duration_s - track.times[-1]) > LENGTHS_DIFFER_S:
        lengths = f"lasts {audio.duration_s:.2f} s, but its EMA {track.times[-1]:.2f} s"
        log.warning("%s %s. Check that they belong together.", path, lengths)
    return audio


def _anatomy(tracks: Iterable[Track], palate: Path | None, settings: CorpusSettings) -> Anatomy:
    anatomy = fit_anatomy(tracks, read_palate(palate, settings.plane) if palate else None)
    if anatomy.palate_estimated:
        log.warning("The palate is estimated from the tongue's highest positions. --palate gives a trace.")
    return anatomy


def _describe(reading: Reading, written: Track, is_batch: bool) -> str:
    times = reading.track.times
    rate_hz = frame_rate(times)
    frames = f"{rate_hz:.0f} Hz" if is_batch else f"{len(times)} frames at {rate_hz:.5g} Hz"
    unit = f"in {reading.unit}" if reading.unit else "taken to be in mm, as it states no unit"
    return f"{reading.format}, {frames}, {unit}. Wrote {len(written.channels)} channels in mm"
