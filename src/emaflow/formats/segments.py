"""A label file as it stands, before its times are checked and its contexts read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Segment:
    """One label.

    Attributes:
        name: Empty for an unlabelled stretch.
        place: Where to look in the file, such as "line 4".
        span: Its start and end in seconds; None if untimed.
        contexts: Its linguistic fields, if the file gives them apart from its name.
        sentence: The number of its sentence, if the file gives one and holds that sentence.
    """

    name: str
    place: str
    span: tuple[float, float] | None = None
    contexts: tuple[int, ...] | None = None
    sentence: str | None = None
