"""Whether levels of a condition differ, with one value for each independent group and level."""

from collections import Counter

import numpy as np
from scipy import special

from lmde_core.analysis.certainty import LEAST_GROUPS, GroupError
from lmde_core.analysis.estimates import Difference, Estimate
from lmde_core.arrays import Floats, Integers


def difference_between(cells: list[tuple[int, int, float]], levels: int) -> Difference | None:
    """An F-test on one value for each group and level; with two levels, a t-test.

    It is paired if most groups have several levels. Else those that have are left out.
    """
    sizes = Counter(group for group, _, _ in cells)
    is_paired = 2 * sum(size > 1 for size in sizes.values()) >= len(sizes)
    cells = [cell for cell in cells if (sizes[cell[0]] > 1) == is_paired]
    if len({group for group, _, _ in cells}) < LEAST_GROUPS:
        return None
    groups, codes, values = (np.array(each) for each in zip(*cells, strict=True))
    design = (codes[:, None] == np.arange(1, levels)).astype(float)
    blocks = np.unique(groups, return_inverse=True)[1] if is_paired else np.zeros(len(cells), int)
    values = _centred(values, blocks)
    design = np.column_stack([_centred(column, blocks) for column in design.T])
    slopes, _, rank, _ = np.linalg.lstsq(design, values, rcond=1e-9)
    freedom = len(cells) - (blocks.max() + 1) - rank
    if not rank or freedom < 2:
        return None
    explained = design @ slopes
    variance = max(((values - explained) ** 2).sum() / freedom, 1e-20)
    ratio = Estimate()
    if levels == 2:
        margin = GroupError(np.sqrt(variance / (design**2).sum()), freedom).margin()
        value, low, high = np.exp(slopes[0] + np.array([0, -margin, margin]))
        ratio = Estimate(value=value, low=low, high=high)
    return Difference(
        design="within groups" if is_paired else "between groups",
        groups=len(set(groups)),
        ratio=ratio,
        p=float(special.fdtrc(rank, freedom, explained @ explained / rank / variance)),
    )


def _centred(values: Floats, blocks: Integers) -> Floats:
    return np.asarray(values - (np.bincount(blocks, values) / np.bincount(blocks))[blocks])
