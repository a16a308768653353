"""How the rate of backchannels changes around the starts and ends of cues."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby

import numpy as np

from lmde_core.analysis.certainty import LEVEL, adjusted_p
from lmde_core.analysis.clock import SLACK, Clock, merged, where
from lmde_core.analysis.cues import Occurrences
from lmde_core.analysis.estimates import (
    LAG_BINS,
    Anchor,
    Effect,
    Example,
    LagCurve,
    LagEffect,
    Window,
)
from lmde_core.analysis.rate_model import RateModel, WindowFit
from lmde_core.analysis.ratios import fitted_ratio, raw_ratio
from lmde_core.arrays import Floats

_EXAMPLES = 8
_TWIN_SHARE, _TWIN_SECONDS = 0.9, 0.02

Cues = Mapping[tuple[str, str], Occurrences]  # by expert and name


class RateModels:
    """Speech and pauses cannot be adjusted for themselves, so they have a model without timing."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.has_timing = any(session.speech is not None for session in clock.sessions)

    @cached_property
    def plain(self) -> RateModel:
        return RateModel(self.clock, with_timing=False)

    @cached_property
    def adjusted(self) -> RateModel:
        return RateModel(self.clock, with_timing=True) if self.has_timing else self.plain

    def fit(self, cue: Occurrences, windows: Sequence[Floats]) -> WindowFit:
        """Time in which the cue's input is missing gets a rate of its own."""
        model = self.plain if cue.is_timing else self.adjusted
        return model.fit([*windows, cue.unknown] if len(cue.unknown) else windows)


def lag_windows(times: Floats) -> list[Floats]:
    return [merged(times + first, times + last) for first, last in LAG_BINS]


def lag_curve(models: RateModels, cue: Occurrences, anchor: Anchor) -> LagCurve:
    """All lags are fitted together, so that a cue that repeats does not smear its effect."""
    clock = models.clock
    times = cue.times(anchor, clock)
    windows = lag_windows(times)
    fit = models.fit(cue, windows)
    known_onsets = clock.session_onsets - clock.onsets_in(cue.unknown)
    known_seconds = clock.session_seconds - clock.seconds_in(cue.unknown)
    lags = []
    for number, (first, last) in enumerate(LAG_BINS):
        spans = where([windows[number], cue.unknown], 0b01) if len(cue.unknown) else windows[number]
        onsets, seconds = clock.onsets_in(spans), clock.seconds_in(spans)
        others = (known_onsets - onsets, known_seconds - seconds)
        ratio, p, group_p = fitted_ratio(fit, clock, number)
        lags.append(
            LagEffect(
                lag_from=first,
                lag_to=last,
                onsets=round(onsets.sum()),
                seconds=seconds.sum(),
                raw=raw_ratio(onsets, seconds, *others, clock.groups),
                adjusted=ratio,
                p=p,
                group_p=group_p,
            )
        )
    return LagCurve(
        expert=cue.expert,
        cue=cue.cue,
        anchor=anchor,
        occurrences=len(times),
        groups=len(np.unique(clock.groups[clock.session_at(times)])),
        is_timing=cue.is_timing,
        lags=tuple(lags),
    )


def judged(curves: Sequence[LagCurve]) -> tuple[LagCurve, ...]:
    """With every p adjusted for all of their lags."""
    lags = [lag for curve in curves for lag in curve.lags]
    verdicts = iter(adjusted_p([lag.p for lag in lags], [lag.group_p for lag in lags]))

    def with_verdict(lag: LagEffect) -> LagEffect:
        p = next(verdicts)
        supported = p is not None and p < LEVEL and not lag.is_before_cue
        return lag.model_copy(update={"p_adjusted": p, "supported": supported})

    return tuple(
        curve.model_copy(update={"lags": tuple(map(with_verdict, curve.lags))}) for curve in curves
    )


def supported_effects(curves: Sequence[LagCurve], cues: Cues, clock: Clock) -> tuple[Effect, ...]:
    """With the most evidence first, and each only once however many cues share its times."""
    found = sorted((effect for curve in curves for effect in _runs(curve)), key=_rank)
    kept: list[tuple[Effect, Floats]] = []
    for effect in found:
        window = effect.window
        assert window.anchor is not None
        times = cues[window.expert, window.cue].times(window.anchor, clock)
        for place, (earlier, their_times) in enumerate(kept):
            if _overlap(window, earlier.window) and _are_twins(times, their_times):
                twins = (*earlier.twins, window)
                kept[place] = (earlier.model_copy(update={"twins": twins}), their_times)
                break
        else:
            examples = _examples(times, effect.peak, clock)
            kept.append((effect.model_copy(update={"examples": examples}), times))
    return tuple(effect for effect, _ in kept)


def _direction(lag: LagEffect) -> int:
    return int(np.sign((lag.adjusted.value or 0.0) - 1))


def _runs(curve: LagCurve) -> Iterator[Effect]:
    just_before = [lag for lag in curve.lags if lag.is_before_cue][-1]
    is_changed_before = just_before.p_adjusted is not None and just_before.p_adjusted < LEVEL
    for direction, run in groupby(curve.lags, lambda lag: _direction(lag) if lag.supported else 0):
        lags = list(run)
        if direction:
            window = Window(
                expert=curve.expert,
                cue=curve.cue,
                anchor=curve.anchor,
                lag_from=lags[0].lag_from,
                lag_to=lags[-1].lag_to,
            )
            yield Effect(
                window=window,
                peak=min(lags, key=_evidence),
                is_timing=curve.is_timing,
                is_anticipated=is_changed_before and _direction(just_before) == direction,
            )


def _evidence(lag: LagEffect) -> tuple[float, float]:
    """Lower is stronger. The p of very strong effects is zero in floating point."""
    return lag.p, -lag.onsets * abs(np.log(lag.adjusted.value or 1.0))


def _rank(effect: Effect) -> tuple[float, float, bool]:
    return *_evidence(effect.peak), effect.window.anchor == "end"


def _overlap(one: Window, other: Window) -> bool:
    return one.lag_from < other.lag_to and other.lag_from < one.lag_to


def _are_twins(one: Floats, other: Floats) -> bool:
    most = max(len(one), len(other))
    if min(len(one), len(other)) < _TWIN_SHARE * most:
        return False
    near = np.searchsorted(other, one + _TWIN_SECONDS) > np.searchsorted(other, one - _TWIN_SECONDS)
    return bool(np.count_nonzero(near) >= _TWIN_SHARE * most)


def _examples(times: Floats, lag: LagEffect, clock: Clock) -> tuple[Example, ...]:
    """Spread evenly over the corpus, and so not picked for how well they show the effect."""
    following = np.searchsorted(clock.onsets + SLACK, times + lag.lag_from)
    onsets = np.append(clock.onsets, np.inf)[following]
    hits = np.flatnonzero(onsets + SLACK < times + lag.lag_to)
    chosen = hits[np.linspace(0, len(hits) - 1, min(len(hits), _EXAMPLES)).astype(int)]
    sessions = clock.session_at(times[chosen])
    origins = clock.origins[sessions]
    return tuple(
        Example(session=session, cue_time=round(time, 3), onset=round(onset, 3))
        for session, time, onset in zip(
            sessions.tolist(), times[chosen] - origins, onsets[chosen] - origins, strict=True
        )
    )
