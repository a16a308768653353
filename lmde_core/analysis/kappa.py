"""Cohen's kappa, of events or over continuous time."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lmde_core.annotations.tiers import Annotation
from lmde_core.arrays import Floats
from lmde_core.features.spans import Span

# For each pair of the coders' categories, its seconds or its number of events.
CrossTable = Mapping[tuple[Hashable, Hashable], float]
_COVERED = 2  # the track after the two coders'


class Linearised(NamedTuple):
    """A pooled score, with each session's pull on it and say in it, as `group_error` takes them."""

    value: float
    influence: Floats
    information: Floats


def time_table(
    first: Iterable[Annotation], second: Iterable[Annotation], covered: Iterable[Span]
) -> CrossTable:
    """Exact seconds. A moment's category is the set of labels that the coder has on it."""
    tracks = (first, second, [Annotation(start, end, "") for start, end in covered])
    changes = []
    for track, annotations in enumerate(tracks):
        for start, end, label in annotations:
            changes += [(start, track, label, 1), (end, track, label, -1)]
    active: list[Counter[str]] = [Counter() for _ in tracks]
    table: dict[tuple[Hashable, Hashable], float] = defaultdict(float)
    since = 0.0
    for time, track, label, change in sorted(changes):
        if time > since and active[_COVERED]:
            table[frozenset(active[0]), frozenset(active[1])] += time - since
        since = time
        active[track][label] += change
        if not active[track][label]:
            del active[track][label]
    return table


def without_labels(table: CrossTable) -> CrossTable:
    """A table of time, with only event and no event as categories."""
    merged: dict[tuple[Hashable, Hashable], float] = defaultdict(float)
    for (first, second), seconds in table.items():
        merged[bool(first), bool(second)] += seconds
    return merged


def pooled_ratio(above: Sequence[float], below: Sequence[float]) -> Linearised | None:
    """The ratio of two sums over sessions."""
    total = sum(below)
    if not total:
        return None
    value, weights = sum(above) / total, np.array(below, float)
    return Linearised(value, (np.array(above) - value * weights) / total, weights)


def raw_agreement(tables: Sequence[CrossTable]) -> Linearised | None:
    agreed = [sum(size for (one, other), size in each.items() if one == other) for each in tables]
    return pooled_ratio(agreed, [sum(each.values()) for each in tables])


def cohens_kappa(tables: Sequence[CrossTable]) -> Linearised | None:
    """Of the sessions' tables added up. None if both coders only ever use the same category."""
    observed = raw_agreement(tables)
    if observed is None:
        return None
    sizes = observed.information
    total = float(sizes.sum())
    firsts: dict[Hashable, float] = defaultdict(float)
    seconds: dict[Hashable, float] = defaultdict(float)
    for table in tables:
        for (one, other), size in table.items():
            firsts[one] += size / total
            seconds[other] += size / total
    chance = sum(share * seconds[category] for category, share in firsts.items())
    if chance > 1 - 1e-9:
        return None
    if any(max(shares.values()) > 1 - 1e-9 for shares in (firsts, seconds)):
        # With one category, a coder scores 0 whatever the other does. No session has a say in it.
        return Linearised(0.0, np.zeros(len(tables)), np.zeros(len(tables)))
    kappa = (observed.value - chance) / (1 - chance)
    # How much of each coder's share of a session agrees with the other's pooled habits.
    lucky = np.array(
        [
            sum(size * (seconds[one] + firsts[other]) for (one, other), size in table.items())
            for table in tables
        ]
    )
    pull_on_chance = (lucky - 2 * chance * sizes) / total
    influence = (observed.influence - (1 - kappa) * pull_on_chance) / (1 - chance)
    return Linearised(kappa, influence, 2 * sizes - lucky)
