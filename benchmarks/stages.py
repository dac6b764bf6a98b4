"""Each operation of the engine interface, on the same input for both engines.

HTS is charged for its binaries alone, and not for the Python that writes and reads their files.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.measure import Row, call
from benchmarks.runs import DEMO_BEAM
from benchmarks.sampled_corpus import PAPER_TEST, PAPER_TRAIN
from benchmarks.synthetic import CHANNELS, generate
from emaflow.config.conditions import named_condition
from emaflow.config.documents import complete
from emaflow.features.streams import FEATURE_SETS
from emaflow.hmm.engines.choice import make_engine
from emaflow.hmm.engines.interface import Engine
from emaflow.hmm.model.tied import TiedHmms
from emaflow.hmm.train import recipe
from emaflow.hmm.train.clustering import grow, tree_statistics
from emaflow.hmm.train.data import TrainingData, TrainingUtterance
from emaflow.hmm.train.phone_loop import phone_loop
from emaflow.hmm.train.specs import first_pass_spec, main_spec
from emaflow.text.inventory import build_inventory

DECODED = 5  # utterances; HVite needs many seconds for each
FRAMING = FEATURE_SETS["lsf"]


def compare(hts_bin: Path | None, scale: float) -> Iterator[Row]:
    builtin = make_engine("builtin")
    for _, work in _operations(0.02, builtin):  # compiles the kernels
        work(builtin)
    for name, work in _operations(scale, builtin):
        _, own_s, _ = call(lambda: work(builtin))  # noqa: B023
        row: Row = {"work": name, "builtin_cpu_s": own_s}
        if hts_bin:
            _, _, binaries_s = call(lambda: work(make_engine("hts", hts_bin, DEMO_BEAM)))  # noqa: B023
            row |= {"hts_cpu_s": binaries_s, "times_faster": binaries_s / own_s}
        yield row


def _operations(scale: float, builtin: Engine) -> Iterator[tuple[str, Callable[[Engine], object]]]:
    data, test = _sample(round(PAPER_TRAIN * scale), min(DECODED, round(PAPER_TEST * scale)))
    condition = named_condition("audio-quin", complete({}))
    quin = main_spec(condition)
    start = recipe.start(quin.parent, None, data, builtin)
    units, sequences = start.bind(data.contexts)
    utterances = data.spoken_as(sequences)
    passes = quin.parent.initial_passes
    yield "initialise", lambda engine: engine.initialise(start.hmms, units, utterances, passes)
    yield "re-estimate monophones", lambda engine: engine.accumulate(start.hmms, units, utterances)

    mono = recipe.train(quin.parent, None, data, builtin).model
    middle_states = tree_statistics(mono, data, builtin, "quin", shared=False)[
        data.states // 2 :: data.states
    ]
    yield "cluster", lambda engine: [grow(statistics, engine, quin.trees) for statistics in middle_states]

    tied = recipe.train(quin, mono, data, builtin).model
    contexts, sequences = tied.bind(data.contexts)
    in_context = data.spoken_as(sequences)
    yield "re-estimate quinphones", lambda engine: engine.accumulate(tied.hmms, contexts, in_context)
    yield "align", lambda engine: engine.align(tied.hmms, contexts, in_context)

    acoustic = TiedHmms(mono.hmms.only("lsf", "f0"))
    triphones = recipe.train(first_pass_spec(condition, "full"), acoustic, data, builtin).model
    loop = phone_loop(triphones, data.inventory, condition.insertion_penalty)
    yield "decode", lambda engine: engine.decode(loop.hmms, loop.units, loop.network, test, condition.beam)


def _sample(train: int, test: int) -> tuple[TrainingData, list]:
    spoken = list(generate(train + test))
    inventory = build_inventory([utterance.transcript for utterance in spoken[:train]], {})
    examples = [
        TrainingUtterance(
            utterance.id,
            utterance.statics,
            inventory.encode(utterance.transcript),
            FRAMING.frame_boundaries(utterance.transcript.boundaries, len(utterance.statics["ema"])),
        )
        for utterance in spoken[:train]
    ]
    streams = (*FRAMING.acoustic, FRAMING.articulatory(len(CHANNELS)))
    return TrainingData(streams, FRAMING.states, inventory, {}, examples), [u.statics for u in spoken[train:]]
