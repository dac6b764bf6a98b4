"""What a user asks of a model, and whether such a model can answer it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from os.path import isfile
from typing import TypeAlias

from numpy.typing import ArrayLike

from emaflow.core.errors import InputError
from emaflow.formats import suffixes
from emaflow.system.model import Model

LONGEST_S = 900.0
RATES = (0.25, 4.0)
_INPUTS = {"text": "text or labels alone", "audio": "audio alone", "both": "audio with its text or labels"}
_FILE_SUFFIXES = (*suffixes.LABELS, ".tsv", ".csv", ".data", ".docx", ".rtf", ".wav", ".flac")

File: TypeAlias = str | PathLike[str]


@dataclass(frozen=True, eq=False)
class Request:
    """The arguments of `Predictor.predict`, which explains them."""

    text: str | None = None
    audio: File | tuple[ArrayLike, float] | None = None
    labels: File | Sequence[str] | None = None
    duration: float | None = None
    rate: float | None = None
    uncertainty: bool = False
    measures: bool = False
    speaker: str | None = None
    channel: int | None = None
    force: bool = False


def check_request(request: Request, model: Model, source: str) -> None:
    """Refuse what can be refused without reading a file."""
    _check_kind(request, model, source)
    _check_pace(request.duration, request.rate, has_audio=request.audio is not None)
    if request.text is not None:
        _check_text(request.text)
    if request.channel is not None and (request.audio is None or request.channel < 1):
        raise InputError("A channel is one of a recording's, counted from 1. Correct it or leave it out.")
    if request.speaker is not None:
        model.space.resolve(request.speaker)


def _check_kind(request: Request, model: Model, source: str) -> None:
    name, takes = model.condition.name, model.condition.input
    has_words, has_audio = request.text is not None or request.labels is not None, request.audio is not None
    given = ("both" if has_audio else "text") if has_words else "audio"
    if not (has_words or has_audio):
        raise InputError(f"{source}: there is nothing to predict from. It takes {_INPUTS[takes]}.")
    if given != takes:
        raise InputError(
            f"{source}: {name} takes {_INPUTS[takes]}. "
            f"For {_INPUTS[given]}, use a model of the condition {given}-best or {given}-quin."
        )
    if request.text is not None and request.labels is not None:
        raise InputError("Give text or labels, not both.")
    if request.uncertainty and model.hmms:
        raise InputError(f"{source}: {name} gives no intervals. Use a model of {takes}-best.")


def _check_pace(duration: float | None, rate: float | None, *, has_audio: bool) -> None:
    if has_audio and (duration, rate) != (None, None):
        raise InputError("A recording sets its own pace. Leave out the duration and the rate.")
    if duration is not None and rate is not None:
        raise InputError("Give a duration or a rate, not both.")
    if duration is not None and not 0 < duration <= LONGEST_S:
        raise InputError(f"The duration is {duration:g} s. Give one above 0 and up to {LONGEST_S:g} s.")
    if rate is not None and not RATES[0] <= rate <= RATES[1]:
        raise InputError(f"The rate is {rate:g}. Give one from {RATES[0]:g} to {RATES[1]:g}.")


def _check_text(text: object) -> None:
    if isinstance(text, PathLike) or (isinstance(text, str) and _names_a_file(text.strip())):
        raise InputError(
            f"The text {str(text)!r} is the name of a file. Give the words themselves. For a file with "
            "an id and a text on each line, use --prompts; for a recording, --audio; for phones, --labels."
        )
    if not isinstance(text, str):
        raise InputError(f"The text is a {type(text).__name__}. Give a string, or name the argument.")


def _names_a_file(text: str) -> bool:
    """A word is a word, even if a file in the current folder has that name."""
    if " " not in text and text.lower().endswith(_FILE_SUFFIXES):
        return True
    return bool(re.search(r"[./\\]\w", text)) and isfile(text)  # noqa: PTH113 (it takes any string)
