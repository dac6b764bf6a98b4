"""Where the pauses of a long recording fall among its phones, from that recording alone.

The forced aligner needs sentences to learn from, and loses its place in a passage until it has. This is a
rougher one, which learns from a flat start over minutes at a time. The pauses are taken out of the sound,
and each phone is two HMM states of 20 ms frames. It needs the text to mark pauses: without these to hold
on to, a flat start often settles whole words astray.
"""

from collections.abc import Sequence

import numpy as np

from emaflow.alignment.acoustic_model import FIRST_PHONE, MFCC_COLUMNS, fit_acoustic_model, frame_features
from emaflow.alignment.chain import PARTS
from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.core.jit import kernel

_STRIDE = 2  # cepstral frames to one of ours
_PARTS = np.array([0, PARTS - 1])  # of the acoustic model's, those of a phone's states
_WINDOW = 4000  # frames
_FASTEST = 1.5  # how far a window's pace may exceed that of the rest
_ACOUSTIC_SCALES = np.geomspace(0.1, 0.4, 14)  # one for each pass over the first window
_LATER_PASSES = 2
_MARKED_ODDS = 150.0  # for a pause where the text marks one, against anywhere else
_SURE = 0.5


def place_pauses(mfcc: Singles, pauses: Ints, phrases: Sequence[Sequence[str]]) -> Ints:
    """For each pause, the index of the phrase after it; -1 if it is within one, or in doubt.

    Args:
        pauses: (pauses, 2), the first frame of each and the one after its last, those at the edges included.
        phrases: The phones between the places where the text marks a pause.
    """
    places = np.full(len(pauses), -1)
    firsts = np.cumsum([0, *map(len, phrases)])
    # After a click in the closing silence, the chain is in its last state.
    starting = {min(2 * first, 2 * firsts[-1] - 1): index for index, first in enumerate(firsts)} | {0: 0}
    if len(starting) < 3:
        return places
    spoken = np.ones(len(mfcc) - 1, bool)
    for first, stop in pauses:
        spoken[first:stop] = False
    frames = np.flatnonzero(spoken)[::_STRIDE]
    features, resumes = frame_features(mfcc, MFCC_COLUMNS)[frames], np.searchsorted(frames, pauses[:, 1])
    names, units = np.unique([phone for phrase in phrases for phone in phrase], return_inverse=True)
    rows = (PARTS * (FIRST_PHONE + units[:, None]) + _PARTS).ravel()
    odds = np.where(np.isin(np.arange(len(rows)), list(starting)), _MARKED_ODDS, 1.0)
    width = features.shape[1]
    sums, scatter = np.zeros((FIRST_PHONE + len(names), PARTS, width)), np.zeros((width, width))
    start = state = 0
    while (leave := (len(rows) - state) / max(len(frames) - start, 1)) < 1:
        is_last = len(frames) - start < 1.3 * _WINDOW
        stop = len(frames) if is_last else start + _WINDOW
        states = slice(state, None if is_last else state + round(_FASTEST * leave * _WINDOW) + 2)
        inside = np.flatnonzero((resumes > start) & (resumes < stop))
        probes = np.append(resumes[inside] - start, 3 * (stop - start) // 4)
        window, own = features[start:stop], np.zeros_like(sums)
        scatter += window.T @ window
        for scale in _ACOUSTIC_SCALES[-_LATER_PASSES:] if start else _ACOUSTIC_SCALES:
            scores = fit_acoustic_model(sums + own, scatter).scores(window, scale).reshape(-1, len(window)).T
            emissions = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -8), order="C")
            occupancy, at_probes = _posteriors(emissions, rows[states], odds[states], probes, leave, is_last)
            if not np.isfinite(occupancy).all():
                return places
            own = (occupancy.T @ window).reshape(sums.shape)
        sums += own
        for pause, posterior in zip(inside, at_probes, strict=False):
            if posterior.max() > _SURE:
                places[pause] = starting.get(state + int(posterior.argmax()), -1)
        if is_last:
            break
        start, state = start + probes[-1], state + int(at_probes[-1].argmax())
    return places


@kernel
def _posteriors(
    emissions: Floats, rows: Ints, odds: Floats, probes: Ints, leave: float, must_finish: bool
) -> tuple[Floats, Floats]:
    """Forward-backward along a chain. Gives the occupancy of `emissions`, and the states' at each probe.

    Args:
        emissions: (frames, rows), likelihoods.
        rows: (states,), the column of each.
        odds: (states,), a further weight at every probe but the last, as these frames follow a pause.
    """
    frames, states = len(emissions), len(rows)
    after_pause = np.zeros(frames, np.bool_)
    after_pause[probes[:-1]] = True
    posterior = np.zeros((frames, states + 1))  # column 0 stands before the first state
    posterior[0, 1] = 1.0
    for t in range(1, frames):
        before, now, total = posterior[t - 1], posterior[t], 0.0
        for s in range(states):
            value = (before[s + 1] * (1 - leave) + before[s] * leave) * emissions[t, rows[s]]
            now[s + 1] = (value * odds[s] if after_pause[t] else value) if value > 1e-200 else 0.0
            total += now[s + 1]
        now *= 1 / total
    occupancy = np.zeros_like(emissions)
    beta = np.full(states + 1, 0.0 if must_finish else 1.0)
    beta[states - 1], beta[states] = 1.0, 0.0
    for t in range(frames - 1, -1, -1):
        now = posterior[t, 1:]
        scale = 1 / np.sum(now * beta[:states])
        for s in range(states):
            beta[s] = beta[s] * scale if now[s] * beta[s] * scale > 1e-30 else 0.0
            now[s] *= beta[s]
            if now[s]:
                occupancy[t, rows[s]] += now[s]
                beta[s] *= emissions[t, rows[s]] * (odds[s] if after_pause[t] else 1.0)
        occupancy[t, 0] += scale - scale  # NaN if no path gets through
        for s in range(states):
            beta[s] = beta[s] * (1 - leave) + beta[s + 1] * leave
    return occupancy, posterior[probes][:, 1:]
