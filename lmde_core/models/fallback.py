"""Which of a model's reduced versions predicts a frame that lacks some inputs."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from lmde_core.arrays import Floats


def nearest(
    missing: Collection[str], versions: Sequence[Collection[str]], worth: Mapping[str, float]
) -> int:
    """`versions` names the inputs that each does without, and `worth` all that the model has.

    Waiting for an input that never comes is worse than ignoring one that is there.
    """

    def cost(without: Collection[str]) -> float:
        awaited = sum(worth[name] for name in worth if name in missing and name not in without)
        ignored = sum(worth[name] for name in worth if name in without and name not in missing)
        return 2 * awaited + ignored

    return int(np.argmin([cost(without) for without in versions]))


def rescaled(curve: Floats, threshold: float, common: float) -> Floats:
    """A version's curve, such that it reaches the `common` threshold where it reaches its own."""
    return np.asarray(curve * np.float64(common / threshold), np.float32)
