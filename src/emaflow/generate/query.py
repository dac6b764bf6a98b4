"""What a model is asked."""

from dataclasses import dataclass

from emaflow.arrays import Floats, Ints
from emaflow.transcript import Transcript


@dataclass(frozen=True, eq=False)
class Query:
    """All that a model may know of one utterance.

    Attributes:
        samples: The recording at 16 kHz, if the model listens.
        transcript: The phones, untimed, if the model reads.
        duration_s: The whole track's length. Always set with audio; None lets a text model choose.
        rate: The pace of a text model that chooses its own length; 2 is twice as fast.
        state_durations: An oracle's (phones, states) durations, in frames.
    """

    samples: Floats | None = None
    transcript: Transcript | None = None
    duration_s: float | None = None
    rate: float = 1.0
    state_durations: Ints | None = None
