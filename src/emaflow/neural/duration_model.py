"""Phone times from text alone, and how uncertain they are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.core.transcript import Transcript
from emaflow.neural.ensemble import FRAMING
from emaflow.neural.phones import context_vectors
from emaflow.text.contexts import LINGUISTIC_FIELDS
from emaflow.text.inventory import Inventory
from emaflow.text.quinphones import CENTRE, QUINPHONE

_SPEECH, _OPENING, _PAUSE, _CLOSING = _KINDS = range(4)
_USUAL_S = np.array([0.09, 0.3, 0.2, 0.3])  # for a kind that training lacks
_USUAL_SPREAD = 0.4
_NEIGHBOUR_WEIGHTS = np.array([0.1, 0.25, 0.5, 0.35, 0.15])
_COUNTS = np.arange(4)
_RIDGE = 15.0
_BLUR_SHARE, _MOST_BLUR_S = 0.6, 0.04


@dataclass(frozen=True, eq=False)
class PhoneDurationModel:
    """Log durations: linear in the context for speech, and one mean for each kind of silence.

    Attributes:
        centre, slopes: Of the context's features.
        log_mean, spread: (kinds,), of log seconds.
        tempo_spread: Of the log of an utterance's speed.
    """

    centre: Floats
    slopes: Floats
    log_mean: Floats
    spread: Floats
    tempo_spread: float

    def times(
        self, features: Floats, transcript: Transcript, duration_s: float | None, rate: float
    ) -> tuple[Floats, Floats]:
        """The expected boundaries, and the standard deviation of each given the whole length, in seconds."""
        kind = _kinds(transcript)
        speech, spread = kind == _SPEECH, self.spread[kind]
        shift = np.nan_to_num(features - self.centre) @ self.slopes
        lengths = np.exp(self.log_mean[kind] + speech * shift + spread**2 / 2)
        if duration_s is None:
            lengths /= rate
        else:
            give = spread**2 * lengths + self.tempo_spread**2 * speech * lengths[speech].sum()
            lengths = _stretched(lengths, give, duration_s)
        own = np.r_[0, np.cumsum((spread * lengths) ** 2)]
        shared = self.tempo_spread * np.r_[0, np.cumsum(speech * lengths)]
        with_total = own + shared * shared[-1]
        variance = own + shared**2 - with_total**2 / max(with_total[-1], 1e-12)
        return np.r_[0, lengths.cumsum()], np.sqrt(variance.clip(0))


def duration_features(vectors: dict[str, Singles], inventory: Inventory, transcript: Transcript) -> Floats:
    """(phones, features); NaN for linguistic fields that the transcript lacks."""
    count = len(transcript.phones)
    quinphones = inventory.encode(transcript)[:, : len(QUINPHONE)]
    neighbours = context_vectors(vectors, inventory, quinphones) * _NEIGHBOUR_WEIGHTS[:, None]
    identity = quinphones[:, CENTRE, None] == np.arange(inventory.pooled)
    silent = np.pad(~transcript.is_speech, 3, constant_values=True)
    near_silence = np.lib.stride_tricks.sliding_window_view(silent, 7)
    linguistic = np.full((count, len(LINGUISTIC_FIELDS) * len(_COUNTS)), np.nan)
    if transcript.linguistic is not None:
        linguistic = 0.5 * (transcript.linguistic[:, :, None] == _COUNTS).reshape(count, -1)
    return np.hstack([neighbours.reshape(count, -1) / 2, identity, 2 * near_silence, linguistic])


def fit_duration_model(
    features: Sequence[Floats], timed: Sequence[Transcript], sentences: Sequence[str]
) -> PhoneDurationModel:
    lengths = [np.diff(each.boundaries) for each in timed if each.boundaries is not None]
    logs = np.log(np.concatenate(lengths).clip(FRAMING.frame_s))
    kind = np.concatenate([_kinds(each) for each in timed])
    speech = kind == _SPEECH
    log_mean = np.array([logs[kind == k].mean() if k in kind else np.log(_USUAL_S[k]) for k in _KINDS])
    logs -= log_mean[kind]
    table = np.vstack(features)[speech]
    centre = np.nansum(table, axis=0) / np.isfinite(table).sum(axis=0).clip(1)
    table = np.nan_to_num(table - centre)
    # Repetitions of a sentence say little more about its contexts than one does.
    ridge = _RIDGE * len(sentences) / len(set(sentences))
    slopes = np.linalg.solve(table.T @ table + ridge * np.eye(len(centre)), table.T @ logs[speech])
    logs[speech] -= table @ slopes
    utterance = np.repeat(np.arange(len(timed)), [len(each) for each in lengths])[speech]
    tempo = np.bincount(utterance, logs[speech], len(timed)) / np.bincount(utterance, None, len(timed)).clip(
        1
    )
    logs[speech] -= tempo[utterance]
    squares, counts = (np.bincount(kind, weights, len(_KINDS)) for weights in (logs**2, None))
    return PhoneDurationModel(
        centre, slopes, log_mean, np.sqrt((squares + _USUAL_SPREAD**2) / (counts + 1)), float(tempo.std())
    )


def smoothed_over_timing(positions: Floats, boundaries: Floats, uncertainty: Floats) -> Floats:
    """Average a trajectory over small errors in its timing. The cap keeps each phone's movement visible."""
    frames = np.arange(len(positions))
    blur_s = np.interp(frames * FRAMING.frame_s, boundaries, _BLUR_SHARE * uncertainty).clip(max=_MOST_BLUR_S)
    offsets = np.linspace(-2.5, 2.5, 15)
    weights = np.exp(-(offsets**2) / 2)
    rows = np.rint(frames[:, None] + np.outer(blur_s / FRAMING.frame_s, offsets)).astype(np.int64)
    return (weights / weights.sum()) @ positions[rows.clip(0, frames[-1])]


def _kinds(transcript: Transcript) -> Ints:
    silences = np.full(len(transcript.phones), _PAUSE)
    silences[0], silences[-1] = _OPENING, _CLOSING
    return np.where(transcript.is_speech, _SPEECH, silences)


def _stretched(lengths: Floats, give: Floats, total: float) -> Floats:
    """lengths * exp(rho * give), with the rho that makes their sum `total`, by Newton's method on its log."""
    logs = np.log(lengths)
    for _ in range(20):
        log_total = np.logaddexp.reduce(logs)
        shares = np.exp(logs - log_total)
        logs += give * (np.log(max(total, 1e-9)) - log_total) / (shares @ give)
    return shares * total
