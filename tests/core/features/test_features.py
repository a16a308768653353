import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from lmde_core.annotations.tiers import Annotation
from lmde_core.errors import InputError
from lmde_core.features.encodings import TEMPLATES, Encoding, read_encodings, write_encodings
from lmde_core.features.events import Events
from lmde_core.features.frames import frame_count, label_frames
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.space import Block, FeatureSpace

ENCODINGS = [
    Encoding(),
    Encoding(shape="step", width=0.5, delay=0.5),
    Encoding(shape="ramp", width=1.0, anchor="end"),
]
tenths = st.integers(-10, 50)


def design(name, encodings=ENCODINGS[:1]):
    return ExpertDesign(name=name, takes=(f"{name}/*",), encodings=encodings)


def frames_of(events, cues, encodings, length):
    space = FeatureSpace(blocks=[Block(design=design("visual", encodings), cues=cues)])
    return space.frames([{"visual": events}], [length]).as_list()[0]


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
    frames = frames_of(events, ["a", "b"], ENCODINGS, 120)
    assert_allclose(frames.toarray(), expected.reshape(120, 6), rtol=0, atol=1e-9)


def test_a_point_covers_one_frame():
    frames = frames_of(Events.of([Annotation(1, 1, "a")]), ["a"], [Encoding()], 60)
    assert frames.nonzero()[0].tolist() == [30]


def test_labels_are_centred_on_onsets():
    assert frame_count(2.0) == 60
    assert np.flatnonzero(label_frames(np.array([0.0, 1.0]) - 0.25, 60, 0.5)).tolist() == [
        *range(8),
        *range(23, 38),
    ]


def test_early_fusion_marks_a_missing_expert():
    events = Events.of([Annotation(0, 1, "a")])
    sessions = [{"visual": events, "lexical": events}, {"visual": events}]
    space = FeatureSpace.learn([design("visual"), design("lexical")], sessions)
    rows = [frames.toarray()[0].tolist() for frames in space.frames(sessions, [3, 3]).as_list()]
    assert rows == [[1, 1, 0, 0], [1, 0, 0, 1]]


def test_encodings_as_text():
    encodings = read_encodings("Templates; step 0,25 0.5 END")
    assert encodings == [*TEMPLATES, Encoding(shape="step", width=0.25, delay=0.5, anchor="end")]
    assert (len(TEMPLATES), write_encodings(encodings)) == (13, "templates, step 0.25 0.5 end")
    for text in ("wave 1", "ramp 1 2 3", "step 0"):
        with pytest.raises(InputError, match="must be a shape"):
            read_encodings(text)
