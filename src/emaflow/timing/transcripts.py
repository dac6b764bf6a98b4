"""Giving a transcript its times, and the pauses that its text does not mark."""

from dataclasses import replace

from emaflow.text.sentence import Sentence
from emaflow.timing.timer import Example, PhoneTimer
from emaflow.transcript import Transcript


def with_times(timer: PhoneTimer, example: Example, sentence: Sentence | None) -> Transcript | None:
    """Times that the example already has are kept. None if its phones do not fit."""
    if example.transcript.boundaries is not None:
        return example.transcript
    if (timing := timer.align(example)) is None:
        return None
    transcript = sentence.transcript(timing.pauses) if sentence else example.transcript
    return replace(transcript, boundaries=timing.boundaries)
