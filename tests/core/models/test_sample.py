import numpy as np
import pytest
from numpy.testing import assert_allclose

from lmde_core.models.sample import thinned


@pytest.mark.parametrize("frames", [3000, 1_500_000, 11_000_000])
def test_thinning_keeps_the_labels_shares(frames):
    labels = (np.arange(frames) % 300 < 15) * 1
    kept, weights = thinned(labels)
    assert len(kept) <= 250_000
    assert_allclose(np.average(labels[kept], weights=weights), 0.05, rtol=0.01)
