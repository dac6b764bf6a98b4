"""What every reader shares: its error, its size limit, and bytes as text."""

import codecs
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from emaflow.core.errors import InputError

MAX_FILE_BYTES = 2_000_000_000
MAX_TEXT_BYTES = 1_500_000_000
HEAD_BYTES = 16_384
RESTORE = "Copy or export the file again."
_NO_TEXT = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

Lines = list[tuple[int, str]]


class FileError(InputError):
    """One file cannot be used. The parts of the message stay apart, for a table of findings."""

    def __init__(self, path: Path, cause: str, remedy: str = RESTORE) -> None:
        super().__init__(path, cause, remedy)
        self.path, self.cause, self.remedy = path, cause, remedy

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}. {self.remedy}"


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            if not file.peek(1):
                raise FileError(path, "is empty")
            yield file
    except OSError as error:
        raise FileError(
            path, f"cannot be opened ({error.strerror})", "Check its path and its permissions."
        ) from error


def read_head(path: Path) -> bytes:
    """Enough of a file to tell its format."""
    with opened(path) as file:
        return file.read(HEAD_BYTES)


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    with opened(path) as file:
        if path.stat().st_size > limit:
            raise FileError(path, f"is over the limit of {limit / 1e6:,.0f} MB", "Cut it into parts.")
        return file.read()


def decoded(content: bytes) -> str:
    """UTF-8, UTF-16 or Latin-1, as composed characters."""
    from bs4.dammit import UnicodeDammit  # slow to import, and most predictions read no text file

    if content in _NO_TEXT:  # the library takes an empty result for a failure, and warns
        return ""
    # Latin-1 takes any bytes, so the library never goes on to guess.
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup
    return unicodedata.normalize("NFC", text or "")


def read_text(path: Path) -> str:
    """A file's text, with a line feed after each line."""
    text = decoded(read_bytes(path, MAX_TEXT_BYTES))
    if "\0" in text:
        raise FileError(path, "is neither text nor in a known format", "Save it as plain text, in UTF-8.")
    if not text.strip():
        raise FileError(path, "is empty")
    return "\n".join(text.splitlines()) + "\n"


def numbered_lines(text: str) -> Lines:
    """The lines that are not blank, stripped, each with its number in the file."""
    return [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
