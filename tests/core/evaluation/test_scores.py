import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmde_core.evaluation.peaks import Candidates
from lmde_core.evaluation.scores import (
    Criterion,
    FrameScores,
    HitCounts,
    frame_counts,
    score,
    summarise,
)


def session(hits, backchannels, duration=60.0):
    return Candidates(
        np.linspace(0.9, 0.1, len(hits)), np.array(hits, float), backchannels, duration
    )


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
