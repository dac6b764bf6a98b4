"""HMMs together with the rule that ties contexts to their parameters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Ints
from emaflow.core.transcript import ABSENT
from emaflow.hmm.model.allophones import Allophones
from emaflow.hmm.model.forest import Forest
from emaflow.hmm.model.hmms import Hmms, Units
from emaflow.text.quinphones import CENTRE, LEFT, QUINPHONE, RIGHT


def visible_fields(context: str, width: int) -> list[int]:
    """The columns of a context that a model of the given kind can tell apart."""
    fields = {"tri": [LEFT, CENTRE, RIGHT], "quin": range(len(QUINPHONE)), "full": range(width)}
    return list(fields.get(context, [CENTRE]))


def masked(contexts: Ints, context: str) -> Ints:
    fields = visible_fields(context, contexts.shape[1])
    result = np.full((len(contexts), max(*fields, len(QUINPHONE) - 1) + 1), ABSENT)
    result[:, fields] = contexts[:, fields]
    return result


def distinct(sequences: Sequence[Ints]) -> tuple[Ints, list[Ints]]:
    """The distinct rows of some matrices, and each matrix as numbers of those rows."""
    rows = np.vstack(sequences)
    # Sorting each row as one string of bytes is several times faster than sorting by column.
    packed = np.ascontiguousarray(rows, ">i4").view(f"V{4 * rows.shape[1]}").ravel()
    _, first, numbers = np.unique(packed, return_index=True, return_inverse=True)
    return rows[first], np.split(numbers, np.cumsum([len(sequence) for sequence in sequences[:-1]]))


@dataclass(frozen=True, eq=False)
class TiedHmms:
    """Monophones, tree-clustered phones in context (with `forest`), or allophones (with `allophones`).

    Without a forest, model m has the Gaussians `m * states + state` and the transitions `m`. With one,
    transitions go by the centre phone. The phone after the last seen one is the pooled speech model,
    whose Gaussians follow a forest's leaves.
    """

    hmms: Hmms
    context: str = "mono"
    forest: Forest | None = None
    allophones: Allophones | None = None

    def keys(self, contexts: Ints) -> Ints:
        """What this model makes of one utterance's contexts, a row per phone."""
        if self.allophones:
            return self.allophones.of_phones(contexts[:, CENTRE])
        return masked(contexts, self.context)

    def units(self, keys: Ints) -> Units:
        state = np.arange(self.hmms.states)
        models = self.allophones.model[tuple(keys.T)] if self.allophones else keys[:, CENTRE]
        if self.forest is None:
            return Units(dict.fromkeys(self.hmms.gaussians, models[:, None] * len(state) + state), models)
        leaves = {name: self.forest.leaves(name, keys) for name in self.hmms.gaussians}
        for name, gaussians in self.hmms.gaussians.items():
            leaves[name][models == len(self.hmms.stay) - 1] = len(gaussians.mean) - len(state) + state
        return Units(leaves, models)

    def bind(self, contexts: Sequence[Ints]) -> tuple[Units, list[Ints]]:
        """The units of some utterances, and each utterance as a sequence of them."""
        if not contexts:
            none = np.zeros((0, self.hmms.states), np.int64)
            return Units(dict.fromkeys(self.hmms.gaussians, none), none[:, 0]), []
        keys, sequences = distinct([self.keys(utterance) for utterance in contexts])
        return self.units(keys), sequences

    def leaf_counts(self) -> dict[str, int]:
        """Gaussians per stream, the pooled speech model apart."""
        return {name: len(pool.mean) - self.hmms.states for name, pool in self.hmms.gaussians.items()}


@dataclass(frozen=True, eq=False)
class TrainedStage:
    """The HMMs after a stage of training, and the ids of the utterances without a path in its last pass."""

    model: TiedHmms
    unaligned: tuple[str, ...] = ()
