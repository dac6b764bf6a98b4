"""One space for all speakers and sessions: that of the average speaker, in mm.

Each placement of the sensors has an invertible map into it, which takes out the placement's mean position,
turns its axes to point as the others' do, and scales each channel's movement to the average speaker's.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.errors import InputError, suggest
from emaflow.core.prediction import Prediction
from emaflow.core.track import Track
from emaflow.corpus.axes import UPRIGHT, Posture, find_turn, turned
from emaflow.corpus.records import Recording

LEAST_SPREAD_MM = 0.1
# A channel that is nearly still in one speaker holds noise, which its gain must not blow up.
MOST_UNEVEN_GAIN = 2.5


@dataclass(frozen=True, eq=False)
class PlacementMap:
    """common = the space's mean + gain * turn(position - mean).

    Attributes:
        mean: (channels,), in the placement's own axes.
        turn: (2, 2), orthogonal, applied to each sensor's x and y.
        gain: (channels,), the same for all sessions of a speaker.
        recordings: How many it was learnt from.
    """

    speaker: str
    mean: Floats
    turn: Floats
    gain: Floats
    recordings: int


@dataclass(frozen=True, eq=False)
class CommonSpace:
    """Without maps, or with one, nothing is changed.

    Attributes:
        average: The average speaker's posture.
    """

    maps: dict[str, PlacementMap] = field(default_factory=dict)
    average: Posture | None = None

    @property
    def placements(self) -> tuple[str, ...]:
        return tuple(self.maps)

    @property
    def speakers(self) -> tuple[str, ...]:
        """Empty if the corpus does not name its speaker."""
        return tuple(dict.fromkeys(own.speaker for own in self.maps.values() if own.speaker))

    def resolve(self, name: str) -> str:
        """The placement for SPEAKER/SESSION, or for SPEAKER that speaker's largest session."""
        if name in self.maps:
            return name
        if sessions := [placement for placement, own in self.maps.items() if own.speaker == name]:
            return max(sessions, key=lambda placement: self.maps[placement].recordings)
        names = {*self.speakers, *self.placements} - {""}
        if not names:
            raise InputError(f"The model is of one unnamed speaker. Leave out the speaker {name!r}.")
        raise InputError(
            f"The model has no speaker or session {name!r}. {suggest(name, names)} "
            "For a person who is not in the corpus, leave the speaker out."
        )

    def to_common(self, track: Track, placement: str) -> Track:
        if self.average is None or (own := self._map(placement)) is None:
            return track
        movement = turned(track.positions - own.mean, track.channels, own.turn)
        return replace(track, positions=self.average.mean + own.gain * movement)

    def from_common(self, prediction: Prediction, placement: str) -> Prediction:
        """A prediction in the placement's own mm and axes."""
        if self.average is None or (own := self._map(placement)) is None:
            return prediction
        track, width, mean = prediction.track, prediction.half_width, self.average.mean

        def restored(positions: Floats) -> Floats:
            return own.mean + turned((positions - mean) / own.gain, track.channels, own.turn.T)

        if width is not None:  # as if the errors along x and y were independent
            width = np.sqrt(turned((width / own.gain) ** 2, track.channels, own.turn.T**2))
        return replace(
            prediction,
            track=replace(track, positions=restored(track.positions)),
            earlier_rounds=tuple(map(restored, prediction.earlier_rounds)),
            half_width=width,
        )

    def including(self, recordings: Iterable[Recording]) -> "CommonSpace":
        """With maps for unseen placements, from their own EMA. A known speaker keeps their gain."""
        if self.average is None:
            return self
        channels = self.average.channels
        blank = Track(np.zeros(1), channels, np.full((1, len(channels)), np.nan))
        new = _placements(
            replace(r, track=r.track or blank) for r in recordings if r.placement not in self.maps
        )
        turns = {name: find_turn(placement.posture, self.average) for name, placement in new.items()}
        gains = {
            speaker: _gain(spread, self.average.spread) for speaker, spread in _spreads(new, turns).items()
        } | {own.speaker: own.gain for own in self.maps.values()}
        return replace(self, maps=self.maps | _maps(new, turns, gains, self.average))

    def _map(self, placement: str) -> PlacementMap | None:
        """None where the map is the identity, which must not even round."""
        assert self.average is not None
        if placement not in self.maps:
            raise InputError(f"{placement} has no usable EMA, so it is not known where its sensors sit.")
        own = self.maps[placement]
        same = (own.mean, self.average.mean), (own.turn, UPRIGHT), (own.gain, np.ones_like(own.gain))
        return None if all(np.array_equal(*pair) for pair in same) else own


