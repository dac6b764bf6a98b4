"""Predictions as files: writing a condition's, and reading another tool's."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from emaflow.core.conditions import Condition
from emaflow.core.errors import InputError
from emaflow.core.prediction import Prediction
from emaflow.core.track import Track
from emaflow.corpus.clock import frame_times
from emaflow.corpus.findings import some
from emaflow.corpus.records import Corpus, Fold, Recording
from emaflow.corpus.units import MM_PER_UNIT
from emaflow.evaluate.results import FoldResult
from emaflow.formats.ema import read_ema
from emaflow.formats.measurement import Measurement, position_of
from emaflow.formats.reading import FileError
from emaflow.formats.tracks import write_track

ENGINE = "external"
SUFFIXES = (".csv", ".tsv", ".est", ".ema")  # in order of preference
FORM = "Give a column time_s, in seconds from the start of the audio, then the channels in mm"


def write_predictions(folder: Path, corpus: Corpus, results: Sequence[FoldResult]) -> None:
    """Write folder/ID.csv for each test recording. The pieces of a long one share its file and its clock."""
    pieces = defaultdict(list)
    for result in results:
        for name, prediction in result.predictions.items():
            recording = corpus.recordings[name]
            track = replace(prediction.track, times=prediction.track.times + recording.start_s)
            pieces[recording.file_id].append(track)
    folder.mkdir(parents=True, exist_ok=True)
    for name, tracks in pieces.items():
        write_track(folder / f"{name}.csv", _joined(tracks))


def _joined(tracks: list[Track]) -> Track:
    tracks = sorted(tracks, key=lambda track: track.times[0])
    times = np.concatenate([track.times for track in tracks])
    # A piece's last frames may reach into the next piece, whose own frames win. Files give times to 1 µs.
    kept = np.append(times[:-1] < np.minimum.accumulate(times[::-1])[-2::-1] - 2e-6, True)
    return Track(times[kept], tracks[0].channels, np.vstack([track.positions for track in tracks])[kept])


def external_result(
    corpus: Corpus, fold: Fold, condition: Condition, source: str | PathLike[str] | Mapping[str, Any]
) -> FoldResult:
    """Another tool's predictions for a fold's test side. Scoring names whatever they lack.

    Args:
        source: A folder of ID.csv files; or by id a DataFrame, a `Track` or a path.
    """
    label = condition.name if isinstance(source, Mapping) else str(source)
    given = (
        {str(name): table for name, table in source.items()}
        if isinstance(source, Mapping)
        else _files(Path(source))
    )
    tested = [corpus.recordings[name] for name in fold.test]
    tracks = {
        name: _track(given[key], Path(key), corpus.channels) for name, key in _match(given, tested).items()
    }
    if tested and not tracks:
        raise InputError(
            f"{label}: has no prediction for a test recording. It holds {some(sorted(given)) or 'none'}, "
            f"and the test set is {some(sorted({each.file_id for each in tested}))}. Name each file ID.csv, "
            "after its recording."
        )
    predictions = {
        recording.id: Prediction(piece)
        for recording in tested
        if (track := tracks.get(recording.file_id)) and (piece := _piece(track, recording))
    }
    return FoldResult(condition, ENGINE, fold, predictions)


def _piece(track: Track, recording: Recording) -> Track | None:
    """The frames that a recording or a piece of one spans, and one on either side, on its own clock."""
    times = track.times - recording.start_s
    first, last = np.searchsorted(times, [0, recording.duration_s])
    frames = slice(max(first - 1, 0), last + 1)
    return Track(times[frames], track.channels, track.positions[frames]) if last > first else None


def _files(folder: Path) -> dict[str, Path]:
    """By their path in the folder, without its suffix."""
    if not folder.is_dir():
        raise InputError(f"{folder}: is not a folder. Name one that holds ID.csv for each test recording.")
    paths = sorted(folder.rglob("[!.]*"), reverse=True)
    return {
        path.relative_to(folder).with_suffix("").as_posix(): path
        for suffix in reversed(SUFFIXES)
        for path in paths
        if path.suffix.lower() == suffix and path.is_file()
    }


def _match(keys: Iterable[str], tested: Sequence[Recording]) -> dict[str, str]:
    """For each file id that has one, its key: the id itself, or the id in the folder of its speaker."""
    by_name = {unicodedata.normalize("NFC", key): key for key in keys}
    return {
        recording.file_id: by_name[name]
        for recording in tested
        for place in (f"{recording.placement}/", f"{recording.speaker}/", "")
        if (name := unicodedata.normalize("NFC", place + recording.file_id)) in by_name
    }


def _track(table: Any, name: Path, channels: tuple[str, ...]) -> Track:
    """The corpus's channels among the table's columns, however those are spelt."""
    if isinstance(table, str | PathLike):
        name, measurement = Path(table), read_ema(Path(table))
    else:
        measurement = _measurement(table, name)
    if len(measurement.values) < 2:
        raise FileError(name, "holds fewer than two frames", f"{FORM}.")
    own = {channel.lower(): channel for channel in channels}
    columns = {}
    for heading, values in zip(measurement.names or (), measurement.values.T, strict=False):
        position = position_of(heading)
        if position and (channel := own.get(f"{position.sensor}_{position.axis}".lower())):
            if channel in columns:
                raise FileError(name, f"has two columns for {channel}", "Remove one.")
            columns[channel] = values * MM_PER_UNIT[measurement.unit or position.unit or "mm"]
        elif position and position.axis == "z" and f"{position.sensor}_y".lower() in own:
            raise FileError(name, "has three axes", "Keep the corpus's plane, as x and y.")
    if not columns:
        raise FileError(name, "has none of the corpus's channels", f"{FORM}: {', '.join(channels)}.")
    try:
        times = frame_times(name, measurement, measurement.names or (), None)
    except FileError as error:
        raise FileError(name, error.cause, f"{FORM}.") from error
    return Track(times, tuple(columns), np.column_stack(list(columns.values())))


def _measurement(table: Any, name: Path) -> Measurement:
    if isinstance(table, Track):
        return Measurement("track", table.channels, table.positions, table.times)
    import pandas  # slow to import, and only a caller who has tables needs it

    if not isinstance(table, pandas.DataFrame):
        raise FileError(name, f"is a {type(table).__name__}, not a DataFrame", f"{FORM}.")
    numbers = table.reset_index(allow_duplicates=True).apply(pandas.to_numeric, errors="coerce")
    return Measurement("table", tuple(map(str, numbers.columns)), numbers.to_numpy(float, na_value=np.nan))
