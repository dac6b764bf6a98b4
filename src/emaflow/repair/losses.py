"""What each recording of a corpus has lost, in the whole of its files rather than in their pieces."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from emaflow.core.arrays import Bools
from emaflow.core.channels import sensor_columns, sensors_of
from emaflow.core.conditions import Split
from emaflow.core.errors import InputError
from emaflow.core.track import Track
from emaflow.corpus.channels import with_channels
from emaflow.corpus.check import all_findings, describe
from emaflow.corpus.discovery import list_files
from emaflow.corpus.findings import Findings
from emaflow.corpus.gaps import DROPPED_STEPS, MAX_GAP_S, with_gaps_marked
from emaflow.corpus.records import PIECE_MARK, Finding, Recording
from emaflow.corpus.screening import SENSOR_FAULTS
from emaflow.corpus.selection import ema_delays, excluded_pieces
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.splits import make_folds
from emaflow.corpus.survey import survey
from emaflow.corpus.tracks import read_track
from emaflow.formats.audio import audio_duration
from emaflow.text.frontend import FrontEnd

# Exclusions of any other kind say that the EMA, or its pairing with the audio, is not to be trusted at all.
_REPAIRABLE = SENSOR_FAULTS | {"too-little", "too-long"}


@dataclass(frozen=True, eq=False)
class Take:
    """A whole recording.

    Attributes:
        track: On the audio's clock, with NaN wherever a sensor was lost.
        usable: (samples,), where the EMA is known to go with the audio.
        faults: The (sensor, start_s, end_s, kind) of each stretch that was measured, but wrongly.
    """

    recording: Recording
    track: Track
    usable: Bools
    faults: tuple[tuple[str, float, float, str], ...] = ()


class Losses:
    """A corpus, checked as for training but without its labels.

    Attributes:
        channels: Those that the corpus as a whole has.
        refusals: Why some recordings, or pieces of them, can neither be learnt from nor repaired.
    """

    def __init__(self, settings: CorpusSettings) -> None:
        self._settings = settings = replace(settings, labels="none", prompts="none", test_list="none")
        # Excluded pieces are read all the same, to know where in their recordings they lie.
        whole_files = tuple(entry for entry in settings.exclude if PIECE_MARK not in entry)
        corpus = survey(replace(settings, exclude=whole_files), FrontEnd())
        [fold] = make_folds(corpus, Split(kind="none"))
        findings = all_findings(corpus, [fold])
        if errors := [each for each in findings if each.severity == "error" and each.kind != "too-few"]:
            raise InputError(f"The corpus cannot be learnt from.\n\n{describe(errors)}")
        self._listing = list_files(settings)
        self._delays = ema_delays(Findings(), self._listing, settings)
        self._faulty, self.channels = fold.faulty, corpus.channels
        self._found: dict[str, list[Finding]] = defaultdict(list)
        for finding in findings:
            if finding.severity == "exclusion":
                self._found[finding.id].append(finding)
        self.refusals = {
            name: "; ".join(each.cause for each in grave or found)
            for name, found in self._found.items()
            if (grave := [each for each in found if each.kind not in _REPAIRABLE])
            or self._is_beyond_repair(name)
        }
        pieces = [recording.id for recording in corpus.recordings.values() if recording.whole]
        self.refusals |= dict.fromkeys(sorted(excluded_pieces(settings, pieces)), "corpus.exclude lists it")
        self._pieces: dict[str, dict[str, list[Recording]]] = defaultdict(lambda: defaultdict(list))
        for recording in sorted(corpus.recordings.values(), key=lambda each: _by_numbers(each.id)):
            if recording.ema and recording.file_id not in self.refusals:
                self._pieces[recording.placement][recording.file_id].append(recording)

    def sessions(self) -> Iterator[list[Take]]:
        """The recordings of each placement of the sensors, in the order of their ids, with equal channels."""
        for files in self._pieces.values():
            tracks = {name: self._read(name) for name in files}
            seen = (channel for track in tracks.values() for channel in track.channels)
            channels = tuple(dict.fromkeys([*self.channels, *seen]))
            yield [self._take(files[name], with_channels(track, channels)) for name, track in tracks.items()]

    def _is_beyond_repair(self, name: str) -> bool:
        """Most of its sensors are out of place, so that the rest tell nothing of where those should be."""
        is_measured = any(finding.kind != "dropout" for finding in self._found[name])
        return is_measured and self._faulty.get(name) == self.channels

    def _read(self, name: str) -> Track:
        path, *beside = self._listing.ema[name]
        track = read_track(path, self._settings, lacking_ok=True, beside=beside).track
        return replace(track, times=track.times - self._delays.get(name, 0))

    def _take(self, pieces: Sequence[Recording], track: Track) -> Take:
        first = pieces[0]
        duration_s = audio_duration(first.audio) if first.whole else first.duration_s
        track = with_gaps_marked(_with_skipped_frames(track, duration_s))
        times, positions = track.times, track.positions.copy()
        usable = (times > -MAX_GAP_S) & (times < duration_s + MAX_GAP_S)
        faults = []
        # The pause between two pieces is in neither, and shares the faults of both.
        starts = [-np.inf, *(piece.start_s + piece.duration_s for piece in pieces[:-1])]
        ends = [*(piece.start_s for piece in pieces[1:]), np.inf]
        for piece, start_s, end_s in zip(pieces, starts, ends, strict=True):
            span = slice(*np.searchsorted(times, (min(start_s, piece.start_s), end_s)))
            if piece.id in self.refusals:
                usable[span] = False
                continue
            for sensor, kind in self._wrongly_measured(piece).items():
                positions[span, sensor_columns(track.channels)[sensor]] = np.nan
                faults.append((sensor, start_s, end_s, kind))
        whole = replace(first, id=first.file_id, whole=None, start_s=0.0, duration_s=duration_s, track=None)
        return Take(whole, replace(track, positions=positions), usable, tuple(faults))

    def _wrongly_measured(self, piece: Recording) -> Mapping[str, str]:
        """The kind of each such sensor's fault."""
        found = [each for each in self._found.get(piece.id, ()) if each.kind in SENSOR_FAULTS - {"dropout"}]
        return {
            sensor: ", ".join(each.kind for each in found if f" {sensor} " in f" {each.cause}")
            for sensor in sensors_of(c for c in self._faulty.get(piece.id, ()) if c not in piece.faulty)
        }


def _by_numbers(name: str) -> list[str | int]:
    """So that take2 comes before take10."""
    return [int(part) if number % 2 else part for number, part in enumerate(re.split(r"(\d+)", name))]


def _with_skipped_frames(track: Track, duration_s: float) -> Track:
    """Put a row of NaN at each frame that the times skip, for as long as the audio lasts."""
    times, steps = track.times, np.diff(track.times)
    step_s = np.median(steps)
    skipped = [
        np.linspace(times[hole], times[hole + 1], round(steps[hole] / step_s), endpoint=False)[1:].round(7)
        for hole in np.flatnonzero((steps > DROPPED_STEPS * step_s) & (steps < duration_s))
    ]
    added = np.concatenate([[], *skipped])
    rows = np.searchsorted(times, added)
    return Track(
        np.insert(times, rows, added), track.channels, np.insert(track.positions, rows, np.nan, axis=0)
    )
