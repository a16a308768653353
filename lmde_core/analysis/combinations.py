"""Whether two cues together do more than each alone."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from lmde_core.analysis.certainty import LEVEL, adjusted_p
from lmde_core.analysis.clock import merged, where
from lmde_core.analysis.effects import Cues, RateModels
from lmde_core.analysis.estimates import Combination, Contrast, Effect, Estimate, Window
from lmde_core.analysis.rate_model import WindowFit
from lmde_core.analysis.ratios import Tested, fitted_ratio
from lmde_core.features.cues.table import ACOUSTIC_TIMING, WORD_TIMING

_FIRST, _SECOND, _BOTH = range(3)
_EFFECTS_AN_EXPERT, _STATES_AN_EXPERT = 2, 3
_LEAST_STATE_SECONDS = 0.5  # a shorter cue is over before anyone can respond
_LEAST_EXPECTED = 3.0  # backchannels at the mean rate, with each cue alone and with both


class _Pair(NamedTuple):
    first: Window
    second: Window
    onsets: int
    ratios: list[Estimate]
    over_stronger: Tested
    over_product: Tested


def candidates(effects: Sequence[Effect], cues: Cues) -> list[Window]:
    """The leading supported effects that raise the rate, and what is chosen without a look at the
    backchannels: the first second of a pause, and the commonest lasting cues.
    So no cue is here by luck."""
    windows, taken = list[Window](), Counter[str]()
    for effect in effects:
        window, raises = effect.window, (effect.peak.adjusted.value or 0.0) > 1
        is_new = all((each.expert, each.cue) != (window.expert, window.cue) for each in windows)
        if raises and is_new and not effect.is_timing and taken[window.expert] < _EFFECTS_AN_EXPERT:
            windows.append(window)
            taken[window.expert] += 1
    taken.clear()
    for cue in sorted(cues.values(), key=lambda cue: -len(cue.starts)):
        lasts = np.median(cue.ends - cue.starts) >= _LEAST_STATE_SECONDS
        if lasts and cue.is_state and taken[cue.expert] < _STATES_AN_EXPERT:
            windows.append(Window(expert=cue.expert, cue=cue.cue))
            taken[cue.expert] += 1
    for timing in (WORD_TIMING, ACOUSTIC_TIMING):
        if ("prosody", timing.pause.name) in cues:
            pause = Window(expert="prosody", cue=timing.pause.name, anchor="start", lag_to=1.0)
            return [pause, *windows]
    return windows


def combined(models: RateModels, windows: Sequence[Window], cues: Cues) -> tuple[Combination, ...]:
    """Every pair of different cues that often enough come both together and apart."""
    pairs = []
    for first, second in combinations(windows, 2):
        is_one_cue = (first.expert, first.cue) == (second.expert, second.cue)
        if not is_one_cue and (pair := _pair(models, first, second, cues)):
            pairs.append(pair)
    over_stronger = _judged([pair.over_stronger for pair in pairs])
    over_product = _judged([pair.over_product for pair in pairs])
    found = [
        Combination(
            first=pair.first,
            second=pair.second,
            onsets=pair.onsets,
            first_alone=pair.ratios[_FIRST],
            second_alone=pair.ratios[_SECOND],
            both=pair.ratios[_BOTH],
            over_stronger=stronger,
            over_product=product,
        )
        for pair, stronger, product in zip(pairs, over_stronger, over_product, strict=True)
    ]
    return tuple(sorted(found, key=_evidence))


def _pair(models: RateModels, first: Window, second: Window, cues: Cues) -> _Pair | None:
    clock, own = models.clock, [cues[each.expert, each.cue] for each in (first, second)]
    unknown = merged(*np.vstack([cue.unknown for cue in own]).T)
    spans = [own[0].spans(first, clock), own[1].spans(second, clock), unknown]
    windows = [where(spans, mask) for mask in (0b001, 0b010, 0b011)]
    rate = clock.session_onsets.sum() / clock.session_seconds.sum()
    seconds = [clock.seconds_in(each).sum() for each in windows]
    neither = clock.session_seconds.sum() - sum(seconds) - clock.seconds_in(unknown).sum()
    if rate * min(*seconds, neither) < _LEAST_EXPECTED:
        return None

    def tested(fit: WindowFit, *against: int) -> Tested:
        return fitted_ratio(fit, clock, _BOTH, *against)

    shown = adjusted = models.adjusted.fit([*windows, unknown])
    if own[0].is_timing:
        shown = models.plain.fit([*windows, unknown])
    # The other cue may only come at the likeliest moments of a pause. What it adds to one must
    # therefore also hold with the timing adjusted for.
    over_first = _weaker(tested(shown, _FIRST), tested(adjusted, _FIRST))
    over_second = tested(shown, _SECOND)
    if shown.log_ratios[_FIRST] >= shown.log_ratios[_SECOND]:
        over_stronger = _weaker(over_first, over_second)
    else:
        over_stronger = _weaker(over_second, over_first)
    return _Pair(
        first,
        second,
        round(shown.onsets[:, _BOTH].sum()),
        [fitted_ratio(shown, clock, window).ratio for window in (_FIRST, _SECOND, _BOTH)],
        over_stronger,
        _weaker(tested(shown, _FIRST, _SECOND), tested(adjusted, _FIRST, _SECOND)),
    )


def _weaker(shown: Tested, other: Tested) -> Tested:
    """The first one's ratio, which is only as sure as both are, and only if they agree."""
    if shown.group_p is None or other.group_p is None:
        return Tested(shown.ratio, 1.0, None)
    if ((shown.ratio.value or 0.0) > 1) != ((other.ratio.value or 0.0) > 1):
        return Tested(shown.ratio, 1.0, 1.0)
    return Tested(shown.ratio, max(shown.p, other.p), max(shown.group_p, other.group_p))


def _judged(tests: list[Tested]) -> list[Contrast]:
    adjusted = adjusted_p([test.p for test in tests], [test.group_p for test in tests])
    return [
        Contrast(ratio=test.ratio, p_adjusted=p, supported=p is not None and p < LEVEL)
        for test, p in zip(tests, adjusted, strict=True)
    ]


def _evidence(combination: Combination) -> float:
    contrasts = (combination.over_stronger, combination.over_product)
    return min((each.p_adjusted for each in contrasts if each.p_adjusted is not None), default=2.0)
