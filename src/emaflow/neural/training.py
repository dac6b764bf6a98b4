"""From a speaker's recordings to a `NeuralModel`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from emaflow.alignment.aligner import ForcedAligner
from emaflow.core.arrays import Bools, Floats, Singles
from emaflow.core.conditions import NetworkCondition
from emaflow.core.errors import ConfigError, InputError
from emaflow.core.parallel import ordered_map
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.corpus.records import Recording
from emaflow.features.articulation import articulatory_features
from emaflow.features.level import RATE_HZ
from emaflow.neural.analysis import Analysis, analyse, augmented
from emaflow.neural.batches import Example
from emaflow.neural.duration_model import PhoneDurationModel, duration_features, fit_duration_model
from emaflow.neural.ensemble import FRAMING, Inputs
from emaflow.neural.fitting import Plan, Schedule, calibrated, fit_member, make_plan
from emaflow.neural.inputs import heard_times, joined, natural_inputs, speak
from emaflow.neural.model import NeuralModel, Oracle
from emaflow.neural.network import Layers
from emaflow.neural.normaliser import AcousticFeatures, AcousticNormaliser, fit_normaliser
from emaflow.neural.oracle import STATE_FRAMING, STATES, MeasuredPhones, fit_targets
from emaflow.neural.phones import phone_inputs, phone_vectors
from emaflow.text.inventory import Inventory
from emaflow.text.quinphones import CENTRE

_LISTENING = Schedule(steps=1300, members=(2, 4), held_share=1 / 14)
_READING = Schedule(steps=350, members=(2, 4), held_share=1 / 8)
_ORACLE = Schedule(steps=250, members=(1, 3), held_share=1 / 14)


FeaturesOf = Callable[[Recording], Iterable[Analysis]]


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """What the members learn from, and the parts of the model that are ready before them."""

    plan: Plan
    channels: tuple[str, ...]
    normaliser: AcousticNormaliser | None = None
    phones: dict[str, Singles] | None = None
    duration_model: PhoneDurationModel | None = None
    inventory: Inventory | None = None
    transcripts: tuple[Transcript, ...] = ()

    @property
    def members(self) -> int:
        return self.plan.members


@dataclass(frozen=True, eq=False)
class Member:
    layers: Layers


def prepare(
    condition: NetworkCondition,
    recordings: Sequence[Recording],
    features_of: FeaturesOf,
    inventory: Inventory | None,
    aligner: ForcedAligner | None,
    base: NeuralModel | None,
    threads: int,
) -> TrainingSet:
    job = _Job(condition, recordings, base, threads)
    if base:
        _check_base(condition, base, job.channels)
    if condition.input == "audio":
        return _train_listener(job, features_of, None, None)
    assert inventory is not None
    if condition.input == "both":
        return _train_listener(job, features_of, inventory, aligner)
    return _train_reader(job, inventory)


def train_member(training_set: TrainingSet, number: int) -> Member:
    return Member(fit_member(training_set.plan, number))


def finish(training_set: TrainingSet, members: Sequence[Member]) -> NeuralModel:
    s = training_set

    def rehearse(predict: Callable[[Inputs], Floats], number: int) -> tuple[Floats, Bools]:
        assert s.phones and s.duration_model and s.inventory
        duration_s = (len(s.plan.examples[number].positions) - 1) * FRAMING.frame_s
        positions, inputs, _ = speak(
            predict, s.phones, s.duration_model, s.inventory, s.transcripts[number], duration_s
        )
        return positions, inputs.speech

    ensemble = calibrated(s.plan, [each.layers for each in members], rehearse if s.duration_model else None)
    return NeuralModel(s.channels, ensemble, s.normaliser, s.phones, s.duration_model)


def train_neural(
    condition: NetworkCondition,
    recordings: Sequence[Recording],
    inventory: Inventory | None,
    aligner: ForcedAligner | None,
    base: NeuralModel | None,
    threads: int,
) -> NeuralModel:
    def features_of(recording: Recording) -> list[Analysis]:
        samples = recording.samples()
        return [analyse(samples, condition.encoder), *augmented(samples, condition.encoder)]

    prepared = prepare(condition, recordings, features_of, inventory, aligner, base, threads)
    members = ordered_map(lambda number: train_member(prepared, number), range(prepared.members), threads)
    model = finish(prepared, list(members))
    if condition.input != "text" or inventory is None:
        return model
    return replace(model, oracle=train_oracle(condition, recordings, inventory, model, base, threads))


@dataclass(frozen=True, eq=False)
class _Job:
    condition: NetworkCondition
    recordings: Sequence[Recording]
    base: NeuralModel | None
    threads: int

    @property
    def channels(self) -> tuple[str, ...]:
        """In the order that the base model's networks give them."""
        own = _track(self.recordings[0]).channels
        return self.base.channels if self.base and set(self.base.channels) == set(own) else own

    def budget(self, usual: Schedule) -> Schedule:
        return replace(usual, effort=self.condition.training.network_effort)

    def positions(self, recording: Recording, frames: int, feature_set: str) -> Singles:
        track = _track(recording)
        columns = [track.channels.index(channel) for channel in self.channels]
        return articulatory_features(track, frames, feature_set)[:, columns]

    def example(self, recording: Recording, inputs: Inputs) -> Example:
        return Example(inputs, self.positions(recording, len(inputs.frames), "mfcc"), recording.sentence)


