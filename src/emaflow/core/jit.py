"""The one way that numba kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


def kernel(function: Function) -> Function:
    """Compile on first use. The result is cached beside the source, or else in the user's cache folder."""
    try:
        return cast(Function, njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # neither is writable
        return cast(Function, njit(**_OPTIONS)(function))


def inner_loop(function: Function) -> Function:
    """A part of a kernel that allocates nothing, and so is spared counting references to its arrays."""
    options: dict[str, Any] = {**_OPTIONS, "_nrt": False}
    return cast(Function, njit(**options)(function))


def inlined(function: Function) -> Function:
    """A part of an inner loop, where a call would cost more than the work."""
    return cast(Function, njit(inline="always", **_OPTIONS)(function))
