"""From recordings to a `NeuralModel`: `prepare`, then `train_member` for each member, then `finish`.

The recordings are cleaned and in the common space, and their transcripts are timed. NaN in a track means
that there is nothing to learn there. No result depends on `threads`.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from emaflow.alignment.robust import train_robust_aligner
from emaflow.core.arrays import Floats, Singles
from emaflow.core.conditions import NetworkCondition
from emaflow.core.errors import InputError
from emaflow.core.parallel import ordered_map
from emaflow.core.progress import progress
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.corpus.records import Recording
from emaflow.features.articulation import articulatory_features
from emaflow.neural.adaptation import check_base
from emaflow.neural.analysis import Analysis
from emaflow.neural.doubts import fit_familiar
from emaflow.neural.duration_model import duration_features, fit_duration_model
from emaflow.neural.ensemble import FRAMING, Ensemble, Inputs, Scaler
from emaflow.neural.examples import Example, packed
from emaflow.neural.fitting import Plan, fit_member, make_plan, studio_plan
from emaflow.neural.inputs import from_untimed, joined, natural_inputs
from emaflow.neural.intervals import Predict, calibrated
from emaflow.neural.model import NeuralModel, Oracle
from emaflow.neural.network import Layers
from emaflow.neural.normaliser import fit_normaliser
from emaflow.neural.oracle import STATE_FRAMING, STATES, MeasuredPhones, fit_targets
from emaflow.neural.phones import phone_inputs, phone_vectors
from emaflow.neural.schedule import ORACLE, recipe_of
from emaflow.neural.studio import fit_studio, with_studio_size
from emaflow.text.inventory import Inventory
from emaflow.text.quinphones import CENTRE

_SAMPLE_S = 900  # of the recordings, from which all but the networks learn
_ALIGNED_VERSIONS = 3

# A recording's analysis, and then those of its copies.
FeaturesOf = Callable[[Recording], Iterable[Analysis]]


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """What the members learn from.

    Attributes:
        model: Complete but for its ensemble, which has no members yet.
        inventory, transcripts: For a text model, to measure its errors with durations of its own.
    """

    plan: Plan
    model: NeuralModel
    inventory: Inventory | None = None
    transcripts: tuple[Transcript, ...] = ()

    @property
    def members(self) -> int:
        return self.plan.members


@dataclass(frozen=True, eq=False)
class Member:
    """A network and, for audio, what it became with further training on the recordings alone."""

    layers: Layers
    studio: Layers | None = None


def prepare(
    condition: NetworkCondition,
    recordings: Sequence[Recording],
    features_of: FeaturesOf,
    inventory: Inventory | None,
    base: NeuralModel | None,
    threads: int,
) -> TrainingSet:
    """The `inventory` and the transcripts may be None for audio alone. `base` is a model to start from."""
    channels = _track(recordings[0]).channels
    if base:
        check_base(condition, base, channels)
    nothing = np.zeros(0, np.float32)
    model = NeuralModel(base.channels if base else channels, Ensemble((), Scaler(nothing, nothing), nothing))
    if condition.input != "audio":
        assert inventory
        model = replace(model, phones=phone_vectors(inventory, base.phones if base else None))
    if condition.input == "text":
        assert inventory
        model, examples = _from_text(model, recordings, inventory)
    else:
        model, examples = _from_audio(model, condition, recordings, features_of, inventory, base, threads)
    effort = condition.training.network_effort
    plan = make_plan(examples, recipe_of(condition), effort, base.ensemble.members if base else ())
    if condition.input == "text":
        return TrainingSet(plan, model, inventory, tuple(map(_transcript, recordings)))
    return TrainingSet(plan, model)


def train_member(training_set: TrainingSet, number: int) -> Member:
    layers = fit_member(training_set.plan, number)
    if not training_set.model.normaliser:
        return Member(layers)
    return Member(layers, fit_member(studio_plan(training_set.plan, [layers]), number))


def finish(training_set: TrainingSet, members: Sequence[Member]) -> NeuralModel:
    plan, model, inventory = training_set.plan, training_set.model, training_set.inventory

    def untimed(predict: Predict, number: int) -> tuple[Floats, Inputs]:
        assert model.phones and model.duration_model and inventory
        duration_s = (len(plan.examples[number].positions) - 0.5) * FRAMING.frame_s
        transcript = training_set.transcripts[number]
        positions, inputs, _ = from_untimed(
            predict, model.phones, model.duration_model, inventory, transcript, duration_s
        )
        return positions, inputs

    layers = [member.layers for member in members]
    if model.duration_model:
        return replace(model, ensemble=calibrated(plan, layers, untimed))
    studio = calibrated(studio_plan(plan, layers), [member.studio for member in members if member.studio])
    ensemble = calibrated(with_studio_size(plan, layers, studio), layers)
    return replace(model, ensemble=ensemble, studio=fit_studio(studio, plan.examples))


def train_oracle(
    condition: NetworkCondition,
    recordings: Sequence[Recording],
    inventory: Inventory,
    model: NeuralModel,
    base: NeuralModel | None,
    threads: int,
) -> Oracle:
    """The networks with which a text model takes natural durations."""
    assert model.phones
    kept, measured = [], []
    for recording in recordings:
        transcript, frames = _transcript(recording), STATE_FRAMING.frames(recording.duration_s)
        if transcript.boundaries is not None and frames >= STATES * len(transcript.phones):
            positions = _positions(model, recording, frames, "lsf")
            boundaries = STATE_FRAMING.frame_boundaries(transcript.boundaries, frames)
            kept.append(recording)
            measured.append(MeasuredPhones(positions, inventory.encode(transcript)[:, CENTRE], boundaries))
    if not kept:
        raise InputError(
            "Every training recording has under 25 ms a phone. Check that the labels match the audio."
        )
    targets, durations = fit_targets(measured, inventory.pooled + 1)
    examples = []
    for each, lengths in zip(kept, durations, strict=True):
        inputs = natural_inputs(model.phones, targets, inventory, _transcript(each), lengths, _frames(each))
        examples.append(_example(model, each, [inputs]))
    start = base.oracle.ensemble.members if base and base.oracle else ()
    plan = make_plan(examples, ORACLE, condition.training.network_effort, start)
    members = ordered_map(lambda number: fit_member(plan, number), range(plan.members), threads)
    return Oracle(targets, calibrated(plan, list(members)))


def _from_text(
    model: NeuralModel, recordings: Sequence[Recording], inventory: Inventory
) -> tuple[NeuralModel, list[Example]]:
    assert model.phones
    timed = [_transcript(recording) for recording in recordings]
    features = [duration_features(model.phones, inventory, transcript) for transcript in timed]
    duration_model = fit_duration_model(features, timed, [recording.sentence for recording in recordings])
    examples = [
        _example(model, each, [phone_inputs(model.phones, inventory, _transcript(each), _frames(each))])
        for each in recordings
    ]
    return replace(model, duration_model=duration_model), examples


def _from_audio(
    model: NeuralModel,
    condition: NetworkCondition,
    recordings: Sequence[Recording],
    features_of: FeaturesOf,
    inventory: Inventory | None,
    base: NeuralModel | None,
    threads: int,
) -> tuple[NeuralModel, list[Example]]:
    """Only a sample's analyses are held at once, so that memory grows little with the corpus."""
    shuffled = [recordings[number] for number in np.random.default_rng(0).permutation(len(recordings))]
    count = np.searchsorted(np.cumsum([each.duration_s for each in shuffled]), _SAMPLE_S) + 1
    sample = {each.id: list(features_of(each)) for each in shuffled[:count]}
    normaliser = fit_normaliser(list(sample.values()), condition.encoder, base.normaliser if base else None)
    aligner = None
    if model.phones:
        aligner = train_robust_aligner(
            (_labelled(analysis, each), _transcript(each))
            for each in shuffled[:count]
            for analysis in sample[each.id][:_ALIGNED_VERSIONS]
        )

    def example(recording: Recording) -> Example:
        analyses, frames = sample.get(recording.id) or list(features_of(recording)), _frames(recording)
        versions = [packed(normaliser.inputs(analysis, frames)) for analysis in analyses]
        if aligner and model.phones and inventory:
            # Even where labels give the times, the networks learn from such times as they will be given.
            given = _transcript(recording)
            timed = aligner.timed(_labelled(analyses[0], recording), given) or given
            phones = phone_inputs(model.phones, inventory, timed, frames)
            versions = [joined(inputs, phones) for inputs in versions]
        warps = tuple(float(analysis.get("warp", np.zeros(1))[0]) for analysis in analyses)
        return replace(_example(model, recording, versions), warps=warps)

    examples = list(
        progress(ordered_map(example, recordings, threads), len(recordings), "Preparing examples")
    )
    familiar = fit_familiar([clean for clean, *_ in sample.values()], examples)
    return replace(model, normaliser=normaliser, aligner=aligner, familiar=familiar), examples


def _labelled(analysis: Analysis, recording: Recording) -> Analysis:
    """Without the audio that runs on after the EMA or the labels."""
    kept = {name: analysis[name][: _frames(recording)] for name in ("cepstra", "loud")}
    return {**analysis, **kept} if kept["loud"].any() else analysis


def _example(model: NeuralModel, recording: Recording, versions: Sequence[Inputs]) -> Example:
    return Example(
        tuple(versions), _positions(model, recording, _frames(recording), "mfcc"), recording.sentence
    )


def _positions(model: NeuralModel, recording: Recording, frames: int, feature_set: str) -> Singles:
    track = _track(recording)
    columns = [track.channels.index(channel) for channel in model.channels]
    return articulatory_features(track, frames, feature_set)[:, columns]


def _track(recording: Recording) -> Track:
    assert recording.track is not None
    return recording.track


def _transcript(recording: Recording) -> Transcript:
    assert recording.transcript is not None
    return recording.transcript


def _frames(recording: Recording) -> int:
    return FRAMING.frames(recording.duration_s)
