import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from lmde_core.evaluation.peaks import match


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


def test_the_reports_window_follows_the_onset():
    assert match(np.array([0.9, 1.9]), np.array([1.0]), (0, 1)).tolist() == [0, 1]
