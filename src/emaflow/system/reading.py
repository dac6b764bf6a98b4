"""From a request to a query: its files are read as the model's corpus was."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

import numpy as np

from emaflow.alignment.agreement import judge
from emaflow.alignment.aligner import AlignerInput
from emaflow.alignment.transcripts import with_times
from emaflow.core.arrays import Floats
from emaflow.core.errors import InputError
from emaflow.core.query import Query
from emaflow.core.transcript import ABSENT, Transcript
from emaflow.corpus.reading import ReadSettings, read_labels, speech_channel
from emaflow.features.extract import acoustic_features
from emaflow.features.speech import why_not_speech
from emaflow.features.streams import FEATURE_SETS
from emaflow.formats.audio import ARRAY, SPEECH_RATE_HZ, Audio, missing_bandwidth, read_audio
from emaflow.formats.reading import RESTORE, FileError
from emaflow.neural.prediction import acoustics_of
from emaflow.system.model import Model
from emaflow.system.request import LONGEST_S, File, Request
from emaflow.text.contexts import LINGUISTIC_FIELDS
from emaflow.text.inventory import POOLED, require_known
from emaflow.text.labels import LabelTimesError, WordsError, unaligned_speech

MOST_PHONES = 12_000


@dataclass
class Remarks:
    """What the user should be told about one prediction.

    Attributes:
        warnings: Why it may be wrong.
        notes: What was chosen or guessed on the way.
    """

    force: bool = False
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def refuse(self, cause: str, remedy: str) -> None:
        """Stop, unless the user insists."""
        if not self.force:
            raise InputError(f"{cause}. {remedy}, or add --force (force=True) to predict all the same.")
        self.warnings.append(f"{cause}.")


def read_query(model: Model, request: Request, remarks: Remarks, threads: int) -> Query:
    query = replace(_read_files(model, request, remarks), threads=threads)
    if query.transcript:
        _check_phones(model, query.transcript, query.duration_s, remarks)
    if (samples := query.samples) is None:
        return query
    if model.network:
        query = replace(query, acoustics=acoustics_of(model.network, samples, threads))
    else:
        query = replace(query, acoustics=acoustic_features(samples, model.features))
    if query.transcript:
        recording = Path(request.audio) if isinstance(request.audio, str | PathLike) else ARRAY
        _check_agreement(model, query, recording, remarks)
    return query


def _read_files(model: Model, request: Request, remarks: Remarks) -> Query:
    settings = replace(model.reading, audio_channel=request.channel or model.reading.audio_channel)
    query, audio = Query(duration_s=request.duration, rate=request.rate or 1.0), None
    if request.audio is not None:
        audio = _read_audio(request.audio)
        channel = speech_channel(audio, settings)
        settings, samples = replace(settings, audio_channel=channel), _speech(model, audio, channel, remarks)
        query = Query(samples, duration_s=len(samples) / SPEECH_RATE_HZ)
    if request.labels is not None:
        return _with_labels(model, request, query, settings, audio, remarks)
    return query if request.text is None else _with_text(model, request.text, query, remarks)


def _read_audio(source: object) -> Audio:
    if isinstance(source, str | PathLike):
        audio = read_audio(Path(source))
    elif isinstance(source, tuple | list) and len(source) == 2:
        audio = Audio.from_array(*source)
    else:
        raise FileError(ARRAY, "is neither a file nor samples with their rate", "Give (samples, rate_hz).")
    if audio.duration_s > LONGEST_S:
        cause = f"lasts {audio.duration_s:.0f} s; the limit is {LONGEST_S:g} s"
        raise FileError(audio.path, cause, "Cut it into shorter recordings.")
    return audio


def _speech(model: Model, audio: Audio, channel: int, remarks: Remarks) -> Floats:
    if audio.channel_count > 1:
        remarks.notes.append(f"The audio has {audio.channel_count} channels: using channel {channel}.")
    samples = audio.speech(channel)
    if not np.ptp(samples):
        raise FileError(audio.path, "is silent", "Check the recording, and its channel.")
    if cause := why_not_speech(samples):
        if audio.channel_count > 1:
            remarks.refuse(f"{audio.path}: channel {channel} {cause}", "Choose another with --channel")
        else:
            remarks.refuse(f"{audio.path}: {cause}", "Check that it is the right recording")
    if audio.damage:
        remarks.warnings.append(f"{audio.path}: {audio.damage}. {RESTORE}")
    # Networks have trained on narrow bands too since format 2, which is when models got a provenance.
    if audio.rate_hz < SPEECH_RATE_HZ and (model.hmms or model.provenance is None):
        remarks.warnings.append(f"{audio.path}: {missing_bandwidth(audio)}. Expect larger errors.")
    return samples


def _with_text(model: Model, text: str, query: Query, remarks: Remarks) -> Query:
    sentence = model.front_end.read(text, force=remarks.force)
    for word, phones in sentence.guessed.items():
        remarks.notes.append(f"{word!r} is not in the lexicon; guessed: {' '.join(phones)}")
    transcript = sentence.transcript()
    assert model.inventory is not None and model.aligner is not None
    require_known(model.inventory, transcript, model.front_end)
    if query.samples is not None:
        mfcc = acoustic_features(query.samples, "mfcc")["mfcc"]
        example = AlignerInput(mfcc, transcript, sentence.pause_slots)
        transcript = with_times(model.aligner, example, sentence) or transcript
    return replace(query, transcript=transcript.untimed())


def _with_labels(
    model: Model,
    request: Request,
    query: Query,
    settings: ReadSettings,
    audio: Audio | None,
    remarks: Remarks,
) -> Query:
    assert request.labels is not None
    source = _label_source(request.labels)
    name = source if isinstance(source, Path) else "The list of labels"
    keeps_times = model.condition.durations == "labels" and request.rate is None
    try:
        transcript = _read_labels(source, settings, audio, query.duration_s)
    except WordsError as words:
        return _with_text(model, words.text, query, remarks)
    except LabelTimesError as error:
        remarks.warnings.append(f"{name}: {error.cause}. Its times are not used.")
        transcript = _read_labels(source, replace(settings, label_times=False), audio, query.duration_s)
    if cause := unaligned_speech(transcript):
        remarks.warnings.append(f"{name}: {cause}.")
    if transcript.linguistic is None and model.hmms:
        if model.hmms.model.context == "full":
            raise InputError(
                f"{name}: holds plain phones, but {model.condition.name} needs linguistic contexts. "
                f"Give text or full-context labels, or use a model of {model.condition.input}-quin."
            )
        # The first pass may ask about linguistic contexts, even where the model itself does not.
        unknown = np.full((len(transcript.phones), len(LINGUISTIC_FIELDS)), ABSENT)
        transcript = replace(transcript, linguistic=unknown)
    if transcript.boundaries is not None and query.duration_s is None and request.rate is None:
        query = replace(query, duration_s=float(transcript.boundaries[-1]))
        if transcript.boundaries[-1] > LONGEST_S:
            cause = f"ends at {query.duration_s:.0f} s; the limit is {LONGEST_S:g} s"
            raise InputError(f"{name}: {cause}. Split it, or give a duration.")
    return replace(query, transcript=transcript if keeps_times else transcript.untimed())


def _label_source(labels: File | Sequence[str]) -> Path | list[str]:
    if isinstance(labels, str | PathLike):
        return Path(labels)
    with suppress(TypeError):
        if (phones := list(labels)) and all(isinstance(phone, str) for phone in phones):
            return phones
    raise InputError("The labels are neither a file nor a list of phones, such as ['sil', 'a', 'sil'].")


def _read_labels(
    source: Path | list[str], settings: ReadSettings, audio: Audio | None, duration_s: float | None
) -> Transcript:
    """A new TextGrid need not name its tier as the corpus's did, if its phones are plain to find."""
    try:
        return read_labels(source, settings, audio, duration_s)
    except FileError as error:
        if "corpus.tier" not in error.remedy:
            raise
        if settings.tier is not None:
            return _read_labels(source, replace(settings, tier=None), audio, duration_s)
        raise FileError(error.path, error.cause, "Give it one tier of phones, named 'phones'.") from error


