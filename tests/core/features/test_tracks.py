import numpy as np
import pytest

from lmde_core.annotations.tiers import Annotation, Series
from lmde_core.features.encodings import read_encodings
from lmde_core.features.events import Events
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.space import FeatureSpace
from lmde_core.features.tracks import Track, at_frames, encoded

NAN = np.nan
TRACK = Track("x", np.array([-2, -1, NAN, NAN, 1, 9]), low=-2, high=2)


def test_a_track_is_a_scaled_column_beside_the_events_and_its_gaps_are_marked():
    session = {"visual": Events.with_tracks([TRACK, Annotation(0, 0.05, "a")], 6)}
    design = ExpertDesign(name="own", takes=["visual/*"], encodings=read_encodings("binary"))
    space = FeatureSpace.learn([design], [session])
    assert space.blocks[0].cues == ("a", "x", "x (no value)")
    [X] = space.frames([session], [6]).as_list()
    columns = [[1, 1, 0, 0, 0, 0], [0, 0.25, 0, 0, 0.75, 1], [0, 0, 1, 1, 0, 0]]
    assert X.toarray().T.tolist() == columns
    assert space.sample(session, 6, np.array([1, 4])).toarray()[:, 1].tolist() == [0.25, 0.75]


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [
        ("step 0.1 0", [0, 0.125, 0.125, 0.25, 0.75, 0.875]),
        ("step 0.1 0.1", [0, 0, 0, 0, 0.125, 0.125]),
        ("step 0.1 -0.1", [0.25, 0.75, 0.875, 0.875, 1, 0]),
        ("ramp 0.1 0", [0, 0.15, 1 / 6, 0.25, 0.75, 0.9]),
    ],
)
def test_a_shape_gives_the_mean_of_the_known_values(encoding, expected):
    found = encoded(TRACK.scaled(6), read_encodings(encoding)[0])
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("cues", "message"),
    [
        ([Track("x", np.zeros(5), 0, 1)], "each of 6 frames"),
        ([Track("x", np.zeros(6), 1, 1)], "below its `high`"),
        ([TRACK, Annotation(0, 1, "x")], "a name of its own"),
    ],
)
def test_a_faulty_track_is_refused(cues, message):
    with pytest.raises(ValueError, match=message):
        Events.with_tracks(cues, 6)


def test_a_series_is_held_briefly():
    found = at_frames(Series(np.array([0.02, 0.05]), np.array([1.0, 2.0])), 0.2)
    np.testing.assert_array_equal(found, [NAN, 1, 2, 2, 2, NAN])
