"""State duration models, from an alignment of the training set (Yoshimura et al. 1998)."""

import numpy as np

from emaflow.hmm.engines.choice import engine_for
from emaflow.hmm.engines.interface import Engine, TreeTask
from emaflow.hmm.model.forest import Forest
from emaflow.hmm.model.statistics import Moments
from emaflow.hmm.model.system import DURATION, DurationModel
from emaflow.hmm.model.tied import TiedHmms, distinct
from emaflow.hmm.model.update import fit, fit_overall
from emaflow.hmm.train.clustering import TreeStatistics, grow
from emaflow.hmm.train.data import TrainingData
from emaflow.hmm.train.specs import TreeSettings
from emaflow.text.quinphones import CENTRE


def train_durations(
    model: TiedHmms, data: TrainingData, engine: Engine, trees: TreeSettings | None
) -> DurationModel:
    keys, sequences = distinct([model.keys(contexts) for contexts in data.contexts])
    units = model.units(keys)
    paths = engine_for(model.hmms, engine).align(model.hmms, units, data.spoken_as(sequences))
    aligned = [(sequence, path) for sequence, path in zip(sequences, paths, strict=True) if path is not None]
    spoken, durations = (np.concatenate(part) for part in zip(*aligned, strict=True))
    moments = Moments.of_samples(durations.astype(np.float64)).pooled(spoken, len(keys))
    overall = fit_overall(moments)
    if model.forest and trees:
        statistics = TreeStatistics(
            (DURATION,), TreeTask([moments], [overall.floor]), keys, model.forest.questions
        )
        grown = grow(statistics, engine, trees)
        return DurationModel(grown.leaves[DURATION], Forest(grown.questions, {DURATION: (grown.tree,)}))
    if model.allophones is None:
        return DurationModel(fit(moments.pooled(keys[:, CENTRE], len(model.hmms.stay)), overall))

    # An inherited model takes the durations of its phone in all contexts.
    table, models = model.allophones.model, len(model.hmms.stay)
    phone_of_model = np.zeros(models, np.int64)
    phone_of_model[table] = np.arange(table.shape[1])[:, None]
    by_phone = fit(moments.pooled(keys[:, 1], table.shape[1]), overall)
    is_own = np.flatnonzero(units.transitions >= model.allophones.inherited)
    own = moments[is_own].pooled(units.transitions[is_own], models)
    return DurationModel(fit(own, by_phone[phone_of_model]))
