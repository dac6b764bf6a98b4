from dataclasses import dataclass, replace
from functools import cache, partial

import pytest
from threadpoolctl import threadpool_limits

from emaflow.alignment.aligner import AlignerInput, train_aligner
from emaflow.core.conditions import NetworkCondition, NetworkTraining
from emaflow.core.resources import DEMO_CORPUS
from emaflow.corpus.cleaning import for_training
from emaflow.corpus.settings import corpus_settings
from emaflow.corpus.survey import survey
from emaflow.features.extract import acoustic_features
from emaflow.neural.analysis import analyse, augmented
from emaflow.neural.training import finish, prepare, train_member, train_oracle
from emaflow.text.frontend import FrontEnd
from emaflow.text.inventory import build_inventory


@cache
def versions_of(encoder, recording):
    return [analyse(recording.samples(), encoder), *augmented(recording.samples(), encoder, 3)]


@dataclass(eq=False)
class Speaker:
    train: list
    test: list
    inventory: object
    aligner: object

    def fit(self, kind, recordings, effort=0.02, base=None, threads=1, encoder=None):
        training = NetworkTraining(network_effort=effort)
        condition = NetworkCondition("mine", kind, encoder=encoder, adapt_from="theirs", training=training)
        prepared = prepare(
            condition, recordings, partial(versions_of, encoder), self.inventory, base, threads
        )
        model = finish(prepared, [train_member(prepared, number) for number in range(prepared.members)])
        if kind != "text":
            return model
        return replace(
            model, oracle=train_oracle(condition, recordings, self.inventory, model, base, threads)
        )


@pytest.fixture(scope="module", autouse=True)
def one_blas_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def speaker():
    corpus = survey(corpus_settings({"root": str(DEMO_CORPUS)}), FrontEnd())
    recordings = [for_training(recording) for recording in corpus.recordings.values()]
    train = recordings[:50]
    examples = [
        AlignerInput(acoustic_features(each.samples(), "mfcc")["mfcc"], each.transcript) for each in train
    ]
    inventory = build_inventory([each.transcript for each in train], {})
    return Speaker(train, recordings[50:60], inventory, train_aligner(examples))


@pytest.fixture(scope="session")
def trained(speaker):
    return cache(lambda kind: speaker.fit(kind, speaker.train, effort=0.4 if kind == "text" else 0.2))
