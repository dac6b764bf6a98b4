"""The values of a file that Praat wrote, in turn, whether as text or in binary."""

import io
import re
import struct
from pathlib import Path
from typing import Protocol

from emaflow.formats.reading import decoded, read_bytes, read_text

BINARY_MAGIC = b"ooBinaryFile"
CHRONOLOGICAL = "Praat chronological TextGrid text file"
_TEXT_MAGIC = re.compile(rf'ooTextFile|"{CHRONOLOGICAL}"'.encode())
# Praat reads only strings, flags and free-standing numbers. All else, and what follows "!", is comment.
_VALUE = re.compile(
    r'!.*|("(?:[^"]|"")*"|<exists>|<absent>|(?<![^\s=])[-+]?\.?\d[\d.,]*(?:[eE][-+]?\d+)?(?![^\s!]))'
)
_WIDE = 0xFFFF  # in place of a string's length: UTF-16 follows


class Values(Protocol):
    """Each method raises ValueError if the file ends, or holds another kind of value."""

    def kind(self) -> str:
        """The name of a class."""

    def string(self) -> str: ...

    def time(self) -> float: ...

    def count(self) -> int: ...

    def flag(self) -> bool: ...

    def seek(self, kind: str) -> None:
        """Go past the one object of a collection that has this class, to its name."""

    def at_number(self) -> bool:
        """Whether a number is next. Only text can tell."""

    def has_more(self) -> bool: ...


def is_praat(head: bytes) -> bool:
    return head.startswith(BINARY_MAGIC) or bool(_TEXT_MAGIC.search(head[:400].replace(b"\0", b"")))


def read_values(path: Path) -> Values:
    content = read_bytes(path)
    return _Binary(content) if content.startswith(BINARY_MAGIC) else _Text(read_text(path))


class _Text:
    def __init__(self, text: str) -> None:
        self._left = [value for value in reversed(_VALUE.findall(text)) if value]
        if self._left and self._left[-1].startswith('"ooTextFile'):
            self._left.pop()

    def _next(self, kind: str, starts: str) -> str:
        if not self._left:
            raise ValueError("it ends too soon")
        if (value := self._left.pop())[0] not in starts:
            raise ValueError(f"it has {value[:40]} where a {kind} is due")
        return value

    def string(self) -> str:
        return self._next("text", '"')[1:-1].replace('""', '"')

    kind = string

    def time(self) -> float:
        return float(self._next("number", "+-.0123456789").replace(",", "."))

    def count(self) -> int:
        return int(self._next("count", "0123456789"))

    def flag(self) -> bool:
        return self._next("flag", "<") == "<exists>"

    def seek(self, kind: str) -> None:
        _require_one(kind, self._left.count(f'"{kind}"'))
        del self._left[self._left.index(f'"{kind}"') :]

    def at_number(self) -> bool:
        return self.has_more() and self._left[-1][0] not in '"<'

    def has_more(self) -> bool:
        return bool(self._left)


class _Binary:
    def __init__(self, content: bytes) -> None:
        self._content, self._file = content, io.BytesIO(content)
        self._file.seek(len(BINARY_MAGIC))

    def _bytes(self, count: int) -> bytes:
        if len(found := self._file.read(count)) < count:
            raise ValueError("it ends too soon")
        return found

    def _number(self, size: int) -> int:
        return int.from_bytes(self._bytes(size), "big")

    def kind(self) -> str:
        return decoded(self._bytes(self._number(1)))

    def string(self) -> str:
        if (length := self._number(2)) != _WIDE:
            return decoded(self._bytes(length))
        units = bytearray()
        for _ in range(self._number(2)):  # the length counts a surrogate pair once
            units += self._bytes(2)
            if 0xD8 <= units[-2] <= 0xDB:
                units += self._bytes(2)
        return decoded(units.decode("utf-16-be").encode())

    def time(self) -> float:
        return float(struct.unpack(">d", self._bytes(8))[0])

    def count(self) -> int:
        return self._number(4)

    def flag(self) -> bool:
        return bool(self._number(1))

    def seek(self, kind: str) -> None:
        mark = bytes([len(kind)]) + kind.encode()
        _require_one(kind, self._content.count(mark))
        self._file.seek(self._content.index(mark) + len(mark))

    def at_number(self) -> bool:
        return False

    def has_more(self) -> bool:
        return self._file.tell() < len(self._content)


def _require_one(kind: str, count: int) -> None:
    if count != 1:
        raise ValueError(f"it is a collection of {count} {kind}s, not of one")
