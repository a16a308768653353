import numpy as np
from numpy.testing import assert_allclose

from lmde_core.models.timing import Timing


def test_memory_is_the_exponential_mean_of_each_side():
    values = np.random.default_rng(0).normal(size=(50, 1))
    gaps, kept = np.arange(50)[:, None] - np.arange(50), np.exp(-1 / 15)
    past = np.where(gaps >= 0, (1 - kept) * kept ** np.abs(gaps), 0.0)
    expected = np.hstack([values, past @ values, past.T @ values])
    assert_allclose(Timing(memory=[0.5]).remembered(values), expected)
    assert_allclose(Timing(memory=[0.5], live=True).remembered(values), expected[:, :2])
