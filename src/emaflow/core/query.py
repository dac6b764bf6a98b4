"""What a model is asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.core.transcript import Transcript


@dataclass(frozen=True, eq=False)
class Recognition:
    """The best path through HMMs: its (phones,) units, and their (phones, states) durations in frames."""

    units: Ints
    durations: Ints


@dataclass(frozen=True, eq=False)
class Query:
    """All that a model may know of one utterance.

    Attributes:
        samples: The recording at 16 kHz, if the model listens.
        transcript: The phones, if the model reads; untimed unless it is an oracle of label times.
        duration_s: The whole track's length. Always set with audio; None lets a text model choose.
        rate: The pace of a text model that chooses its own length; 2 is twice as fast.
        state_durations: An oracle's (phones, states) durations, in frames.
        acoustics: The recording's features by name, as the model's own analysis gives them.
        recognition: What the model's recogniser makes of them, if that is known already.
        speaker: The training speaker to answer for; None for an average one.
        threads: For an encoder. They change no result.
    """

    samples: Floats | None = None
    transcript: Transcript | None = None
    duration_s: float | None = None
    rate: float = 1.0
    state_durations: Ints | None = None
    acoustics: Mapping[str, Singles] = field(default_factory=dict)
    recognition: Recognition | None = None
    speaker: str | None = None
    threads: int = 1
