"""Whether levels of a condition differ, with one value for each independent group and level."""

from collections import Counter

import numpy as np
from scipy import special

from lmde_core.analysis.certainty import LEAST_GROUPS, WIDEST_MARGIN, GroupError
from lmde_core.analysis.estimates import Difference, Estimate
from lmde_core.arrays import Floats, Integers

_TINY = 1e-20


def difference_between(
    cells: list[tuple[int, int, float]], levels: int, least_variances: Floats | None = None
) -> Difference | None:
    """An F-test on one value for each group and level; with two levels, a t-test.

    It is paired if most groups have several levels. Else those that have are left out.
    No level's mean counts as surer than its entry in `least_variances`.
    """
    sizes = Counter(group for group, _, _ in cells)
    is_paired = 2 * sum(size > 1 for size in sizes.values()) >= len(sizes)
    cells = [cell for cell in cells if (sizes[cell[0]] > 1) == is_paired]
    if len({group for group, _, _ in cells}) < LEAST_GROUPS:
        return None
    groups, codes, values = (np.array(each) for each in zip(*cells, strict=True))
    floors = np.zeros(levels) if least_variances is None else least_variances
    if is_paired:
        return _within_groups(groups, codes, values, floors)
    return _between_groups(codes, values, floors)


def _within_groups(
    groups: Integers, codes: Integers, values: Floats, floors: Floats
) -> Difference | None:
    design = (codes[:, None] == np.arange(1, len(floors))).astype(float)
    blocks = np.unique(groups, return_inverse=True)[1]
    values = _centred(values, blocks)
    design = np.column_stack([_centred(column, blocks) for column in design.T])
    slopes, _, rank, _ = np.linalg.lstsq(design, values, rcond=1e-9)
    freedom = len(values) - (blocks.max() + 1) - rank
    if not rank or freedom < 2:
        return None
    explained = design @ slopes
    least = (floors * np.bincount(codes, minlength=len(floors)))[codes].mean()
    variance = max(((values - explained) ** 2).sum() / freedom, least, _TINY)
    error = GroupError(np.sqrt(variance / (design**2).sum()), freedom)
    return Difference(
        design="within groups",
        groups=blocks.max() + 1,
        ratio=_ratio(slopes[0], error) if len(floors) == 2 else Estimate(),
        p=float(special.fdtrc(rank, freedom, explained @ explained / rank / variance)),
    )


def _between_groups(codes: Integers, values: Floats, floors: Floats) -> Difference | None:
    """Welch's test, since a level with fewer backchannels varies more.

    A level with one group has no spread, and is left out.
    """
    tested = np.flatnonzero(np.bincount(codes) > 1)
    if len(tested) < 2:
        return None
    samples = [values[codes == level] for level in tested]
    sizes = np.array([len(sample) for sample in samples])
    means = np.array([sample.mean() for sample in samples])
    variances = np.array([sample.var(ddof=1) for sample in samples]) / sizes
    variances = np.maximum(variances, np.maximum(floors[tested], _TINY))
    shares, count = (1 / variances) / (1 / variances).sum(), len(tested)
    freedom = (count**2 - 1) / (3 * ((1 - shares) ** 2 / (sizes - 1)).sum())
    spread = ((means - shares @ means) ** 2 / variances).sum() / (count - 1)
    statistic = spread / (1 + 2 * (count - 2) / (3 * freedom))
    error = GroupError(np.sqrt(variances.sum()), freedom)
    return Difference(
        design="between groups",
        groups=sizes.sum(),
        ratio=_ratio(means[1] - means[0], error) if len(floors) == 2 else Estimate(),
        p=float(special.fdtrc(count - 1, freedom, statistic)),
    )


def _ratio(difference: float, error: GroupError) -> Estimate:
    if error.margin() > WIDEST_MARGIN:
        return Estimate(value=np.exp(difference))
    value, low, high = np.exp(difference + np.array([0, -error.margin(), error.margin()]))
    return Estimate(value=value, low=low, high=high)


def _centred(values: Floats, blocks: Integers) -> Floats:
    return np.asarray(values - (np.bincount(blocks, values) / np.bincount(blocks))[blocks])
