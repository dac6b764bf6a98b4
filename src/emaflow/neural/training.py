"""From a speaker's recordings to a `NeuralModel`."""

from collections.abc import Callable, Sequence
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
from emaflow.features.streams import EMA
from emaflow.hmm.engines.interface import Utterance
from emaflow.neural.acoustics import AcousticFeatures, analyse, fit_normaliser
from emaflow.neural.batches import Example
from emaflow.neural.duration_model import duration_features, fit_duration_model
from emaflow.neural.ensemble import FRAMING, Inputs
from emaflow.neural.fitting import Schedule, fit_ensemble
from emaflow.neural.inputs import heard_times, joined, natural_inputs, speak
from emaflow.neural.model import NeuralModel, Oracle
from emaflow.neural.oracle import STATE_FRAMING, STATES, fit_targets
from emaflow.neural.phones import phone_inputs, phone_vectors
from emaflow.text.inventory import Inventory
from emaflow.text.quinphones import CENTRE

_LISTENING = Schedule(steps=1300, members=(2, 5), held_share=1 / 14)
_READING = Schedule(steps=350, members=(2, 4), held_share=1 / 8)
_ORACLE = Schedule(steps=250, members=(1, 3), held_share=1 / 14)


def train_neural(
    condition: NetworkCondition,
    recordings: Sequence[Recording],
    inventory: Inventory | None,
    aligner: ForcedAligner | None,
    base: NeuralModel | None,
    threads: int,
) -> NeuralModel:
    """Train on cleaned recordings, whose transcripts are timed. The result does not depend on `threads`.

    Args:
        inventory, aligner: May be None, like the transcripts, if the input is audio alone.
        base: Another speaker's model to start from.
    """
    job = _Job(condition, recordings, base, threads)
    if base:
        _check_base(condition, base, job.channels)
    if condition.input == "audio":
        return _train_listener(job, None, None)
    assert inventory is not None
    return (
        _train_listener(job, inventory, aligner)
        if condition.input == "both"
        else _train_reader(job, inventory)
    )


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
        return replace(usual, effort=self.condition.training.network_effort, threads=self.threads)

    def positions(self, recording: Recording, frames: int, feature_set: str) -> Singles:
        track = _track(recording)
        columns = [track.channels.index(channel) for channel in self.channels]
        return articulatory_features(track, frames, feature_set)[:, columns]

    def example(self, recording: Recording, inputs: Inputs) -> Example:
        return Example(inputs, self.positions(recording, len(inputs.frames), "mfcc"), recording.sentence)


def _train_listener(job: _Job, inventory: Inventory | None, aligner: ForcedAligner | None) -> NeuralModel:
    base, encoder = job.base, job.condition.encoder
    vectors = phone_vectors(inventory, base.phones if base else None) if inventory else None

    def listen(recording: Recording) -> tuple[AcousticFeatures, Inputs | None]:
        samples = recording.samples()
        if not (vectors and inventory and aligner):
            return analyse(samples, encoder), None
        # Even where labels give the times, the networks learn from such times as they will be given.
        labelled = samples[: round(recording.duration_s * RATE_HZ)]
        timed = heard_times(aligner, _transcript(recording), labelled) or _transcript(recording)
        return analyse(samples, encoder), phone_inputs(vectors, inventory, timed, _frames(recording))

    heard = list(ordered_map(listen, job.recordings, job.threads))
    normaliser = fit_normaliser([sound for sound, _ in heard], encoder, base.normaliser if base else None)
    examples = []
    for recording, (sound, phones) in zip(job.recordings, heard, strict=True):
        inputs = normaliser.inputs(sound, _frames(recording))
        examples.append(job.example(recording, joined(inputs, phones) if phones else inputs))
    ensemble = fit_ensemble(examples, job.budget(_LISTENING), base.ensemble if base else None)
    return NeuralModel(job.channels, ensemble, normaliser, vectors)


def _train_reader(job: _Job, inventory: Inventory) -> NeuralModel:
    base, recordings = job.base, job.recordings
    vectors = phone_vectors(inventory, base.phones if base else None)
    timed = [_transcript(recording) for recording in recordings]
    features = [duration_features(vectors, inventory, transcript) for transcript in timed]
    duration_model = fit_duration_model(features, timed, [recording.sentence for recording in recordings])
    examples = [
        job.example(recording, phone_inputs(vectors, inventory, transcript, _frames(recording)))
        for recording, transcript in zip(recordings, timed, strict=True)
    ]

    def rehearse(predict: Callable[[Inputs], Floats], number: int) -> tuple[Floats, Bools]:
        duration_s = recordings[number].duration_s
        positions, inputs, _ = speak(predict, vectors, duration_model, inventory, timed[number], duration_s)
        return positions, inputs.speech

    ensemble = fit_ensemble(examples, job.budget(_READING), base.ensemble if base else None, rehearse)
    return NeuralModel(
        job.channels, ensemble, None, vectors, duration_model, _train_oracle(job, inventory, vectors)
    )


def _train_oracle(job: _Job, inventory: Inventory, vectors: dict[str, Singles]) -> Oracle:
    recordings, utterances = [], []
    for recording in job.recordings:
        transcript, frames = _transcript(recording), STATE_FRAMING.frames(recording.duration_s)
        if transcript.boundaries is not None and frames >= STATES * len(transcript.phones):
            statics, units = (
                {EMA: job.positions(recording, frames, "lsf")},
                inventory.encode(transcript)[:, CENTRE],
            )
            boundaries = STATE_FRAMING.frame_boundaries(transcript.boundaries, frames)
            recordings.append(recording)
            utterances.append(Utterance(recording.id, statics, units, boundaries))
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
    base = job.base.oracle.ensemble if job.base and job.base.oracle else None
    return Oracle(targets, fit_ensemble(examples, job.budget(_ORACLE), base))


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
        f"Condition {condition.name} cannot start from {condition.adapt_from}: {fault}. "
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
