"""The recogniser that a grammar asks for."""

from collections.abc import Iterable

from emaflow.core.transcript import Transcript
from emaflow.hmm.model.system import Recogniser
from emaflow.hmm.model.tied import TiedHmms
from emaflow.hmm.train.bigram import bigram_recogniser
from emaflow.hmm.train.phone_loop import phone_loop
from emaflow.hmm.train.specs import Grammar
from emaflow.text.inventory import Inventory
from emaflow.text.quinphones import CENTRE


def build_recogniser(
    model: TiedHmms, inventory: Inventory, grammar: Grammar, transcripts: Iterable[Transcript]
) -> Recogniser:
    """The transcripts are the bigram's training text. A phone loop ignores them."""
    if grammar.bigram is None:
        return phone_loop(model, inventory, grammar.insertion_penalty)
    return bigram_recogniser(
        model,
        [inventory.encode(transcript)[:, CENTRE] for transcript in transcripts],
        inheritance=grammar.inheritance,
        scale=grammar.bigram_scale,
        insertion_penalty=grammar.insertion_penalty,
    )
