"""Rates and effects by listener, and by the columns of sessions.csv."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from lmde_core.analysis.certainty import (
    FEW_ONSETS,
    LEVEL,
    estimate,
    group_error,
    holm,
    poisson_interval,
)
from lmde_core.analysis.clock import Clock
from lmde_core.analysis.differences import difference_between
from lmde_core.analysis.effects import Cues, RateModels, lag_windows
from lmde_core.analysis.estimates import (
    LAG_BINS,
    Breakdown,
    Estimate,
    LagCurve,
    Level,
    Window,
)
from lmde_core.analysis.ratios import relative_surplus
from lmde_core.annotations.tiers import normalise
from lmde_core.arrays import Floats, Integers
from lmde_core.corpus.session_table import LINKING_COLUMNS

LISTENER = "listener"
_MOST_LEVELS = 12  # with more, numbers are split at their median, and names are not tested
_MOST_EFFECTS = 6
_LARGEST_LOG_RATIO = 30.0
_NOTHING = 1e-9


@dataclass(frozen=True)
class _Counts:
    """For each session, the onsets in a window, and how many the window would have without its
    effect if the rest of the session has `others`. For plain rates, `exposure` is minutes."""

    onsets: Floats
    exposure: Floats
    others: Floats | None = None
    expected_others: Floats | None = None

    def pooled(self, sessions: Integers, groups: Integers, is_one_person: bool) -> Estimate:
        onsets, exposure = self.onsets[sessions], self.exposure[sessions]
        if self.others is None or self.expected_others is None:
            expected, influence, say = exposure.sum(), relative_surplus(onsets, exposure), exposure
        else:
            others = (self.others[sessions], self.expected_others[sessions])
            expected, influence, say = _conditional_fit(onsets, exposure, *others)
        found = estimate(onsets.sum(), expected, group_error(influence, say, groups[sessions]))
        if is_one_person and found.value is not None:
            return _own_interval(
                found.value, onsets.sum(), expected, say.sum(), self.others is None
            )
        return found

    def log_values(self, sessions: Integers, groups: Integers) -> dict[int, float]:
        """One for each group that has a say."""
        onsets, exposure, own = self.onsets[sessions], self.exposure[sessions], groups[sessions]
        if self.others is None or self.expected_others is None:
            return _log_rates(_sums(own, onsets), _sums(own, exposure))
        others, expected_others = self.others[sessions], self.expected_others[sessions]
        expected, influence, say = _conditional_fit(onsets, exposure, others, expected_others)
        if not expected > _NOTHING:
            return {}
        log_ratio = float(np.log(max(onsets.sum(), 0.5) / expected))
        return _pseudo_values(log_ratio, _sums(own, influence), _sums(own, say))

    def least_variance(self, sessions: Integers) -> float:
        """Of a log ratio from so few onsets that groups may agree by having none."""
        onsets = float(self.onsets[sessions].sum())
        return 1 / max(onsets, 0.5) if self.others is not None and onsets < FEW_ONSETS else 0.0


def _sums(groups: Integers, values: Floats) -> Floats:
    return np.asarray(np.bincount(groups, values), float)


def _log_rates(onsets: Floats, minutes: Floats) -> dict[int, float]:
    """Half an onset is added, so that none at all has a logarithm."""
    groups = np.flatnonzero(minutes > _NOTHING).tolist()
    return {group: float(np.log((onsets[group] + 0.5) / minutes[group])) for group in groups}


def _pseudo_values(log_ratio: float, pulls: Floats, says: Floats) -> dict[int, float]:
    """The jackknife's, to first order, centred on the pooled log ratio.

    A group's own log ratio would not do: it is biased where a group has an onset or two in the
    window, so that levels with different base rates would seem to differ in the effect.
    """
    groups = np.flatnonzero(says > _NOTHING * says.sum())
    if len(groups) < 2:
        return dict.fromkeys(groups.tolist(), log_ratio)
    shifts = (len(groups) - 1) * pulls[groups] / (1 - says[groups] / says.sum())
    return dict(zip(groups.tolist(), (log_ratio + shifts - shifts.mean()).tolist(), strict=True))


def _conditional_fit(
    onsets: Floats, exposure: Floats, others: Floats, expected_others: Floats
) -> tuple[float, Floats, Floats]:
    """One ratio for some sessions that keep their own rates: the onsets expected without it, and
    each session's pull on it and say in it."""
    totals = onsets + others

    def shares(log_ratio: float) -> Floats:
        inside = exposure * np.exp(log_ratio)
        return np.asarray(inside / np.maximum(inside + expected_others, 1e-300))

    def surplus(log_ratio: float) -> float:
        return float((onsets - totals * shares(log_ratio)).sum())

    if not onsets.sum():
        return float(totals @ shares(0.0)), np.zeros(len(onsets)), totals * shares(0.0)
    if not others.sum() or surplus(_LARGEST_LOG_RATIO) >= 0:
        return 0.0, np.zeros(len(onsets)), np.zeros(len(onsets))
    log_ratio = optimize.brentq(surplus, -_LARGEST_LOG_RATIO, _LARGEST_LOG_RATIO)
    share = shares(log_ratio)
    say = totals * share * (1 - share)
    return onsets.sum() / np.exp(log_ratio), (onsets - totals * share) / say.sum(), say


