import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from lmde_core.chain.lanes import LANES, lane_array
from lmde_core.chain.packing import Packing
from lmde_core.chain.recursions import exponentiate


def test_vector_exponential_is_accurate():
    scores, shifts = lane_array(500, 2), lane_array(500)
    gaps = -np.geomspace(1e-9, 299, 500 * LANES).reshape(500, LANES)
    scores[:, 1] = gaps
    exponentiate((0, 0), scores, shifts)
    assert_allclose(scores[:, 1], np.exp(gaps), rtol=1e-13, atol=0)


@given(st.lists(st.integers(1, 3000), min_size=1, max_size=40))
def test_packing_gives_every_frame_its_own_place_inside_one_batch(lengths):
    packing = Packing(lengths)
    owners = packing.pack(np.repeat(np.arange(len(lengths)) + 1, lengths))
    assert np.bincount(owners.ravel(), minlength=1).tolist() == [packing.padding, *lengths]
    assert not any(packing.linked[batch.start].any() for batch in packing.batches)
