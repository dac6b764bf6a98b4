"""What every reader shares: its error, its size limit, and bytes as text."""

import unicodedata
from pathlib import Path

from emaflow.core.errors import InputError

MAX_FILE_BYTES = 500_000_000
RESTORE = "Copy or export the file again."


class FileError(InputError):
    """One file cannot be used. The parts of the message stay apart, for a table of findings."""

    def __init__(self, path: Path, cause: str, remedy: str = RESTORE) -> None:
        super().__init__(path, cause, remedy)
        self.path, self.cause, self.remedy = path, cause, remedy

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}. {self.remedy}"


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise FileError(path, f"is over the limit of {MAX_FILE_BYTES / 1e6:.0f} MB", "Cut it into parts.")
        content = path.read_bytes()
    except OSError as error:
        raise FileError(
            path, f"cannot be opened ({error.strerror})", "Check its path and its permissions."
        ) from error
    if not content:
        raise FileError(path, "is empty")
    return content


def read_text(path: Path) -> str:
    """Read UTF-8, UTF-16 or Latin-1, as composed characters with a line feed after each line."""
    from bs4.dammit import UnicodeDammit  # slow to import, and most predictions read no text file

    text = UnicodeDammit(read_bytes(path), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise FileError(path, "is neither text nor in a known format", "Save it as plain text, in UTF-8.")
    if not text.strip():
        raise FileError(path, "is empty")
    return "\n".join(unicodedata.normalize("NFC", text).splitlines()) + "\n"


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are not blank, stripped, each with its number in the file."""
    return [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
