"""The first HMMs, from the phones' times."""

from dataclasses import replace

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.transcript import SILENCES
from emaflow.features.deltas import observations
from emaflow.features.streams import first_columns
from emaflow.hmm.engines.builtin.accumulate import Accumulator
from emaflow.hmm.engines.builtin.chain import Posteriors
from emaflow.hmm.engines.interface import Engine
from emaflow.hmm.model.hmms import Gaussians, Hmms
from emaflow.hmm.model.statistics import Statistics
from emaflow.hmm.model.tied import TiedHmms
from emaflow.hmm.model.update import fit_overall, update
from emaflow.hmm.train.data import TrainingData
from emaflow.text.quinphones import CENTRE


def start_monophones(data: TrainingData, engine: Engine, passes: int) -> TiedHmms:
    """Share each phone's frames equally among its states, then re-estimate within the phones' boundaries."""
    model = TiedHmms(_from_equal_shares(data))
    units, sequences = model.bind(data.contexts)
    return replace(model, hmms=engine.initialise(model.hmms, units, data.spoken_as(sequences), passes))


def _from_equal_shares(data: TrainingData) -> Hmms:
    phones, states = data.inventory.pooled + 1, data.states
    blank = Hmms(data.streams, {}, np.full((phones, states), 0.5))
    accumulator = Accumulator(
        blank, first_columns(data.streams), {stream.name: phones * states for stream in data.streams}
    )
    for utterance in data.utterances:
        frame, phone = np.arange(utterance.boundaries[-1]), utterance.contexts[:, CENTRE].astype(np.int64)
        position = np.interp(frame + 0.5, utterance.boundaries, np.arange(len(phone) + 1))
        shares = Posteriors(frame, (position * states).astype(np.int64), np.ones(len(frame)), 0.0)
        rows = dict.fromkeys(utterance.statics, (phone[:, None] * states + np.arange(states)).ravel())
        accumulator.add(observations(utterance.statics, data.streams), shares, rows, phone)
    statistics = accumulator.result(())
    overall: dict[str, Gaussians] = {
        name: fit_overall(moments) for name, moments in statistics.moments.items()
    }
    is_speech = np.array([phone not in SILENCES for phone in data.inventory.phones])

    def with_pooled_speech(sums: Floats) -> Floats:
        by_phone = sums.reshape(phones, -1).copy()
        by_phone[-1] = by_phone[:-1][is_speech].sum(axis=0)
        return by_phone.reshape(sums.shape)

    moments = {name: sums.map(with_pooled_speech) for name, sums in statistics.moments.items()}
    visits, occupancy = map(with_pooled_speech, (statistics.visits, statistics.occupancy))
    pooled = Statistics(moments, visits, occupancy, 0.0)
    return update(replace(blank, gaussians=overall), pooled)
