import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from scipy.stats import ttest_rel

from lmde_core.annotations.tiers import Annotation
from lmde_core.evaluation.baselines import chance, pause_random, ward, ward_random
from lmde_core.evaluation.chunks import Chunks
from lmde_core.evaluation.peaks import Candidates, GroundTruth, find_peaks, match
from lmde_core.evaluation.scores import (
    Criterion,
    FrameScores,
    HitCounts,
    frame_counts,
    score,
    summarise,
)
from lmde_core.evaluation.significance import paired_t_test
from lmde_core.features.cues.speech import speech_events
from lmde_core.features.events import Events
from lmde_core.sequences import ranges


def session(hits, backchannels, duration=60.0):
    return Candidates(
        np.linspace(0.9, 0.1, len(hits)), np.array(hits, float), backchannels, duration
    )


@pytest.mark.parametrize(
    ("curve", "frames"),
    [
        ([0, 1, 0, 2, 0], [1, 3]),
        ([0, 1, 1, 1, 0], [2]),
        ([0, 1, 1, 2, 0], [3]),
        ([3, 1, 1, 2], []),
        ([0.1, 0.1 + 1e-15, 0.1], []),
        ([1], []),
    ],
)
def test_peaks(curve, frames):
    assert find_peaks(np.array(curve, float))[0].tolist() == frames


def test_a_second_peak_in_a_window_is_a_false_alarm_and_edges_count():
    assert match(
        np.array([10.2, 9.9, 20.5, 29.49]), np.array([10.0, 20, 30]), (0.5, 0.5)
    ).tolist() == [
        1,
        0,
        1,
        0,
    ]


@given(
    st.lists(st.integers(0, 60), max_size=12), st.lists(st.integers(0, 60), min_size=1, max_size=8)
)
def test_hits_are_a_maximum_matching_at_every_threshold(times, onsets):
    times, onsets = np.array(times, float), np.sort(onsets).astype(float)
    hits = match(times, onsets, (5, 5))
    for count in range(1, len(times) + 1):
        allowed = csr_array(np.abs(times[:count, None] - onsets) <= 5)
        assert hits[:count].sum() == (maximum_bipartite_matching(allowed) >= 0).sum()


def test_a_small_case_by_hand():
    sessions = [session([1, 0, 1], 2, 60), session([1], 4, 180), session([0, 0], 0, 120)]
    scores = score(sessions, 0.5)  # keeps 2, 1 and 1 predictions
    assert scores.model_dump(exclude=["mean_f_beta", "pooled_f_beta"]) == pytest.approx(
        {
            "sessions": 3,
            "sessions_without_backchannels": 1,
            "backchannels": 6,
            "predictions": 4,
            "hits": 2,
            "predictions_per_minute": 4 / 6,
            "upa": (60 * 1 / 2 + 180 * 1 / 4) / 240,
            "mean_precision": 3 / 4,
            "mean_recall": 3 / 8,
            "mean_f1": (1 / 2 + 2 / 5) / 2,
            "f1_of_means": 1 / 2,
            "pooled_precision": 1 / 2,
            "pooled_recall": 1 / 3,
            "pooled_f1": 2 / 5,
        }
    )


def test_both_f1s_of_the_papers_table_three():
    # Backchannels, hits and predictions that give the table's precision and recall.
    rows = [(1, 1, 32), (1, 1, 20), (2, 1, 32), (4, 2, 26), (5, 3, 33), (8, 5, 48), (16, 11, 39)]
    rows += [(21, 7, 26), (23, 13, 30), (25, 18, 63), (40, 19, 36)]
    scores = score([session([1] * h + [0] * (p - h), n) for n, h, p in rows], 0.0)
    assert scores.mean_f1 == pytest.approx(0.253, abs=5e-4)
    assert scores.f1_of_means == pytest.approx(0.3026, abs=1e-4)


def test_no_predictions_and_no_backchannels():
    assert score([session([], 3)], 0.5).mean_precision == 0
    silent = score([session([0], 0)], 0.5)
    assert (silent.upa, silent.mean_f1, silent.pooled_recall) == (None, None, None)
    assert silent.predictions_per_minute == 1


