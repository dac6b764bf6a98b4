"""A corpus once it has been read."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from emaflow.core.arrays import Floats, Singles
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.corpus.reading import ReadSettings
from emaflow.formats.audio import read_audio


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
        speaker, session: Empty if the corpus does not tell them apart.
        groups: Its value in each of the corpus's other groups, such as an emotion.
        whole: The id of the long recording that it was cut from, if it is a piece of one.
        start_s: Where a piece starts in that recording. Its track and transcript count from there.
        audio_digest: Of its samples, so equal for a copy in another file.
        speech_s: When the first sound of speech starts and the last ends, by the level of the audio.
        mfcc: (frames, 13) at 100 Hz, for the checks that listen.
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
    speaker: str = ""
    session: str = ""
    groups: dict[str, str] = field(default_factory=dict)
    whole: str | None = None
    start_s: float = 0.0
    audio_digest: str = ""
    speech_s: tuple[float, float] | None = None
    mfcc: Singles | None = None

    @property
    def placement(self) -> str:
        """Equal for recordings that were made with the sensors glued on once."""
        return "/".join(filter(None, (self.speaker, self.session)))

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
    name: str = ""
    reading: ReadSettings = ReadSettings()


@dataclass(frozen=True)
class Fold:
    """Who trains and who is tested. `train` lacks the exclusions, which `findings` names.

    Attributes:
        held_out: For leave-one-out, the value of the group that is tested.
        faulty: For each recording with a fault of measurement, on either side, the channels not to trust.
        partial: Recordings outside `train` on whose other channels networks may still train.
        calibration: For placements that training lacks, the recordings that tell where their sensors sit.
    """

    train: tuple[str, ...]
    test: tuple[str, ...]
    findings: tuple[Finding, ...] = ()
    held_out: str = ""
    faulty: dict[str, tuple[str, ...]] = field(default_factory=dict)
    partial: tuple[str, ...] = ()
    calibration: tuple[str, ...] = ()
