"""EMA that does not follow its audio: late, early, at the wrong rate, or from another recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.corpus.consistency.frames import FRAME_S
from emaflow.corpus.consistency.session import Session, spread
from emaflow.corpus.consistency.synchrony import (
    LAGS,
    REACH,
    Clock,
    QuickModel,
    Signals,
    best_stretch,
    signals_of,
)
from emaflow.corpus.records import Finding, Recording

LEARNT_FROM = 120  # recordings
LEAST_RECORDINGS, LEAST_SPEECH_S = 4, 8.0  # with less, nothing is said
AMPLE_SPEECH_S = 30.0  # with less, a poor fit throughout may be the quick model's fault
RELATED = 0.15  # a median correlation that chance does not reach
RATE_ERROR, RATE_GAIN = 0.03, 1.1
LAG_NOTE, LAG_FAULT = 3, 4  # frames
USUAL_RATES_HZ = np.array([50, 100, 200, 250, 400, 500, 1000, 1250])

LAG_REMEDY = (
    "Give each lag in seconds under corpus.ema_delay_s, as in {ID: 0.08, 'OTHER*': -0.1}. A lead is negative."
)
FOREIGN_REMEDY = "Check that this EMA file and this audio are of the same take, and rename them if not."


@dataclass(frozen=True, eq=False)
class _Judge:
    """The quick model, and what is usual for the recordings that it learnt from.

    Attributes:
        usual: The correlation of a sound recording.
        offset: Added to the model's lags to give true ones, as the model makes up for what it was shown.
        common_lag: The true lag of most of those recordings.
        is_unanimous: Whether nearly all of them have that lag.
    """

    model: QuickModel
    usual: float
    offset: int = 0
    common_lag: int = 0
    is_unanimous: bool = True

    def clear_lag(self, signals: Signals, curve: Floats) -> int | None:
        """The lag at which the EMA follows the sound, if there plainly is one."""
        is_clear = curve.max() > max(0.6 * self.usual, 3 * signals.chance)
        return int(LAGS[curve.argmax()]) + self.offset if is_clear else None


def check_synchrony(session: Session) -> list[Finding]:
    learnt = {each: signals for each in spread(session.train, LEARNT_FROM) if (signals := _signals(each))}
    sample = list(learnt.values())
    speech_s = sum(signals.speech_s for signals in sample)
    if len(sample) < LEAST_RECORDINGS or speech_s < LEAST_SPEECH_S:
        return []
    lag, fit = Clock(sample, [0] * len(sample)).best_lag()
    tracks = [(each.track.times, each.duration_s) for each in learnt if each.track]
    step_s = float(np.median([np.median(np.diff(times)) for times, _ in tracks]))
    length_ratio = float(np.median([len(times) * step_s / duration_s for times, duration_s in tracks]))
    stretch, stretched_lag, stretched_fit = best_stretch(sample, length_ratio)
    is_stretched = abs(stretch - 1) > RATE_ERROR and stretched_fit > RATE_GAIN * fit
    if is_stretched and _learn(sample, stretched_lag, stretch):
        return [_wrong_rate(session, 1 / step_s, stretch, length_ratio)]
    if (judge := _learn(sample, lag)) is None:
        cause = "the EMA does not follow the audio, in most recordings or in all, at any lag up to 1 s"
        remedy = (
            "Check that the files of one name are of the same take, and check the EMA's rate and columns."
        )
        return [session.overall("error", "foreign-ema", cause, remedy)] * (speech_s >= AMPLE_SPEECH_S)

    if judge.is_unanimous and abs(judge.common_lag) >= LAG_FAULT:
        return [_common_lag(session, "error", judge.common_lag)]
    found = [_common_lag(session, "note", judge.common_lag)] * (abs(judge.common_lag) == LAG_NOTE)
    for recording in (*session.train, *session.test):
        if signals := learnt.get(recording) or _signals(recording):
            found += _judged(session, recording, signals, judge)
    return found + session.if_common(found)


def _signals(recording: Recording) -> Signals | None:
    if recording.mfcc is None or recording.track is None:
        return None
    signals = signals_of(recording.mfcc, recording.track, recording.start_s)
    return signals if signals.measured.any() and len(signals.speech) else None


def _learn(sample: Sequence[Signals], lag: int, stretch: float = 1.0) -> _Judge | None:
    """Learn from all, then again from those that fit, each at its own lag. None if too few do."""
    lags = dict.fromkeys(sample, lag)
    for _ in range(3):
        model = QuickModel(list(lags), list(lags.values()), stretch)
        curves = {signals: model.correlations(signals) for signals in sample}
        peak = np.median([curves[each].max() for each in lags])
        fits = {
            each: curve[REACH + np.clip(lags.get(each, lag), -REACH, REACH)] for each, curve in curves.items()
        }
        judge = _Judge(model, float(min(peak, np.percentile([fits[each] for each in lags], 75))))
        # Single words are too short to show their own lags, but together they show the common one.
        is_common = np.median(list(fits.values())) > RELATED
        before, lags = lags, {each: lag for each in sample if is_common and fits[each] > judge.usual / 2}
        lags |= {each: own for each in sample if (own := judge.clear_lag(each, curves[each])) is not None}
        if len(lags) < 3:
            return None
        if lags.keys() == before.keys() and all(abs(lags[each] - before[each]) < 3 for each in lags):
            break
    if 3 * len(lags) < len(sample):
        return None
    offset, _ = Clock(list(lags), list(lags.values())).best_lag(21, stretch)
    true_lags = np.sort(list(lags.values())) + offset
    common = int(true_lags[len(lags) // 2])
    is_unanimous = bool(np.mean(np.abs(true_lags - common) <= 2) >= 0.9)
    return _Judge(model, judge.usual, offset, common, is_unanimous)


def _judged(session: Session, recording: Recording, signals: Signals, judge: _Judge) -> list[Finding]:
    curve, chance = judge.model.correlations(signals), signals.chance
    fit = float(curve[np.abs(LAGS + judge.offset - judge.common_lag) <= 2].max(initial=0))
    lag = judge.clear_lag(signals, curve)
    # Echo makes all of a room's recordings seem a little early.
    normal = judge.common_lag * (abs(judge.common_lag) < LAG_FAULT)
    is_late = lag is not None and min(abs(lag), abs(lag - normal)) >= LAG_FAULT
    if lag and is_late and curve.max() - curve[LAGS + judge.offset == normal].max(initial=0) > chance:
        return [session.about(recording, "lag", _lag_in_words(lag), LAG_REMEDY, recording.ema)]
    least = min(0.5 * judge.usual, judge.usual - 2.3 * chance) * signals.measured.mean()
    is_reported = len(recording.faulty) == len(signals.measured)
    if lag is None and not is_reported and fit < least:
        cause = f"its EMA does not follow its audio (correlation {fit:.2f}, where {judge.usual:.2f} is usual)"
        return [session.about(recording, "foreign-ema", cause, FOREIGN_REMEDY, recording.ema)]
    return []


def _lag_in_words(lag: int) -> str:
    return f"the EMA {'lags' if lag > 0 else 'leads'} the audio by {abs(lag) * FRAME_S * 1000:.0f} ms"


def _common_lag(session: Session, severity: Literal["error", "note"], lag: int) -> Finding:
    where = f", for the ids of {session.placement}" if session.placement else ""
    remedy = f"Add {lag * FRAME_S:.2f} to corpus.ema_delay_s, which is 0 unless a config sets it{where}."
    return session.overall(severity, "lag", _lag_in_words(lag), remedy)


def _wrong_rate(session: Session, rate_hz: float, stretch: float, length_ratio: float) -> Finding:
    # Where the files' lengths agree with what was heard, they are the finer measure.
    likely = rate_hz * (length_ratio if abs(length_ratio / stretch - 1) < 0.012 else stretch)
    usual = USUAL_RATES_HZ[np.abs(USUAL_RATES_HZ - likely).argmin()]
    likely = usual if abs(usual / likely - 1) < 0.012 else likely
    cause = f"the EMA is read at {rate_hz:.4g} Hz, but follows the audio at about {likely:.4g} Hz"
    remedy = (
        f"If that is the device's rate, set corpus.rate_hz to {likely:.4g}. If not, check the audio's rate."
    )
    return session.overall("error", "rate", cause, remedy)
