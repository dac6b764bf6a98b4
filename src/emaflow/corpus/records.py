"""A corpus once it has been read."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Literal

from emaflow.core.arrays import Floats, Singles
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.corpus.reading import ReadSettings
from emaflow.formats.audio import SPEECH_RATE_HZ, read_audio

PIECE_MARK = "@"  # between a long recording's id and the number of a piece
_DECODING = Lock()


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
        passage: Equal for the pieces of a long recording and for other readings of it, which stay on one
            side of a split. Empty for a sentence of its own.
        faulty: The channels that its own files show to be unusable.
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
    passage: str = ""
    faulty: tuple[str, ...] = ()

    @property
    def file_id(self) -> str:
        """The id that its files have."""
        return self.whole or self.id

    @property
    def placement(self) -> str:
        """Equal for recordings that were made with the sensors glued on once."""
        return "/".join(filter(None, (self.speaker, self.session)))

    def value_in(self, group: str) -> str:
        """Empty if it has none."""
        return ({"speaker": self.speaker, "session": self.session} | self.groups).get(group, "")

    def samples(self) -> Floats:
        """Its sound, mono, at `SPEECH_RATE_HZ`. Pieces that are asked for in order share one decoding."""
        if self.whole is None:
            return read_audio(self.audio).speech(self.audio_channel)
        status = self.audio.stat()
        with _DECODING:
            whole = _long_speech(self.audio, self.audio_channel, (status.st_size, status.st_mtime_ns))
        first = round(self.start_s * SPEECH_RATE_HZ)
        return whole[first : first + round(self.duration_s * SPEECH_RATE_HZ)].copy()


@lru_cache(maxsize=2)
def _long_speech(path: Path, channel: int, _version: tuple[int, int]) -> Floats:
    return read_audio(path).speech(channel)


@dataclass(frozen=True, eq=False)
class Corpus:
    """The recordings of one or more speakers.

    Attributes:
        from_prompts: Whether the transcripts come from prompts, so that unmarked pauses are yet to be found.
        listed_test: The ids in the corpus's test list, if it has one.
        palate: (points, 2), x and y in mm, if there is one speaker and a trace.
        digest: A hash of the content of its files.
        plane: The axes in the files that are the channels' x and y.
        palates: The trace of each placement that has one.
        groups: The values of each group, by the files' names, so even those with no readable recording.
        accept: The kinds of finding that the user has judged harmless.
        sensors_named: Whether the settings chose the sensors, rather than the recordings.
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
    plane: tuple[str, ...] = ("x", "y")
    palates: dict[str, Floats] = field(default_factory=dict)
    groups: dict[str, tuple[str, ...]] = field(default_factory=dict)
    accept: tuple[str, ...] = ()
    sensors_named: bool = False

    def palate_of(self, placement: str) -> Floats | None:
        return self.palates.get(placement, self.palate if not self.palates else None)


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
