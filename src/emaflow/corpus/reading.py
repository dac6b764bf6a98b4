"""Reading one utterance, in the same way for training and for prediction."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadSettings:
    """The corpus's settings that a model keeps, so as to read new files as it read those."""

    tier: str | int | None = None
    silences: tuple[str, ...] = ()
    audio_channel: int | None = None
    label_times: bool = True
