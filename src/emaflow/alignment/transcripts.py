"""Giving a transcript its times, and the pauses that its text does not mark."""

from dataclasses import replace

from emaflow.alignment.aligner import AlignerInput, ForcedAligner
from emaflow.core.transcript import Transcript
from emaflow.text.sentence import Sentence


def with_times(aligner: ForcedAligner, example: AlignerInput, sentence: Sentence | None) -> Transcript | None:
    """Times that the example already has are kept. None if its phones do not fit."""
    if example.transcript.boundaries is not None:
        return example.transcript
    if (timing := aligner.align(example)) is None:
        return None
    transcript = sentence.transcript(timing.pauses) if sentence else example.transcript
    return replace(transcript, boundaries=timing.boundaries)