@dataclass(frozen=True, eq=False)
class _Placement:
    speaker: str
    posture: Posture
    recordings: int
    frames: int


def fit_space(recordings: Iterable[Recording]) -> CommonSpace:
    """Learn from training recordings. NaN is passed over, so a session may lack a sensor."""
    placements = _placements(recordings)
    if not placements:
        return CommonSpace()
    turns = _turns({name: own.posture for name, own in placements.items()})
    spreads = _spreads(placements, turns)
    spread = _average(list(spreads.values()), [1] * len(spreads))
    postures = [own.posture.turned(turns[name]) for name, own in placements.items()]
    sessions = Counter(own.speaker for own in placements.values())
    weights = [1 / sessions[own.speaker] for own in placements.values()]
    average = Posture(
        postures[0].channels,
        _average([posture.mean for posture in postures], weights),
        np.average([posture.correlation for posture in postures], axis=0, weights=weights)
        * np.outer(spread, spread),
    )
    gains = {speaker: _gain(own, spread) for speaker, own in spreads.items()}
    return CommonSpace(_maps(placements, turns, gains, average), average)


def _maps(
    placements: dict[str, _Placement], turns: dict[str, Floats], gains: dict[str, Floats], average: Posture
) -> dict[str, PlacementMap]:
    """A sensor that a placement never measured is taken to sit where the average speaker's does."""
    maps = {}
    for name, own in placements.items():
        usual = turned(average.mean, average.channels, turns[name].T)
        mean = np.where(np.isnan(own.posture.mean), usual, own.posture.mean)
        maps[name] = PlacementMap(own.speaker, mean, turns[name], gains[own.speaker], own.recordings)
    return maps


def _placements(recordings: Iterable[Recording]) -> dict[str, _Placement]:
    grouped = defaultdict(list)
    for recording in recordings:
        if recording.track:
            grouped[recording.placement, recording.speaker].append(_during_speech(recording.track, recording))
    return {name: _placement(speaker, tracks) for (name, speaker), tracks in sorted(grouped.items())}


def _during_speech(track: Track, recording: Recording) -> Track:
    """The mouth rests elsewhere than it speaks, and sessions differ in how much rest they hold."""
    start_s, end_s = recording.speech_s or (-np.inf, np.inf)
    kept = (track.times >= start_s) & (track.times <= end_s)
    return Track(track.times[kept], track.channels, track.positions[kept]) if kept.sum() > 1 else track


def _placement(speaker: str, tracks: Sequence[Track]) -> _Placement:
    positions = np.vstack([track.positions for track in tracks])
    return _Placement(speaker, Posture.of(tracks[0].channels, positions), len(tracks), len(positions))


def _turns(postures: dict[str, Posture]) -> dict[str, Floats]:
    """Towards the axes that most placements have, or in a tie the first's."""
    first = next(iter(postures.values()))
    turns = {name: find_turn(posture, first) for name, posture in postures.items()}
    usual = max(turns, key=lambda name: sum(np.array_equal(turns[name], turn) for turn in turns.values()))
    return {name: find_turn(posture, postures[usual]) for name, posture in postures.items()}


def _spreads(placements: dict[str, _Placement], turns: dict[str, Floats]) -> dict[str, Floats]:
    """Each speaker's standard deviations about their sessions' means, along the common axes."""
    variances, weights = defaultdict(list), defaultdict(list)
    for name, own in placements.items():
        posture = own.posture.turned(turns[name])
        variances[own.speaker].append(np.where(np.isnan(posture.mean), np.nan, posture.spread**2))
        weights[own.speaker].append(own.frames)
    return {
        speaker: np.maximum(np.sqrt(_average(rows, weights[speaker])), LEAST_SPREAD_MM)
        for speaker, rows in variances.items()
    }


def _average(rows: Sequence[Floats], weights: Sequence[float]) -> Floats:
    """The weighted mean of each column, without NaN unless it has nothing else."""
    present = np.isfinite(rows) * np.array(weights, float)[:, None]
    totals = present.sum(axis=0)
    return (np.nan_to_num(rows) * (present / np.where(totals > 0, totals, np.nan))).sum(axis=0)


def _gain(own: Floats, average: Floats) -> Floats:
    own = np.where(np.isnan(own), average, own)
    overall = np.linalg.norm(average) / np.linalg.norm(own)
    return np.clip(average / own, overall / MOST_UNEVEN_GAIN, overall * MOST_UNEVEN_GAIN)
