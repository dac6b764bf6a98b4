"""One space for all speakers and sessions: that of the average speaker, in mm.

Each placement of the sensors has an invertible map into it, which takes out the placement's mean position,
turns its axes to point as the others' do, and scales each channel's movement to the average speaker's.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from emaflow.core.arrays import Bools, Floats
from emaflow.core.errors import InputError, suggest
from emaflow.core.prediction import Prediction
from emaflow.core.track import Track
from emaflow.corpus.axes import UPRIGHT, Posture, session_turn, speaker_turn, turned
from emaflow.corpus.balance import content_offsets
from emaflow.corpus.records import Recording
from emaflow.features.streams import FEATURE_SETS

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
        turns = _turns(new, self.average, {own.speaker: own.turn for own in self.maps.values()})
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
    recordings: list[Recording]
    frames: int


def fit_space(recordings: Iterable[Recording]) -> CommonSpace:
    """Learn from training recordings. NaN is passed over, so a session may lack a sensor."""
    placements = _placements(recordings)
    if not placements:
        return CommonSpace()
    turns = _turns(placements, _usual_posture(placements), {})
    placements = _balanced(placements, turns)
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
        maps[name] = PlacementMap(own.speaker, mean, turns[name], gains[own.speaker], len(own.recordings))
    return maps


def _placements(recordings: Iterable[Recording]) -> dict[str, _Placement]:
    grouped = defaultdict(list)
    for recording in recordings:
        if recording.track:
            grouped[recording.placement].append(recording)
    placements = {}
    for name, own in sorted(grouped.items()):
        tracks = [(r.track, _during_speech(r.track.times, r)) for r in own if r.track]
        positions = np.vstack([track.positions[kept] for track, kept in tracks])
        posture = Posture.of(tracks[0][0].channels, positions)
        placements[name] = _Placement(own[0].speaker, posture, own, len(positions))
    return placements


def _during_speech(times: Floats, recording: Recording) -> Bools:
    """The mouth rests elsewhere than it speaks, and sessions differ in how much rest they hold."""
    start_s, end_s = recording.speech_s or (-np.inf, np.inf)
    kept = (times >= start_s) & (times <= end_s)
    return kept if kept.any() else ~kept


def _balanced(placements: dict[str, _Placement], turns: dict[str, Floats]) -> dict[str, _Placement]:
    """With the mean that each session would have if all of its speaker's sessions held the same speech."""
    balanced = dict(placements)
    for speaker in {own.speaker for own in placements.values()}:
        sessions = {name: own for name, own in placements.items() if own.speaker == speaker}
        if len(sessions) > 1 and all(r.mfcc is not None for own in sessions.values() for r in own.recordings):
            cepstra, movements = zip(
                *(_frames(own, turns[name]) for name, own in sessions.items()), strict=True
            )
            for (name, own), offset in zip(
                sessions.items(), content_offsets(cepstra, movements), strict=True
            ):
                mean = own.posture.mean - turned(offset, own.posture.channels, turns[name].T)
                balanced[name] = replace(own, posture=replace(own.posture, mean=mean))
    return balanced


def _frames(placement: _Placement, turn: Floats) -> tuple[Floats, Floats]:
    """The cepstra of its speech, and its movements at those frames along the common axes."""
    cepstra, positions = [], []
    for recording in placement.recordings:
        assert recording.track and recording.mfcc is not None
        times = np.arange(len(recording.mfcc), dtype=np.float64) * FEATURE_SETS["mfcc"].frame_s
        kept = _during_speech(times, recording)
        cepstra.append(recording.mfcc[kept])
        positions.append(recording.track.at(times[kept]))
    posture = placement.posture
    return np.vstack(cepstra, dtype=np.float64), turned(
        np.vstack(positions) - posture.mean, posture.channels, turn
    )


def _usual_posture(placements: dict[str, _Placement]) -> Posture:
    """That of a speaker whose axes point as most speakers' do, or in a tie the first."""
    postures = list(_largest_sessions(placements).values())
    turns = [speaker_turn(posture, postures[0]) for posture in postures]
    return postures[int(np.argmax([sum(np.array_equal(one, other) for other in turns) for one in turns]))]


def _largest_sessions(placements: dict[str, _Placement]) -> dict[str, Posture]:
    ranked = sorted(placements.values(), key=lambda own: (own.speaker, len(own.recordings)))
    return {own.speaker: own.posture for own in ranked}


def _turns(
    placements: dict[str, _Placement], reference: Posture, known: dict[str, Floats]
) -> dict[str, Floats]:
    """Sessions turn to their speaker's largest, and that to the reference, unless its turn is `known`."""
    anchors = _largest_sessions(placements) | {name: reference.turned(turn.T) for name, turn in known.items()}
    by_speaker = {speaker: speaker_turn(posture, reference) for speaker, posture in anchors.items()} | known
    return {
        name: by_speaker[own.speaker] @ session_turn(own.posture, anchors[own.speaker])
        for name, own in placements.items()
    }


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
