"""A corpus once it has been read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from emaflow.arrays import Floats
from emaflow.formats.audio import read_audio
from emaflow.track import Track
from emaflow.transcript import Transcript


@dataclass(frozen=True)
class Finding:
    """Something wrong with a corpus. An error stops training; an exclusion keeps a recording out of it.

    Attributes:
        id: The recording, or "" for the corpus as a whole.
    """

    id: str
    kind: str
    severity: Literal["error", "exclusion", "note"]
    files: tuple[str, ...]
    cause: str
    remedy: str


@dataclass(frozen=True, eq=False)
class Recording:
    """One utterance whose audio can be read.

    Attributes:
        duration_s: The length of the audio.
        track: The EMA as measured, with the corpus's channels; None if it is missing or unreadable.
        transcript: From the labels, or else from the prompt, with a pause at each punctuation mark.
        text: The prompt.
        sentence: Equal for repetitions of a sentence.
        audio_channel: The channel that holds the speech, counted from 1.
        ema: The file that the track comes from.
        labels: The file that the transcript comes from.
    """

    id: str
    audio: Path
    duration_s: float
    track: Track | None
    transcript: Transcript | None
    text: str | None
    sentence: str
    audio_channel: int = 1
    ema: Path | None = None
    labels: Path | None = None

    def samples(self) -> Floats:
        """The whole audio file, mono, at `emaflow.formats.audio.SPEECH_RATE_HZ`."""
        return read_audio(self.audio).speech(self.audio_channel)


@dataclass(frozen=True, eq=False)
class Corpus:
    """One speaker's recordings.

    Attributes:
        from_prompts: Whether the transcripts come from prompts, so that unmarked pauses are yet to be found.
        listed_test: The ids in the corpus's test list, if it has one.
        palate: (points, 2), x and y in mm.
        digest: A hash of the content of its files.
    """

    recordings: dict[str, Recording]
    channels: tuple[str, ...]
    findings: tuple[Finding, ...]
    from_prompts: bool
    listed_test: tuple[str, ...] | None
    palate: Floats | None
    simulated: bool
    digest: str


@dataclass(frozen=True)
class Fold:
    """Who trains and who is tested. `train` lacks the exclusions, which `findings` names."""

    train: tuple[str, ...]
    test: tuple[str, ...]
    findings: tuple[Finding, ...] = ()
