import numpy as np
import pytest
from scipy.stats import ttest_1samp, ttest_rel

from lmde_core.evaluation.scores import (
    HitCounts,
    summarise,
)
from lmde_core.evaluation.significance import Jackknife, paired_t_test


def dyads(random, count, skill, spread=0.5):
    """Two sessions a group, which share their length and their luck."""
    hit_counts = []
    for _ in range(count):
        seconds, chance = 120 * random.lognormal(0, spread), random.beta(8 * skill, 8 - 8 * skill)
        for backchannels in 1 + random.poisson(seconds / 8, 2):
            hits = random.binomial(backchannels, chance)
            hit_counts.append(HitCounts(backchannels, backchannels, hits, hits, seconds))
    return hit_counts, Jackknife(np.repeat(range(count), 2))


@pytest.mark.parametrize(("count", "spread"), [(5, 0.0), (5, 0.8), (8, 0.5), (20, 0.5)])
def test_intervals_cover_the_truth_from_five_groups_up(count, spread):
    random, covered = np.random.default_rng(count), []
    for _ in range(1500):
        hit_counts, groups = dyads(random, count, 0.4, spread)
        covered.append([low <= 0.4 <= high for _, (low, high) in groups.intervals(hit_counts)])
    assert ((np.mean(covered, axis=0) >= 0.93) & (np.mean(covered, axis=0) <= 0.97)).all()


def test_with_equal_groups_it_is_students_test():
    hits = np.random.default_rng(0).binomial(100, [[0.4], [0.3]], (2, 7))
    one, other = ([HitCounts(100, 100, hit, hit, 60) for hit in row] for row in hits.tolist())
    expected = ttest_1samp((hits[0] - hits[1]) / 100, 0)
    found = Jackknife(range(7)).estimates(one, other)["upa"]
    assert found.p() == pytest.approx(expected.pvalue, rel=1e-9)
    assert found.interval(-1) == pytest.approx(tuple(expected.confidence_interval()), abs=1e-8)


def test_the_error_is_that_of_scoring_again_without_each_group():
    hit_counts, groups = dyads(np.random.default_rng(1), 6, 0.3)
    hit_counts[3] = HitCounts(0, 4, 0, 0, 50)
    for name, estimate in groups.estimates(hit_counts).items():
        whole = getattr(summarise(hit_counts), name)
        rests = [
            getattr(summarise(hit_counts[: 2 * g] + hit_counts[2 * g + 2 :]), name)
            for g in range(6)
        ]
        assert estimate.value == pytest.approx(whole)
        assert estimate.error**2 == pytest.approx(5 / 6 * sum((r - whole) ** 2 for r in rests))


def test_cross_validation_adds_the_variance_of_lucky_hits():
    random, draws = np.random.default_rng(4), []
    for _ in range(3000):
        onsets, guesses = random.uniform(0, 400, (2, 5, 20, 1))
        draws.append((abs(onsets - guesses.transpose(0, 2, 1)) < 0.5).any(axis=2).mean())
    hit_counts = [HitCounts(20, 20, hits, hits, 400) for hits in (0, 1, 1, 2, 4)]
    held_out, crossed = (Jackknife(range(5), w).estimates(hit_counts)["upa"] for w in (0.0, 1.0))
    assert crossed.error**2 - held_out.error**2 == pytest.approx(0.75 * np.var(draws), rel=0.1)


def test_p_agrees_with_its_interval():
    random, verdicts = np.random.default_rng(2), set()
    for _ in range(200):
        one, groups = dyads(random, 6, 0.4)
        other = [t._replace(best_hits=random.binomial(t.backchannels, 0.25)) for t in one]
        low, high = groups.intervals(one, other).upa
        verdicts.add((groups.estimates(one, other)["upa"].p() < 0.05, low > 0 or high < 0))
    assert verdicts == {(True, True), (False, False)}


def test_four_groups_are_too_few_and_agreement_is_not_certainty():
    nothing = [HitCounts(4, 4, 0, 0, 60)] * 5
    assert Jackknife(range(5)).intervals([*nothing[:4], HitCounts(0, 4, 0, 0, 60)]) is None
    assert Jackknife([0, 0, 1, 2, 3]).intervals(nothing) is None
    assert Jackknife(range(5)).intervals(nothing).upa == (0, pytest.approx(0.139, abs=1e-3))
    assert Jackknife(range(5)).intervals(nothing, nothing).pooled_f1 == (0, 0)


def hit_counts(seed, skill):
    hits = np.random.default_rng(seed).binomial(10, skill, 40)
    return [HitCounts(10, 10, hit, hit, 60) for hit in hits.tolist()]


def test_the_t_test_is_scipys():
    a, b = hit_counts(0, 0.4), hit_counts(1, 0.35)
    expected = ttest_rel([t.hits for t in a], [t.hits for t in b], alternative="greater").pvalue
    assert paired_t_test(a, b) == pytest.approx(expected)
    assert paired_t_test(a, a) is None