def _check_phones(model: Model, transcript: Transcript, duration_s: float | None, remarks: Remarks) -> None:
    count = len(transcript.phones)
    if count > MOST_PHONES:
        raise InputError(f"There are {count:,} phones; the limit is {MOST_PHONES:,}. Split the utterance.")
    feature_set = FEATURE_SETS[model.features]
    least_s = count * feature_set.states * feature_set.frame_s
    if duration_s is not None and duration_s < least_s:
        raise InputError(
            f"{count} phones need at least {least_s:.2f} s, but have {duration_s:.2f} s. "
            "Check the duration, and that the text belongs to the recording."
        )
    assert model.inventory is not None
    stand_ins = model.inventory.substitutes(transcript.phones)
    unknown = [phone for phone in transcript.phones if stand_ins.get(phone) == POOLED]
    if 2 * len(unknown) > transcript.is_speech.sum():
        remarks.refuse(
            f"The model knows few of these phones: not {' '.join(list(dict.fromkeys(unknown))[:10])}",
            f"Use its own symbols ({' '.join(model.inventory.phones)})",
        )
    for phone, stand_in in stand_ins.items():
        remarks.notes.append(f"The phone {phone!r} never occurred in training; using {stand_in}.")


def _check_agreement(model: Model, query: Query, recording: Path, remarks: Remarks) -> None:
    assert query.samples is not None and query.transcript and model.aligner
    if robust := model.network and model.network.aligner:
        verdict = judge(robust.aligner, robust.example(query.acoustics, query.transcript))
    else:
        mfcc = acoustic_features(query.samples, "mfcc")["mfcc"]
        verdict = judge(model.aligner, AlignerInput(mfcc, query.transcript))
    if not verdict.belongs:
        remarks.refuse(
            f"{recording}: the text or labels do not match what is said", "Check that they belong together"
        )
    elif verdict.foreign:
        spans = ", ".join(f"{start_s:.0f} to {end_s:.0f} s" for start_s, end_s in verdict.foreign)
        remarks.warnings.append(f"{recording}: the text or labels do not match what is said from {spans}.")
