"""Backchannel prediction with a Latent Mixture of Discriminative Experts.

The public names load on first use, so that reading a file or serving a page never imports numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lmde_core.live.listener import Listener
    from lmde_core.models.crf import CRF, LDCRF
    from lmde_core.models.lmde import LMDE
    from lmde_core.selection.sparse import sparse_ranking

__version__ = "0.1.0"
__all__ = ["CRF", "LDCRF", "LMDE", "Listener", "sparse_ranking"]

_HOMES = {
    "CRF": "models.crf",
    "LDCRF": "models.crf",
    "LMDE": "models.lmde",
    "Listener": "live.listener",
    "sparse_ranking": "selection.sparse",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
