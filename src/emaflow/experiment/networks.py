"""Steps that train the networks. Each member of an ensemble is a step of its own."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from emaflow.core.conditions import NetworkCondition
from emaflow.core.errors import ConfigError
from emaflow.corpus.records import Recording
from emaflow.experiment.analyses import Analysis, Features
from emaflow.experiment.context import Context
from emaflow.experiment.folds import PreparedFold
from emaflow.neural import training
from emaflow.neural.model import NeuralModel, Oracle
from emaflow.neural.training import Member, TrainingSet
from emaflow.system.model import load_model


def prepare_network(
    context: Context, condition: NetworkCondition, prepared: PreparedFold, analysis: Analysis | None
) -> TrainingSet:
    corpus = context.corpus()
    copies = prepared.copy_count(corpus, condition.encoder)

    def features_of(recording: Recording) -> Iterator[Features]:
        assert analysis is not None
        yield context.analyses.get(corpus.recordings[recording.id], analysis)
        yield from context.analyses.copies(corpus.recordings[recording.id], analysis, copies)

    recordings = prepared.training_side(corpus, partial=True)
    return training.prepare(
        condition,
        recordings,
        features_of,
        prepared.inventory,
        _base(condition),
        context.threads,
    )


def train_network(_: Context, training_set: TrainingSet, number: int) -> list[Member]:
    """Empty if the corpus is easy enough for fewer members."""
    return [training.train_member(training_set, number)] if number < training_set.members else []


def join_networks(_: Context, training_set: TrainingSet, members: Sequence[list[Member]]) -> NeuralModel:
    return training.finish(training_set, [member for trained in members for member in trained])


def train_oracle(
    context: Context, condition: NetworkCondition, prepared: PreparedFold, network: NeuralModel
) -> Oracle:
    assert prepared.inventory is not None
    recordings = prepared.training_side(context.corpus())
    return training.train_oracle(
        condition, recordings, prepared.inventory, network, _base(condition), context.threads
    )


def _base(condition: NetworkCondition) -> NeuralModel | None:
    if condition.adapt_from is None:
        return None
    if (network := load_model(Path(condition.adapt_from)).network) is None:
        raise ConfigError(
            f"{condition.adapt_from}: holds HMMs, which cannot be adapted. "
            "Set adapt_from to a -best or -light model."
        )
    return network