@given(st.lists(st.lists(st.booleans(), min_size=1, max_size=8), min_size=1, max_size=4))
def test_the_chosen_threshold_beats_every_other(hit_lists):
    sessions = [session(hits, sum(hits) + 1) for hits in hit_lists]
    point = Criterion().best(sessions)
    best = max(score(sessions, height).pooled_f1 for s in sessions for height in s.heights)
    assert (
        score(sessions, point.threshold).pooled_f1
        == pytest.approx(best)
        == pytest.approx(point.score)
    )


def test_chance_hits_at_the_base_rate():
    onsets = np.arange(5.0, 3000, 10)
    assert score(
        [
            chance(
                None,
                GroundTruth(onsets, np.array([[0, 3000]]), (0.5, 0.5)),
                np.random.default_rng(0),
            )
        ],
        0,
    ).upa == pytest.approx(0.1, abs=0.01)


def test_pause_random_fires_only_after_enough_speech():
    words = [(0, 1), (2, 2.5), (4, 5)]
    prosody = Events.of(speech_events(words, 10, 0.1))
    fired = pause_random(
        prosody,
        GroundTruth(np.array([1.0, 2.5, 5.0]), np.array([[0, 10]]), (0.01, 0.01)),
        np.random.default_rng(0),
    )
    assert fired.hits.tolist() == [1, 1]


@pytest.mark.parametrize("average", ["pooled", "mean"])
@given(st.lists(st.lists(st.booleans(), min_size=1, max_size=6), min_size=1, max_size=4))
def test_each_criterion_finds_the_best_f_beta(average, hits):
    sessions = [session(each, sum(each) + n % 2) for n, each in enumerate(hits)]
    reached = [
        getattr(score(sessions, height, 2), f"{average}_f_beta") or 0
        for each in sessions
        for height in each.heights
    ]
    assert Criterion(average=average, beta=2).best(sessions).score == pytest.approx(max(reached))


def test_f_beta_and_frame_scores_of_known_cases():
    assert summarise([HitCounts(4, 2, 2, 2, 60)], beta=2).pooled_f_beta == pytest.approx(
        5 * 0.5 / 4.5
    )
    counts = frame_counts(np.array([0.9, 0.8, 0.7, 0.1]), np.array([True, False, True, True]))
    level = np.argmax(counts[1] == 3)
    assert FrameScores.of(*counts[:, level]).model_dump() == pytest.approx(
        {"precision": 2 / 3, "recall": 2 / 3, "f1": 2 / 3}
    )


def test_the_reports_window_follows_the_onset():
    assert match(np.array([0.9, 1.9]), np.array([1.0]), (0, 1)).tolist() == [0, 1]


def test_wards_rule_and_its_random_twin():
    low = [
        Annotation(*span, "low pitch") for span in [(0.1, 0.4), (1, 1.3), (1.5, 1.7), (2.4, 2.45)]
    ]
    prosody = Events.of(speech_events([(0, 3)], 10, 0.1) + low)
    truth, random = (
        GroundTruth(np.array([1.8]), np.array([[0, 10]]), (0.1, 0.1)),
        np.random.default_rng(0),
    )
    fired = ward(prosody, truth, random)
    assert (fired.times.tolist(), fired.hits.tolist()) == ([pytest.approx(1.81)], [1])
    assert len(ward_random(prosody, truth, random).heights) == 3  # at 1.4, 2.2 and 3.0 s


def tallies(seed, skill):
    hits = np.random.default_rng(seed).binomial(10, skill, 40)
    return [HitCounts(10, 10, hit, hit, 60) for hit in hits.tolist()]


def test_the_t_test_is_scipys():
    a, b = tallies(0, 0.4), tallies(1, 0.35)
    expected = ttest_rel([t.hits for t in a], [t.hits for t in b], alternative="greater").pvalue
    assert paired_t_test(a, b) == pytest.approx(expected)
    assert paired_t_test(a, a) is None


def test_chunks_are_balanced_and_stay_inside_their_sequences():
    labels, lengths = np.zeros(3000, int), np.array([1000, 2000])
    for first in (0, 500, 985, 2000):
        labels[first : first + 15] = 1
    firsts, sizes = Chunks(most=500, sizes=(30, 50), borders=(3, 60), seed=0).draw(labels, lengths)
    marked = [labels[ranges(firsts[[n]], sizes[[n]])].sum() for n in range(len(firsts))]
    assert marked == [15] * 4 + [0] * 4
    assert ((sizes[4:] >= 30) & (sizes[4:] <= 50)).all()
    assert ((firsts < 1000) == (firsts + sizes <= 1000)).all()
