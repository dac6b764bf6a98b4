"""Records on disk: a safetensors file of their arrays, with everything else as JSON in its header.

A record is a dataclass whose fields are arrays, paths, JSON scalars, other records, or optionals, lists,
tuples and string-keyed dicts of these. Loading follows the type hints, so a file can never run code.
The header and each array carry a checksum.
"""

import json
import zlib
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar, get_origin

import numpy as np
from cattrs import BaseConverter
from cattrs.strategies import configure_union_passthrough
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from emaflow.core.arrays import Array
from emaflow.core.files import atomic

Record = TypeVar("Record")
Header = dict[str, Any]


def save(path: Path, record: object, **stamp: object) -> None:
    """The `stamp` stands beside the record, where a reader of any format can find it."""
    arrays: dict[str, Array] = {}

    def set_aside(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            packed = np.ascontiguousarray(value)
            arrays[key := f"{len(arrays)}:{_checksum(packed)}"] = packed
            return key
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, Path):
            return str(value)
        return {field.name: getattr(value, field.name) for field in fields(value)}

    header = stamp | {"content": json.dumps(record, default=set_aside, separators=(",", ":"))}
    with atomic(path) as partial:
        partial.touch()
        mode = partial.stat().st_mode
        try:
            save_file(
                arrays, partial, {"record": json.dumps(header | {"checksum": _header_checksum(header)})}
            )
        except SafetensorError as error:
            raise OSError(str(error)) from error
        partial.chmod(mode)  # safetensors ignores the umask


def content(header: Header) -> Any:
    """The record in a header, as plain JSON."""
    if header.pop("checksum") != _header_checksum(header):
        raise ValueError("the header does not match its checksum")
    return json.loads(header["content"])


def load(path: Path, kind: type[Record], unpack: Callable[[Header], Any] = content) -> Record:
    """Read a record. Fields that `kind` lacks are skipped, their arrays unread."""
    # A mapped file would count against a job's memory a second time.
    with safe_open(path, framework="numpy", backend="pread") as file:

        def checked_array(key: str, _: object) -> Array:
            array = file.get_tensor(key)
            if key.partition(":")[2] != _checksum(array):
                raise ValueError("an array does not match its checksum")
            return array

        converter = BaseConverter(detailed_validation=False)
        converter.register_structure_hook_func(lambda hint: get_origin(hint) is np.ndarray, checked_array)
        configure_union_passthrough(str | int | float | None, converter)
        return converter.structure(unpack(json.loads(file.metadata()["record"])), kind)


def _checksum(array: Array) -> str:
    return f"{zlib.crc32(array.reshape(-1).data):08x}"


def _header_checksum(header: Header) -> int:
    return zlib.crc32(json.dumps(header).encode())
