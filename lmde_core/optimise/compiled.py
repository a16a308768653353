"""The one way in which kernels are compiled."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

from lmde_core.optimise.kernel_cache import CheckedCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused so that they vectorise; infinities keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"contract", "reassoc"}}
# Kernels are built from these packages' files, and from no others.
_CORE = Path(__file__).parent.parent
_SOURCES = sorted([*_CORE.glob("chain/*.py"), *_CORE.glob("optimise/*.py")])
_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:12]


def kernel(function: Function) -> Function:
    """Compile on first use, serially, and keep the machine code on disk."""
    # numba watches only the kernel's own file, but files its machine code under this name.
    function.__qualname__ += f"_{_DIGEST}"
    dispatcher = njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # numba found no writable cache folder
        dispatcher._cache = CheckedCache(function)  # where `cache=True` would put numba's own
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Compile a small function that only kernels call."""
    return cast(Function, njit(forceinline=True, no_cpython_wrapper=True)(function))
