"""The corpus, its sensors, the split and the conditions in words."""

from collections.abc import Iterator, Mapping, Sequence

from emaflow.core.channels import Channel, sensors_of
from emaflow.core.conditions import Condition, HmmCondition, NetworkCondition, Split
from emaflow.corpus.records import Corpus
from emaflow.evaluate.records import Scores
from emaflow.features.measures import SPEED, TRACT_VARIABLES

INPUT_NAMES = {"text": "text", "audio": "audio", "both": "text and audio", "unknown": "an unknown input"}
AXES = {"x": "front–back", "y": "up–down", SPEED: SPEED}
NETWORKS = {
    "text": "predict how long each phone lasts, and then the movement",
    "audio": "predict the movement straight from the sound",
    "both": "predict from the sound and from the phones, once those are aligned with it",
}
CONTEXTS = {
    "mono": "each phone alike in every context",
    "no-ctx": "each phone alike in every context",
    "quin": "each phone in the context of two phones on either side",
    "full": "each phone in its full linguistic context",
    "l-ctx": "each phone by the class of the one before",
    "ctx-r": "each phone by the class of the one after",
    "l-ctx-r": "each phone by the classes of both neighbours",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def describe_corpus(corpus: Corpus) -> str:
    recordings = corpus.recordings.values()
    files = len({recording.file_id for recording in recordings})
    speakers = len({recording.speaker for recording in recordings})
    placements = len({recording.placement for recording in recordings})
    minutes = sum(recording.duration_s for recording in recordings) / 60
    return "".join(
        [
            counted(files, f"{'simulated ' * corpus.simulated}recording"),
            f" ({minutes:.1f} minutes) of {counted(speakers, 'speaker')}",
            f" in {placements} sessions" * (placements > speakers),
            f", with {counted(len(sensors_of(corpus.channels)), 'sensor')}.",
            f" They were cut into {len(recordings):,} utterances." * (len(recordings) > files),
        ]
    )


def describe_channel(name: str, places: Mapping[str, str]) -> str:
    """Such as "tongue tip, up–down", given where the recognised sensors are."""
    channel = Channel.named(name)
    return TRACT_VARIABLES.get(name) or ", ".join(
        filter(None, [places.get(channel.sensor), AXES.get(channel.axis)])
    )


def describe_split(scores: Scores, corpus: Corpus) -> str:
    split, trained = scores.condition.split, counted(round(scores.model.training_utterances), "utterance")
    if split.kind == "none":
        return f"Trained on {trained}, with none held out for a test."
    sentences = counted(len(set(scores.sentences)), "sentence")
    tested = f"{counted(len(scores.utterances), 'utterance')} ({sentences})"
    if split.kind == "closed":
        return f"Trained on {trained}, and tested on the same ones."
    if split.kind == "kfold":
        how = f"{split.folds}-fold cross-validation: each of {tested} is tested once"
    elif split.kind == "leave-one-out":
        how = f"Each {split.by} is held out in turn: {len(scores.folds)} folds test {tested} in all"
    else:
        is_listed = split.kind == "list" and corpus.listed_test is not None
        source = "from the corpus's test list" if is_listed else f"drawn at random (seed {split.seed})"
        how = f"Tested on {tested} {source}"
    if scores.condition.method == "external":
        return f"{how}."
    return f"{how}, after training on {'about ' * (len(scores.folds) > 1)}{trained}. {_sentences(split)}"


def _sentences(split: Split) -> str:
    if split.sentences == "shared":
        return "Other recordings of the test sentences may be among those."
    return "Repetitions of a test sentence are kept out of training."


def describe_condition(condition: Condition) -> str:
    if condition.method == "external":
        return "Another tool's predictions, read from files. What it was trained on is not known here."
    return " ".join(_network(condition) if condition.method == "network" else _hmm(condition))


def _network(condition: NetworkCondition) -> Iterator[str]:
    yield f"Neural networks that {NETWORKS[condition.input]}."
    if condition.encoder:
        name = condition.encoder.rstrip("/").rpartition("/")[2]
        yield f"They hear the audio through {name}, a model pretrained on much other speech."
    if condition.adapt_from:
        yield "Training starts from an earlier model."
    if condition.is_oracle:
        yield "Durations are taken from the measured EMA."


def _hmm(condition: HmmCondition) -> Iterator[str]:
    paper = "Ling et al." if condition.features == "lsf" else "Ben Youssef et al."
    yield f"Hidden Markov models after {paper}: {CONTEXTS[condition.context]}."
    options = {
        "Sound and movement share their decision trees.": condition.clustering == "shared",
        "Sound depends on movement by one linear map.": condition.dependency == "global",
        "Sound depends on movement by a linear map for each class of states.": condition.dependency
        == "regression",
        f"Phones are recognised by {condition.recogniser} models.": condition.recogniser
        in ("monophone", "triphone"),
        "Phones are recognised with a bigram.": condition.recogniser == "bigram",
        "Contexts that training lacked cannot be recognised.": not condition.inheritance,
        "Durations are taken from the measured EMA.": condition.durations == "natural",
        "Phones and their times are taken from the labels.": condition.durations == "labels",
        "States keep their recognised durations.": condition.durations == "aligned"
        and condition.features == "mfcc",
        f"{condition.rounds} rounds of generation.": condition.rounds not in (1, HmmCondition.rounds),
    }
    yield from (words for words, applies in options.items() if applies)