def _train_listener(
    job: _Job, features_of: FeaturesOf, inventory: Inventory | None, aligner: ForcedAligner | None
) -> TrainingSet:
    base, encoder = job.base, job.condition.encoder
    vectors = phone_vectors(inventory, base.phones if base else None) if inventory else None

    def listen(recording: Recording) -> tuple[AcousticFeatures, Inputs | None]:
        sound = AcousticFeatures(**next(iter(features_of(recording))))
        if not (vectors and inventory and aligner):
            return sound, None
        # Even where labels give the times, the networks learn from such times as they will be given.
        labelled = recording.samples()[: round(recording.duration_s * RATE_HZ)]
        timed = heard_times(aligner, _transcript(recording), labelled) or _transcript(recording)
        return sound, phone_inputs(vectors, inventory, timed, _frames(recording))

    heard = list(ordered_map(listen, job.recordings, job.threads))
    normaliser = fit_normaliser([sound for sound, _ in heard], encoder, base.normaliser if base else None)
    examples = []
    for recording, (sound, phones) in zip(job.recordings, heard, strict=True):
        inputs = normaliser.inputs(sound, _frames(recording))
        examples.append(job.example(recording, joined(inputs, phones) if phones else inputs))
    plan = make_plan(examples, job.budget(_LISTENING), base.ensemble if base else None)
    return TrainingSet(plan, job.channels, normaliser, vectors)


def _train_reader(job: _Job, inventory: Inventory) -> TrainingSet:
    base, recordings = job.base, job.recordings
    vectors = phone_vectors(inventory, base.phones if base else None)
    timed = [_transcript(recording) for recording in recordings]
    features = [duration_features(vectors, inventory, transcript) for transcript in timed]
    duration_model = fit_duration_model(features, timed, [recording.sentence for recording in recordings])
    examples = [
        job.example(recording, phone_inputs(vectors, inventory, transcript, _frames(recording)))
        for recording, transcript in zip(recordings, timed, strict=True)
    ]

    plan = make_plan(examples, job.budget(_READING), base.ensemble if base else None)
    return TrainingSet(plan, job.channels, None, vectors, duration_model, inventory, tuple(timed))


def train_oracle(
    condition: NetworkCondition,
    recordings: Sequence[Recording],
    inventory: Inventory,
    model: NeuralModel,
    base: NeuralModel | None,
    threads: int,
) -> Oracle:
    job, vectors = _Job(condition, recordings, base, threads), model.phones
    assert vectors
    recordings, utterances = [], []
    for recording in job.recordings:
        transcript, frames = _transcript(recording), STATE_FRAMING.frames(recording.duration_s)
        if transcript.boundaries is not None and frames >= STATES * len(transcript.phones):
            boundaries = STATE_FRAMING.frame_boundaries(transcript.boundaries, frames)
            recordings.append(recording)
            utterances.append(
                MeasuredPhones(
                    job.positions(recording, frames, "lsf"),
                    inventory.encode(transcript)[:, CENTRE],
                    boundaries,
                )
            )
    if not utterances:
        raise InputError(
            "Every training recording has under 25 ms a phone. Check that the labels match the audio."
        )
    targets, durations = fit_targets(utterances, inventory.pooled + 1)
    examples = [
        job.example(
            each, natural_inputs(vectors, targets, inventory, _transcript(each), lengths, _frames(each))
        )
        for each, lengths in zip(recordings, durations, strict=True)
    ]
    plan = make_plan(examples, job.budget(_ORACLE), base.oracle.ensemble if base and base.oracle else None)
    members = ordered_map(lambda number: fit_member(plan, number), range(plan.members), threads)
    return Oracle(targets, calibrated(plan, list(members)))


def _check_base(condition: NetworkCondition, base: NeuralModel, channels: tuple[str, ...]) -> None:
    base_input = "text" if not base.normaliser else "both" if base.phones else "audio"
    encoder = base.normaliser.encoder if base.normaliser else None
    if base_input != condition.input:
        fault = f"its input is {base_input}, not {condition.input}"
    elif base.channels != channels:
        fault = f"its channels are {', '.join(base.channels)}, and the corpus has {', '.join(channels)}"
    elif encoder != condition.encoder:
        fault = f"its encoder is {encoder}" if encoder else "it was trained without an encoder"
    else:
        return
    raise ConfigError(
        f"Training cannot start from {condition.adapt_from}: {fault}. "
        "Set adapt_from to a model with the same input, channels and encoder."
    )


def _track(recording: Recording) -> Track:
    assert recording.track is not None
    return recording.track


def _transcript(recording: Recording) -> Transcript:
    assert recording.transcript is not None
    return recording.transcript


def _frames(recording: Recording) -> int:
    return FRAMING.frames(recording.duration_s)
