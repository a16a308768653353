"""Rounding neither splits nor makes a peak."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmde_core.evaluation.peaks import (
    ROUNDING,
    LivePeaks,
    find_peaks,
)

# A few levels, each with ripples on both sides of what counts as rounding.
CURVES = st.builds(
    lambda scale, points: np.array(
        [scale * level * (1 - 3e-6 * ripple) for level, ripple in points], np.float32
    ),
    st.sampled_from([1.0, 1e-3, 1e-12]),
    st.lists(st.tuples(st.sampled_from([0, 0.5, 1, 1, 1]), st.integers(0, 8)), max_size=30),
)


def tops(curve):
    """By the definition, frame by frame: each peak's first frame, last frame and height."""
    curve, found = curve.tolist(), []
    for frame, height in enumerate(curve):
        lower = [other for other, level in enumerate(curve) if level < height * (1 - ROUNDING)]
        before, after = [f for f in lower if f < frame], [f for f in lower if f > frame]
        if before and after:
            top = curve[before[-1] + 1 : after[0]]
            if before[-1] + 1 + top.index(max(top)) == frame:
                found.append((before[-1] + 1, after[0] - 1, height))
    return found


@settings(max_examples=300)
@given(CURVES, st.integers(1, 8))
def test_peaks_equal_their_definition_offline_and_in_pieces(curve, size):
    expected = tops(curve)
    frames, heights = find_peaks(curve)
    assert heights.tolist() == [height for *_, height in expected]
    for frame, (first, last, _) in zip(frames, expected, strict=True):
        assert abs(frame - (first + last) / 2) <= 0.5
    peaks, seen = LivePeaks(), []
    for start in range(0, len(curve), size):
        frames, heights = peaks(curve[start : start + size])
        seen += zip(frames + start, heights, strict=True)
    assert seen == [(last + 1, height) for _, last, height in expected]


@pytest.mark.parametrize("scale", [1, 1e-2, 1e-9])
@pytest.mark.parametrize(
    ("curve", "frames"),
    [
        ([0, 0.9999942, 0.9999938, 0.9999942, 0], [2]),
        ([0.9, 0.1, 0.1000001, 0.1, 0.1000002, 0.1, 0.9], []),
        ([0, 0.5, 0.5000003, 0.5, 0.9, 0], [4]),
        ([0.9999938, 0.9999942, 0], []),
        ([0, 0.9999, 0.9998, 0.9999, 0], [1, 3]),
    ],
)
def test_ripples(curve, frames, scale):
    assert find_peaks(scale * np.array(curve))[0].tolist() == frames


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
