import numpy as np
from numpy.testing import assert_allclose
from scipy import sparse

from lmde_core.optimise.preconditioner import Arrowhead


def test_arrowhead_is_the_exact_inverse_when_rare_features_exclude_each_other():
    random = np.random.default_rng(0)
    words = np.eye(300)[random.integers(300, size=2000)]
    rows = np.c_[random.random((2000, 20)) < 0.5, words]
    weights, vector = random.random(2000), random.normal(size=(320, 2))
    [solved] = Arrowhead(sparse.csr_array(rows), weights, 0.1)(vector.T[None])
    expected = np.linalg.solve(rows.T * weights @ rows + 0.1 * np.eye(320), vector)
    assert_allclose(solved.T, expected, rtol=1e-6, atol=1e-8)
