"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused so that they vectorise; infinities keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"contract", "reassoc"}}


def kernel(function: Function) -> Function:
    """Compile on first use, serially, and keep the machine code on disk."""
    try:
        return cast(Function, njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # numba found no writable cache folder
        return cast(Function, njit(**_OPTIONS)(function))


def helper(function: Function) -> Function:
    """Compile a small function that only kernels call."""
    return cast(Function, njit(forceinline=True, no_cpython_wrapper=True)(function))
