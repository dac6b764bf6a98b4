"""Building a recogniser and decoding a fold's test side, once for all the conditions that use it."""

from pathlib import Path

from emaflow.core import store
from emaflow.core.query import Query
from emaflow.hmm.engines.interface import Engine
from emaflow.hmm.generate.first_pass import recognise
from emaflow.hmm.model.system import Recogniser
from emaflow.hmm.model.tied import Trained
from emaflow.hmm.train.bigram import bigram_recogniser
from emaflow.hmm.train.phone_loop import phone_loop
from emaflow.hmm.train.specs import Grammar
from emaflow.jobs.inputs import FoldFiles, read_features
from emaflow.text.quinphones import CENTRE


def build_recogniser(files: FoldFiles, hmms: str, output: str, grammar: Grammar) -> None:
    model, prepared = store.load(Path(hmms), Trained).model, files.prepared
    inventory = prepared.inventory
    assert inventory is not None
    if grammar.bigram is None:
        recogniser = phone_loop(model, inventory, grammar.insertion_penalty)
    else:
        transcripts = prepared.reference | prepared.timed if grammar.bigram == "corpus" else prepared.timed
        sentences = [inventory.encode(transcript)[:, CENTRE] for transcript in transcripts.values()]
        recogniser = bigram_recogniser(
            model,
            sentences,
            inheritance=grammar.inheritance,
            scale=grammar.bigram_scale,
            insertion_penalty=grammar.insertion_penalty,
        )
    store.save(Path(output), recogniser)


def recognise_shard(
    files: FoldFiles, recogniser: str, output: str, beam: float, shard: int, shards: int, engine: Engine
) -> None:
    names = files.prepared.fold.test[shard::shards]
    acoustics = read_features(files.feature_paths, set(names))
    queries = [Query(acoustics=acoustics[name]) for name in names]
    heard = recognise(store.load(Path(recogniser), Recogniser), engine, queries, beam)
    store.save(Path(output), dict(zip(names, heard, strict=True)))
