"""A recording as training sees it."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.corpus.gaps import MAX_GAP_S, gaps_of, runs_of
from emaflow.corpus.records import Recording


def for_training(recording: Recording, untrusted: Collection[str] | None = None) -> Recording:
    """Interpolate over gaps, and cut the recording to the span that its audio, EMA and labels share.

    A recording on the training side of a fold has only short gaps. For any other, long gaps are bridged
    too, and a sensor that was never measured leaves it without a track.

    Args:
        untrusted: Channels to blank. If it is given, even empty, long gaps and lost sensors stay NaN too.
    """
    track, transcript = recording.track, recording.transcript
    duration_s = recording.duration_s
    if track is not None:
        duration_s = min(duration_s, track_end_s(track))
        track = _interpolated(track) if untrusted is None else _trusted(track, untrusted)
    if transcript is not None and transcript.boundaries is not None:
        duration_s = min(duration_s, float(transcript.boundaries[-1]))
        count = max(1, int(np.searchsorted(transcript.boundaries[:-1], duration_s)))
        transcript = Transcript(
            transcript.phones[:count],
            np.minimum(transcript.boundaries[: count + 1], duration_s),
            None if transcript.linguistic is None else transcript.linguistic[:count],
        )
    return replace(recording, duration_s=duration_s, track=track, transcript=transcript)


def track_end_s(track: Track) -> float:
    """The last frame lasts as long as the others."""
    return round(float(track.times[-1] + np.median(np.diff(track.times))), 6)


def _interpolated(track: Track) -> Track | None:
    present = np.isfinite(track.positions)
    if not present.any(axis=0).all():
        return None
    columns = [
        np.interp(track.times, track.times[kept], column[kept])
        for column, kept in zip(track.positions.T, present.T, strict=True)
    ]
    return Track(track.times, track.channels, np.column_stack(columns))


def _trusted(track: Track, untrusted: Collection[str]) -> Track:
    positions = np.full_like(track.positions, np.nan)
    for channel, column, result in zip(track.channels, track.positions.T, positions.T, strict=True):
        if channel not in untrusted and (kept := np.isfinite(column)).any():
            result[:] = np.interp(track.times, track.times[kept], column[kept])
            is_long = np.diff(gaps_of(track.times, column))[:, 0] > MAX_GAP_S + 1e-6
            for first, stop in runs_of(~kept)[is_long]:
                result[first:stop] = np.nan
    return Track(track.times, track.channels, positions)
