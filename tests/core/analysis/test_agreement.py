import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from lmde_core.analysis.agreement import CodedSession, coder_agreement
from lmde_core.analysis.agreement_results import AgreementSettings
from lmde_core.analysis.kappa import cohens_kappa
from lmde_core.analysis.matching import matched_onsets
from lmde_core.annotations.tiers import Annotation
from lmde_core.errors import InputError


def coded(first, second, covered=((0, 20),), group=0):
    tiers = [[Annotation(*event) for event in tier] for tier in (first, second)]
    return CodedSession(*tiers, covered, group)


def agreement(*sessions, **settings):
    return coder_agreement(sessions, AgreementSettings(**settings))


def best_of_all_matchings(first, second, tolerance):
    if not first:
        return 0, 0
    options = [best_of_all_matchings(first[1:], second, tolerance)]
    for n, time in enumerate(second):
        if abs(time - first[0]) <= tolerance:
            rest = second[:n] + second[n + 1 :]
            size, closeness = best_of_all_matchings(first[1:], rest, tolerance)
            options.append((size + 1, closeness - abs(time - first[0])))
    return max(options)


def test_the_matching_is_the_best_of_all_and_symmetric():
    random = np.random.default_rng(0)
    for _ in range(300):
        first, second = (sorted(random.integers(0, 25, random.integers(7)).tolist()) for _ in "ab")
        times = [[tenths / 10 for tenths in each] for each in (first, second)]
        pairs = matched_onsets(*times, 0.5)
        found = len(pairs), -sum(abs(first[i] - second[j]) for i, j in pairs)
        assert found == best_of_all_matchings(first, second, 5)
        assert len({i for i, _ in pairs}) == len({j for _, j in pairs}) == len(pairs)
        assert [(j, i) for i, j in matched_onsets(*times[::-1], 0.5)] == pairs


def test_a_crowd_of_onsets_is_refused():
    with pytest.raises(InputError, match="lower it"):
        matched_onsets([1.0] * 1000, [1.0] * 1000, 0.5)


def test_scores_worked_out_by_hand():
    first = [(1, 2, "nod"), (5, 6, "nod"), (10, 11, "shake"), (15, 16, "nod")]
    second = [(1.2, 2, "Nod"), (4.9, 6.3, "shake"), (10.5, 11, "shake")]
    found = agreement(coded(first, second))
    scores = found.overall
    assert (scores.first_events, scores.second_events, scores.matched) == (4, 3, 3)
    assert scores.f1.value == pytest.approx(6 / 7)
    assert (scores.first_matched.value, scores.second_matched.value) == (0.75, 1)
    assert scores.time_agreement.value == pytest.approx(17.9 / 20)
    chance = (4 * 2.7 + 16 * 17.3) / 400
    assert scores.kappa.value == pytest.approx((17.9 / 20 - chance) / (1 - chance))
    assert scores.label_agreement.value == pytest.approx(2 / 3)
    assert scores.label_kappa.value == pytest.approx(0.4)
    onset, offset = scores.onset, scores.offset
    assert (onset.mean.value, onset.median_absolute, onset.sd) == pytest.approx((0.2, 0.2, 0.3))
    assert (offset.mean.value, offset.median_absolute) == pytest.approx((0.1, 0))
    assert [(each.kind, each.start) for each in found.disagreements] == [
        ("label", 4.9),
        ("only first", 15),
    ]
    assert scores.f1.low is None
    assert found.sessions == (scores,)


def test_kappa_is_scikit_learns_on_fine_bins():
    """With overlaps, points, and time that is not covered."""
    random = np.random.default_rng(1)
    middles = np.arange(2000) / 100 + 0.005
    kept = (middles > 1) & ((middles < 8) | (middles > 11))
    sessions, bins = [], ([], [])
    for _ in range(3):
        tiers = []
        for own in bins:
            starts, lengths = random.integers(0, 2000, 12) / 100, random.integers(0, 4, 12) * 0.4
            labels = random.choice([1, 2], 12)
            tiers.append(list(zip(starts, starts + lengths, map(str, labels), strict=True)))
            codes = np.zeros(2000, int)
            for start, length, label in zip(starts, lengths, labels, strict=True):
                codes[(middles > start) & (middles < start + (length or 0.3))] |= label
            own.extend(codes[kept])
        sessions.append(coded(*tiers, covered=[(1, 8), (11, 20)]))
    scores = agreement(*sessions, point_width=0.3).overall
    first, second = map(np.array, bins)
    assert scores.seconds == pytest.approx(48)
    assert scores.kappa_by_label.value == pytest.approx(cohen_kappa_score(first, second))
    assert scores.kappa.value == pytest.approx(cohen_kappa_score(first > 0, second > 0))


def test_a_sessions_influence_is_kappas_derivative():
    random = np.random.default_rng(2)
    tables = [{(a, b): random.uniform(1, 9) for a in "xyz" for b in "xy"} for _ in range(3)]
    heavier = {cell: size * (1 + 1e-6) for cell, size in tables[0].items()}
    change = cohens_kappa([heavier, *tables[1:]]).value - cohens_kappa(tables).value
    assert cohens_kappa(tables).influence[0] == pytest.approx(change / 1e-6, rel=1e-4)


def test_intervals_count_groups_and_not_sessions():
    lags = [0.1, 0.2, 0.4, -0.1]
    sessions = [coded([(1, 2, "")], [(1 + lag, 2, "")], group=n) for n, lag in enumerate(lags)]
    for copies in (sessions, sessions * 3):
        mean = agreement(*copies).overall.onset.mean
        expected = stats.ttest_1samp(lags, 0).confidence_interval()
        assert (mean.low, mean.high) == pytest.approx(tuple(expected))
    assert agreement(*sessions).overall.f1.low < 1
    assert agreement(*sessions[:2] * 3).overall.f1.low is None


def test_only_the_chosen_labels_in_covered_time_count():
    first = [(1, 1, "nod"), (3, 3, "smile"), (12, 12, "nod"), (10, 10, "nod")]
    found = agreement(coded(first, [(1.1, 2, "NOD")], [(0, 10)]), labels=["Nod"])
    assert (found.overall.first_events, found.overall.matched, found.points) == (2, 1, 2)
    assert found.overall.offset.pairs == 0
    assert not found.compares_labels


def test_different_vocabularies_are_no_disagreement():
    found = agreement(coded([(1, 2, "nod"), (4, 5, "shake")], [(1, 2, "1"), (4, 5, "2")]))
    assert (found.overall.kappa.value, found.overall.kappa_by_label.value) == (1, None)
    assert found.disagreements == ()


def test_without_events_the_scores_are_unknown_and_with_one_coders_they_are_zero():
    found = agreement(coded([], []), coded([(1, 2, "")], []), coded([], [], covered=[]))
    assert [each.f1.value for each in found.sessions] == [None, 0, None]
    assert [each.kappa.value for each in found.sessions] == [None, pytest.approx(0), None]


def test_a_coder_with_one_label_has_a_kappa_of_zero_and_no_interval():
    first, second = [(1, 2, "nod"), (4, 5, "nod")], [(1, 2, "nod"), (4, 5, "shake")]
    scores = agreement(*(coded(first, second, group=n) for n in range(4))).overall
    assert (scores.label_kappa.value, scores.label_kappa.low) == (0, None)
    assert scores.label_agreement.low < scores.label_agreement.value == 0.5
