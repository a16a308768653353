"""Effects, combinations and conditions on simulated listeners whose rates are known."""

from dataclasses import replace

import numpy as np
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats.oneway import anova_oneway

from benchmarks.effects import PLANTED, in_window, planted, simulate
from lmde_core.analysis.combinations import combined
from lmde_core.analysis.conditions import breakdowns
from lmde_core.analysis.differences import difference_between
from lmde_core.analysis.effects import judged, lag_curve, supported_effects
from lmde_core.analysis.estimates import Window


def curves_of(models, cues):
    return judged([lag_curve(models, cue, "start") for cue in cues.values()])


def test_only_the_planted_effect_is_supported_though_other_cues_come_with_pauses():
    models, cues = simulate(1, 16, planted(3, 1.0))
    curves, clock = curves_of(models, cues), models.clock
    [effect] = supported_effects(curves, cues, clock)
    assert (effect.window.cue, effect.window.lag_from, effect.window.lag_to) == (PLANTED, 1, 1.5)
    assert effect.peak.adjusted.low < 3 < effect.peak.adjusted.high
    [at_pauses] = [curve.lags[4] for curve in curves if curve.cue == "at pauses"]
    assert at_pauses.raw.low > 2 > at_pauses.adjusted.high
    for example in effect.examples:
        assert 1 <= example.onset - example.cue_time <= 1.5
        assert np.abs(clock.sessions[example.session].onsets - example.onset).min() < 1e-3

    starts = cues["visual", PLANTED].starts
    moments = np.concatenate([np.arange(first, last, 0.002) for first, last in clock.scored])
    time, hits = (in_window(each, starts, 1, 1.5).mean() for each in (moments, clock.onsets))
    assert_allclose(effect.peak.raw.value, hits / time / ((1 - hits) / (1 - time)), rtol=2e-3)


def test_a_rise_before_a_cue_is_not_its_effect():
    models, cues = simulate(2, 12, planted(4, -1.0))
    lags = curves_of(models, cues)[0].lags
    assert lags[2].p_adjusted < 0.01
    assert not any(lag.supported for lag in lags)


def test_sessions_that_lack_a_cues_input_change_neither_of_its_ratios():
    models, cues = simulate(3, 10, planted(4, 0.5))
    cue, clock = cues["visual", PLANTED], models.clock
    kept = cue.starts[cue.starts < clock.origins[10]]
    lacking = replace(cue, starts=kept, ends=kept, unknown=clock.scored[10:])
    found = lag_curve(models, lacking, "start").lags[5]
    alone = type(models)(type(clock)(clock.sessions[:10]))
    expected = lag_curve(alone, replace(cue, starts=kept, ends=kept), "start").lags[5]
    assert_allclose(found.raw.value, expected.raw.value, rtol=1e-6)
    assert_allclose(found.adjusted.value, expected.adjusted.value, rtol=0.1)


def test_two_groups_give_no_interval_and_no_finding():
    lag = curves_of(*simulate(4, 2, planted(8, 0.5)))[0].lags[5]
    assert lag.adjusted.value > 4
    assert (lag.adjusted.low, lag.p_adjusted, lag.supported) == (None, None, False)


def test_cues_that_act_only_together_are_told_from_those_that_do_not():
    def together(times, cues):
        both = in_window(times, cues[PLANTED], 0, 2) & in_window(times, cues["other"], 0, 2)
        return np.where(both, 4, 1)

    models, cues = simulate(5, 16, together)
    names = (PLANTED, "other", "third")
    windows = [Window(expert="visual", cue=name, anchor="start", lag_to=2) for name in names]
    first, *others = combined(models, windows, cues)
    assert (first.first.cue, first.second.cue) == names[:2]
    assert first.over_stronger.supported
    assert first.over_product.supported
    assert first.both.low < 4 < first.both.high
    assert [each.over_stronger.supported for each in others] == [False, False]


