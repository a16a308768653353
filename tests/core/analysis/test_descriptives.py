import numpy as np
import pytest

from lmde_core.analysis.clock import Observed
from lmde_core.analysis.descriptives import Spread, describe
from lmde_core.analysis.frames import frames_of, in_lag_bins

SPEECH = np.array([[1.0, 4], [5, 9], [12, 22]])
TALK = Observed(0, 30, np.array([[0.0, 20]]), np.array([0.5, 2, 4.5, 10.5]), SPEECH)
NO_WORDS = Observed(1, 60, np.array([[0.0, 60]]), np.array([3.0]), None)
NO_BACKCHANNELS = Observed(2, 40, np.array([[0.0, 40]]), np.zeros(0), np.array([[0.0, 10]]))


def test_each_measure_is_that_worked_out_by_hand():
    ends = [np.array([0.5, 2.5, 5.5, 12]), np.array([4.0]), np.zeros(0)]
    found = describe([TALK, NO_WORDS, NO_BACKCHANNELS], ends, ["Al", "Al", None])
    expected = {
        "recorded": [30, 60, 40],
        "counted": [20, 60, 40],
        "talk": [15, 10],
        "talk share": [0.75, 0.25],
        "backchannels": [4, 1, 0],
        "session rate": [12, 1, 0],
        "listener rate": [3.75],
        "overlap share": [0.25],
        "duration": [0.5, 1, 1.5, 1],
        "latency": [0.5, 1.5],
        "speech": [3, 4, 10, 10],
        "pause": [1, 3],
    }
    assert found.spreads == {name: Spread.of(np.array(own)) for name, own in expected.items()}


def test_a_spread_has_the_samples_deviation():
    assert Spread.of(np.array([1.0, 2, 6])).model_dump() == pytest.approx(
        {"count": 3, "mean": 3, "sd": 7**0.5, "median": 2, "minimum": 1, "maximum": 6}
    )
    assert Spread.of(np.array([1.0])).sd is None


def test_frames_hold_the_counted_time_and_only_earlier_backchannels():
    session = Observed(0, 1, np.array([[0.15, 0.5]]), np.array([0.3]), np.array([[0.2, 0.4]]))
    expected = [
        [0.1, 0.2, 0.3, 0.4],
        [0.05, 0.1, 0.1, 0.1],
        [0, 0, 1, 0],
        [0, 1, 1, 0],
        [np.nan, 0.05, 0.15, 0.05],
        [np.nan, np.nan, np.nan, 0.15],
    ]
    np.testing.assert_allclose(frames_of(session), expected, atol=1e-9)


def test_a_time_is_in_the_lag_bin_of_every_anchor():
    anchors, times = np.array([3.0, 3.2, 4.5]), np.arange(0, 9, 0.25)
    for number, holds in enumerate(in_lag_bins(anchors, times)):
        low = number / 2 - 2
        assert list(holds) == [any(low <= t - at < low + 0.5 for at in anchors) for t in times]
