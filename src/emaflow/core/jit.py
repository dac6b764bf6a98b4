"""The one way that numba kernels are compiled."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


def kernel(function: Function) -> Function:
    """Compile on first use. The result is cached beside the source, or else in the user's cache folder."""
    # numba files the result under this name, and watches only the kernel's own file for edits.
    function.__qualname__ += "_" + _imported_digest(function)
    try:
        return cast(Function, njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # neither is writable
        return cast(Function, njit(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A part of an inner loop, where a call would cost more than the work."""
    return cast(Function, njit(inline="always", **_OPTIONS)(function))


def _imported_digest(function: Callable[..., Any]) -> str:
    """Of all else that is compiled into a kernel: the options, imported numbers and other kernels' files."""
    digest, pending, seen = hashlib.sha256(Path(__file__).read_bytes()), [function], set()
    while pending:
        if (file := inspect.getfile(user := pending.pop())) not in seen:
            seen.add(file)
            names = user.__globals__.values()
            digest.update(Path(file).read_bytes())
            digest.update(repr([value for value in names if isinstance(value, int | float)]).encode())
            pending += [value.py_func for value in names if is_jitted(value)]
    return digest.hexdigest()[:8]