def test_a_condition_that_changes_an_effect_is_found():
    sessions = iter(range(1000))

    def in_every_other_session(times, cues):
        return planted(6 if next(sessions) % 2 else 1, 0.5)(times, cues)

    models, cues = simulate(6, 24, in_every_other_session)
    clock = models.clock
    columns = [{"seen": ["no", "Yes", "NO", "yes"][n % 4]} for n in range(len(clock.sessions))]
    rates, effect = breakdowns(models, columns, curves_of(models, cues), cues)
    assert [level.name for level in rates.levels] == ["no", "Yes"]
    expected = 60 * clock.session_onsets[::2].sum() / clock.session_seconds[::2].sum()
    assert_allclose(rates.levels[0].estimate.value, expected, rtol=1e-9)
    without, seen = (level.estimate for level in effect.levels)
    assert without.low < 1 < without.high < seen.low < 6 < seen.high
    assert effect.difference.p_adjusted < 0.01


def with_onsets(models, onsets):
    clock = models.clock
    sessions = [replace(each, onsets=own) for each, own in zip(clock.sessions, onsets, strict=True)]
    return type(models)(type(clock)(sessions))


def test_a_condition_that_only_thins_the_backchannels_changes_no_effect():
    models, cues = simulate(7, 40, planted(3, 0.5))
    clock, rng, p = models.clock, np.random.default_rng(0), []
    columns = [{"shy": str(group % 2)} for group in clock.groups]
    for _ in range(20):
        kept = [
            each.onsets[rng.random(len(each.onsets)) < (0.05 if each.group % 2 else 1)]
            for each in clock.sessions
        ]
        thinned = with_onsets(models, kept)
        rates, effect = breakdowns(thinned, columns, curves_of(thinned, cues), cues)
        first, second = (level.estimate.value for level in effect.levels)
        assert rates.difference.p < 0.001
        if second:
            assert_allclose(effect.difference.ratio.value, second / first, rtol=1e-6)
        p.append(effect.difference.p)
    assert np.count_nonzero(np.array(p) < 0.05) <= 3


def test_a_cue_that_brings_every_backchannel_is_found():
    models, cues = simulate(8, 8, planted(20, 1.0))
    clock, starts = models.clock, cues["visual", PLANTED].starts
    kept = [
        each.onsets[in_window(each.onsets + origin, starts, 1, 1.5)]
        for each, origin in zip(clock.sessions, clock.origins, strict=True)
    ]
    perfect = with_onsets(models, kept)
    lag = curves_of(perfect, cues)[0].lags[6]
    assert lag.supported
    assert 20 < lag.adjusted.low < lag.adjusted.value / 5


def test_differences_are_t_tests_and_anovas_on_groups():
    one, other, third = np.random.default_rng(0).normal([[0], [1], [0]], 1, (3, 6))
    paired = [(n, level, v) for level, own in enumerate([one, other]) for n, v in enumerate(own)]
    found, expected = difference_between(paired, 2), stats.ttest_rel(other, one)
    assert found.design == "within groups"
    assert_allclose(found.p, expected.pvalue, rtol=1e-9)
    assert_allclose(np.log(found.ratio.low), expected.confidence_interval().low, rtol=1e-9)
    values = np.concatenate([one, other, third])
    found = difference_between([(n, n // 6, value) for n, value in enumerate(values)], 3)
    assert found.design == "between groups"
    assert_allclose(found.p, anova_oneway([one, other, third], use_var="unequal").pvalue, rtol=1e-9)
    found = difference_between([(n, int(n >= 4), value) for n, value in enumerate(values)], 2)
    expected = stats.ttest_ind(values[4:], values[:4], equal_var=False)
    assert_allclose(found.p, expected.pvalue, rtol=1e-9)
    assert_allclose(np.log(found.ratio.low), expected.confidence_interval().low, rtol=1e-9)
    assert difference_between([(n, int(n > 0), value) for n, value in enumerate(values)], 2) is None
    assert difference_between(paired[:2] + paired[6:8], 2) is None
