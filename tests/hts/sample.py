"""Drawing a `Sample` from a corpus's training set."""

import numpy as np
from hts.work import Sample

from emaflow.core.conditions import Split
from emaflow.corpus.cleaning import for_training
from emaflow.corpus.settings import corpus_settings
from emaflow.corpus.splits import make_folds
from emaflow.corpus.survey import survey
from emaflow.features.articulation import articulatory_features
from emaflow.features.extract import acoustic_features
from emaflow.features.streams import EMA, FEATURE_SETS
from emaflow.hmm.engines.interface import Utterance
from emaflow.hmm.train.questions import make_questions
from emaflow.text.frontend import FrontEnd
from emaflow.text.inventory import build_inventory

FEATURES = FEATURE_SETS["lsf"]


def draw_sample(root, utterances=None, fields=None):
    """The first `utterances`, with the first `fields` of their contexts; all by default."""
    corpus = survey(corpus_settings({"root": root}), FrontEnd())
    (fold,) = make_folds(corpus, Split())
    recordings = [for_training(corpus.recordings[name]) for name in fold.train[:utterances]]
    inventory = build_inventory([recording.transcript for recording in recordings], {})
    encoded = [inventory.encode(recording.transcript)[:, :fields] for recording in recordings]
    contexts, units = np.unique(np.vstack(encoded), axis=0, return_inverse=True)
    sequences = np.split(units, np.cumsum([len(rows) for rows in encoded])[:-1])
    questions = make_questions(inventory, contexts, range(contexts.shape[1]))
    return Sample(list(map(_utterance, recordings, sequences)), contexts, questions)


def _utterance(recording, units):
    """Untimed phones share the recording evenly."""
    frames = FEATURES.frames(recording.duration_s)
    statics = {
        name: values[:frames] for name, values in acoustic_features(recording.samples(), "lsf").items()
    }
    statics[EMA] = articulatory_features(recording.track, frames, "lsf")
    times = recording.transcript.boundaries
    edges = np.linspace(0, frames, len(units) + 1) if times is None else times / FEATURES.frame_s
    least = FEATURES.states * np.arange(len(edges))
    spare = np.maximum.accumulate(np.array([0, *edges[1:-1].round(), frames], int) - least)
    return Utterance(recording.id, statics, units, least + spare.clip(max=frames - least[-1]))