def _own_interval(
    value: float, onsets: float, expected: float, information: float, is_rate: bool
) -> Estimate:
    """From the counts alone, which for a ratio are scaled down to the information in them."""
    share = 1.0 if is_rate or not onsets else min(information / onsets, 1.0)
    low, high = poisson_interval(onsets * share, expected * share)
    return Estimate(value=value, low=low, high=high)


def breakdowns(
    models: RateModels, columns: Sequence[Mapping[str, str]], curves: Sequence[LagCurve], cues: Cues
) -> tuple[Breakdown, ...]:
    """`columns` has each session's, with its listener."""
    clock = models.clock
    subjects: list[tuple[Window | None, _Counts]] = [
        (None, _Counts(clock.session_onsets, clock.session_seconds / 60))
    ]
    subjects += [(window, _effect_counts(models, window, cues)) for window in _leading(curves)]
    found = []
    for column in dict.fromkeys(name for session in columns for name in session):
        levels = _levels([session.get(column, "") for session in columns], column)
        if len(levels) > 1:
            found += [_breakdown(column, levels, *subject, clock) for subject in subjects]
    adjusted = iter(holm(np.array([each.difference.p for each in found if each.difference])))
    for place, each in enumerate(found):
        if each.difference:
            difference = each.difference.model_copy(update={"p_adjusted": float(next(adjusted))})
            found[place] = each.model_copy(update={"difference": difference})
    return tuple(found)


def _leading(curves: Sequence[LagCurve]) -> list[Window]:
    """The strongest lag of each cue that beats chance, whether or not the groups agree on it: they
    may differ just because a condition matters. Each expert comes first with its best."""
    tests = sum(len(curve.lags) for curve in curves)
    lags = [(lag, curve) for curve in curves for lag in curve.lags if not lag.is_before_cue]
    best: dict[tuple[str, str], Window] = {}
    for lag, curve in sorted(lags, key=lambda pair: (pair[0].p, pair[1].anchor == "end")):
        name = (curve.expert, "" if curve.is_timing else curve.cue)
        if lag.p * tests < LEVEL and name not in best:
            best[name] = Window(
                expert=curve.expert,
                cue=curve.cue,
                anchor=curve.anchor,
                lag_from=lag.lag_from,
                lag_to=lag.lag_to,
            )
    windows, seen = list[tuple[int, int, Window]](), Counter[str]()
    for window in best.values():
        windows.append((seen[window.expert], len(windows), window))
        seen[window.expert] += 1
    return [window for *_, window in sorted(windows)[:_MOST_EFFECTS]]


def _effect_counts(models: RateModels, window: Window, cues: Cues) -> _Counts:
    assert window.anchor is not None
    cue, totals = cues[window.expert, window.cue], models.clock.session_onsets
    fit = models.fit(cue, lag_windows(cue.times(window.anchor, models.clock)))
    lag = LAG_BINS.index((window.lag_from, window.lag_to))
    onsets, expected = fit.onsets[:, lag], fit.expected[:, lag]
    return _Counts(
        onsets, expected / np.exp(fit.log_ratios[lag]), totals - onsets, totals - expected
    )


def _levels(values: list[str], column: str) -> dict[str, Integers]:
    """Each level's sessions. Spellings that differ in case or spacing are one level."""
    spellings: dict[str, str] = {}
    names = [spellings.setdefault(normalise(value), value) for value in values]
    if len(set(names) - {""}) > _MOST_LEVELS and column not in LINKING_COLUMNS:
        names = _halves(names) or names
    sessions = defaultdict(list)
    for session, name in enumerate(names):
        if name:
            sessions[name].append(session)
    return {name: np.array(sessions[name]) for name in sorted(sessions, key=_natural)}


def _number(text: str) -> float | None:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if np.isfinite(number) else None


def _natural(name: str) -> tuple[bool, float, str]:
    number = _number(name)
    return number is None, number or 0.0, name.casefold()


def _halves(names: list[str]) -> list[str] | None:
    numbers = {name: _number(name) for name in names if name}
    if None in numbers.values():
        return None
    median = float(np.median([numbers[name] or 0.0 for name in names if name]))
    halves = {"": ""}
    for name, number in numbers.items():
        halves[name] = f"over {median:g}" if (number or 0.0) > median else f"at most {median:g}"
    return [halves[name] for name in names]


def _breakdown(
    column: str, levels: dict[str, Integers], window: Window | None, counts: _Counts, clock: Clock
) -> Breakdown:
    rows = [
        Level(
            name=name,
            sessions=len(sessions),
            groups=len(np.unique(clock.groups[sessions])),
            onsets=round(counts.onsets[sessions].sum()),
            estimate=counts.pooled(sessions, clock.groups, column in LINKING_COLUMNS),
        )
        for name, sessions in levels.items()
    ]
    difference = None
    if len(levels) <= _MOST_LEVELS and column not in LINKING_COLUMNS:
        cells = [
            (group, level, value)
            for level, sessions in enumerate(levels.values())
            for group, value in counts.log_values(sessions, clock.groups).items()
        ]
        floors = np.array([counts.least_variance(sessions) for sessions in levels.values()])
        difference = difference_between(cells, len(levels), floors)
    return Breakdown(column=column, effect=window, levels=tuple(rows), difference=difference)
