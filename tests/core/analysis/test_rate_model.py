"""The rate model against statsmodels, and its covariates against a plain look at each moment."""

from bisect import bisect_left

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from benchmarks import statsmodels_peer as peer
from benchmarks.effects import PLANTED, planted, simulate
from lmde_core.analysis import adjustment
from lmde_core.analysis.certainty import chance_p, group_error, holm
from lmde_core.analysis.effects import lag_windows


@pytest.fixture(scope="module")
def corpus():
    return simulate(0, 3, planted(3, 1.0))


@pytest.mark.parametrize("every", [1, 4])  # rare cues take other steps to the same optimum
def test_ratios_and_their_errors_equal_those_of_statsmodels(corpus, every, monkeypatch):
    monkeypatch.setattr("lmde_core.analysis.rate_model._RARE_SHARE", 0 if every == 1 else 10)
    models, cues = corpus
    windows = lag_windows(cues["visual", PLANTED].times("start", models.clock)[::every])
    windows = [spans for spans in windows if models.clock.onsets_in(spans).sum()]
    ours, rows = models.adjusted.fit(windows), peer.rows_of(models.adjusted, windows)
    groups = models.clock.groups
    options = {"groups": groups[rows.session], "use_correction": False}
    theirs = peer.fit(rows, peer.design_of(rows), cov_type="cluster", cov_kwds=options)
    count = len(windows)
    assert count >= 8
    assert_allclose(ours.log_ratios, theirs.params[:count], rtol=0, atol=1e-3)
    plain = theirs.normalized_cov_params.to_numpy()[:count, :count]
    assert_allclose(ours.covariance, plain, rtol=0, atol=1e-4)
    pulls = np.array([ours.influence[groups == group].sum(axis=0) for group in set(groups)])
    assert_allclose(np.sqrt((pulls**2).sum(axis=0)), theirs.bse[:count], rtol=0, atol=1e-3)


def test_each_moment_has_the_levels_that_its_own_past_and_future_give(corpus):
    clock, segments = corpus[0].clock, corpus[0].adjusted.segments
    assert_allclose((segments.ends - segments.starts).sum(), clock.session_seconds.sum(), rtol=1e-9)
    session, random, seen = clock.sessions[1], np.random.default_rng(0), {}
    changes = session.speech.ravel().tolist()
    for time in random.uniform(changes[2], changes[-1], 3000):
        following = bisect_left(changes, time)
        since, until = time - changes[following - 1], changes[following] - time
        earlier = [onset for onset in session.onsets if onset < time]
        state = [bisect_left(adjustment._SINCE_BACKCHANNEL, time - max(earlier, default=-99))]
        if following % 2 == 0:  # a pause
            length = changes[following - 1] - changes[following - 2]
            state += ["pause", bisect_left(adjustment._INTO_PAUSE, since)]
            state.append(bisect_left(adjustment._SPEECH_LENGTHS, length))
        else:
            state += ["speech", bisect_left(adjustment._INTO_SPEECH, since)]
            state.append(bisect_left(adjustment._SINCE_PAUSE_BEGAN, time - changes[following - 2]))
        state.append(bisect_left(adjustment._UNTIL_CHANGE, until))
        levels = segments.levels[np.searchsorted(segments.starts, time + clock.origins[1]) - 1]
        assert seen.setdefault(tuple(state), tuple(levels)) == tuple(levels)
    assert len(set(seen.values())) == len(seen) > 300


def test_equal_groups_give_the_t_interval_and_unequal_ones_count_as_fewer():
    values = np.random.default_rng(0).normal(0.5, 1, 7)
    influence = (values - values.mean()) / 7
    error, expected = group_error(influence, np.ones(7), np.arange(7)), stats.ttest_1samp(values, 0)
    assert_allclose(error.p(values.mean()), expected.pvalue, rtol=1e-9)
    assert_allclose(values.mean() + error.margin(), expected.confidence_interval().high, rtol=1e-9)
    shares = np.array([70, 5, 5, 5, 5, 5, 5]) / 100
    residuals = (np.diag(shares) - np.outer(shares, shares)) / (1 - shares)[:, None]
    freedom = np.trace(residuals) ** 2 / np.trace(residuals @ residuals)
    assert_allclose(group_error(influence, shares, np.arange(7)).freedom, freedom, rtol=1e-9)
    assert group_error(influence, np.ones(7), np.arange(7) % 2) is None


def test_p_values_are_poissons_and_holms():
    assert_allclose(chance_p(12, 2.0, 1 / 12), 2 * stats.poisson.sf(11, 2.0), rtol=1e-9)
    assert_allclose(chance_p(0, 9.0, 1.0), 2 * np.exp(-9), rtol=1e-9)
    assert chance_p(12, 2.0, 1 / 3) > 1000 * chance_p(12, 2.0, 1 / 12)
    assert_allclose(holm(np.array([0.04, 0.01, 0.03, 0.5])), [0.09, 0.04, 0.09, 0.5], rtol=1e-9)
