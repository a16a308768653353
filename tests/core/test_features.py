import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from lmde_core.annotations.tiers import Annotation
from lmde_core.features.encodings import Encoding
from lmde_core.features.events import Events
from lmde_core.features.frames import FeatureSpace, frame_count, label_frames

ENCODINGS = [
    Encoding(),
    Encoding(shape="step", width=0.5, delay=0.5),
    Encoding(shape="ramp", width=1.0, anchor="end"),
]
tenths = st.integers(-10, 50)


@given(st.lists(st.tuples(tenths, st.integers(1, 20), st.sampled_from("abc")), max_size=8))
def test_frames_equal_a_plain_loop(spans):
    events = Events.of(Annotation(at / 10, (at + length) / 10, cue) for at, length, cue in spans)
    expected = np.zeros((120, 2, 3))
    for at, length, cue in spans:
        start, end = 3 * at, 3 * (at + length)  # in frames
        for frame in range(120 if cue != "c" else 0):
            ramp = 1 - (frame - end) / 30 if 0 <= frame - end < 30 else 0
            row = expected[frame, "ab".index(cue)]
            np.maximum(row, [start <= frame < end, 15 <= frame - start < 30, ramp], out=row)
    frames = FeatureSpace(["a", "b"], ENCODINGS).frames(events, 120)
    assert_allclose(frames.toarray(), expected.reshape(120, 6), rtol=0, atol=1e-9)


def test_a_point_covers_one_frame():
    frames = FeatureSpace(["a"], [Encoding()]).frames(Events.of([Annotation(1, 1, "a")]), 60)
    assert frames.nonzero()[0].tolist() == [30]


def test_labels_are_centred_on_onsets():
    assert frame_count(2.0) == 60
    assert np.flatnonzero(label_frames(np.array([0.0, 1.0]), 60, 0.5)).tolist() == [
        *range(8),
        *range(23, 38),
    ]
