import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import logsumexp

from lmde_core.chain.lattice import Lattice, Parameters
from lmde_core.chain.likelihood import Likelihood
from lmde_core.sequences import Sequences
from tests.core.reference import enumerate_paths, log_space

SHAPES = [(2, 1), (3, 1), (2, 2), (2, 3)]  # labels, hidden states
FORMS = [np.asarray, sparse.csr_array]
seeds = st.integers(0, 2**32 - 1)


def problem(seed, lengths, labels, hidden, features=3):
    random = np.random.default_rng(seed)
    states = labels * hidden
    rows = random.normal(size=(4, features)) * (random.random((4, features)) < 0.7)
    X = [rows[random.integers(4, size=length)] for length in lengths]
    y = [random.integers(labels, size=length) for length in lengths]
    weights = random.normal(size=(features, states))
    return X, y, Parameters(weights, random.normal(size=(states, states)))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("labels", "hidden"), SHAPES)
@given(seed=seeds, lengths=st.lists(st.integers(1, 4), min_size=1, max_size=12))
def test_partition_marginals_and_likelihood_equal_enumeration(form, labels, hidden, seed, lengths):
    X, y, parameters = problem(seed, lengths, labels, hidden)
    lattice = Lattice([form(x) for x in X])
    log_partition = labelled = 0.0
    for x, truth, marginals in zip(X, y, lattice.marginals(parameters), strict=True):
        paths, scores = enumerate_paths(x, *parameters)
        log_partition += logsumexp(scores)
        labelled += logsumexp(scores[(paths // hidden == truth).all(axis=1)])
        probabilities = np.exp(scores - logsumexp(scores))
        expected = [np.bincount(states, probabilities) for states in paths.T]
        assert_allclose(marginals, expected, rtol=1e-10, atol=1e-14)
    assert_allclose(lattice.log_partition(parameters).value, log_partition, rtol=0, atol=1e-10)
    value, _ = Likelihood(lattice, np.concatenate(y), labels, hidden)(parameters.flat())
    assert_allclose(value, log_partition - labelled, rtol=0, atol=1e-10)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("labels", "hidden"), SHAPES)
def test_gradient_equals_finite_differences(form, labels, hidden):
    X, y, parameters = problem(0, [1, 2, 7, 40, 1100, *[600] * 9], labels, hidden)
    likelihood = Likelihood(Lattice([form(x) for x in X]), np.concatenate(y), labels, hidden)
    point = parameters.flat()
    steps = 1e-5 * np.eye(len(point))
    numeric = [(likelihood(point + h)[0] - likelihood(point - h)[0]) / 2e-5 for h in steps]
    assert_allclose(likelihood(point)[1], numeric, rtol=1e-6, atol=1e-5)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("size", [1.0, 30.0, 5000.0])
def test_long_runs_and_large_weights_equal_log_space(form, size):
    X, _, parameters = problem(1, [6], 2, 2)
    x = np.repeat(X[0], [3000, 1, 500, 2, 1500, 1], axis=0)
    parameters = Parameters(size * parameters.weights, 5 * parameters.transitions)
    log_partition, marginals = log_space(x @ parameters.weights, parameters.transitions)
    lattice = Lattice([form(x)])
    assert_allclose(lattice.log_partition(parameters).value, log_partition, rtol=1e-11, atol=0)
    assert_allclose(lattice.marginals(parameters)[0], marginals, rtol=0, atol=1e-4)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("size", [0.01, 1.0, 5000.0])
def test_a_run_of_100_000_frames_equals_the_matrix_power(form, size):
    _, _, (weights, transitions) = problem(2, [1], 2, 2)
    row, frames = np.array([1.0, 0.0, -2.0]), 100_001
    scores = size * row @ weights
    step, power, left = transitions + scores, scores, frames - 1
    while left:  # by squaring, in log space
        power = logsumexp(power[:, None] + step, axis=0) if left % 2 else power
        step, left = logsumexp(step[:, :, None] + step, axis=1), left // 2
    found = Lattice([form(np.tile(row, (frames, 1)))]).log_partition(
        Parameters(size * weights, transitions)
    )
    assert_allclose(found.value, logsumexp(power), rtol=1e-11, atol=0)
    assert_allclose(found.gradient.weights.sum(axis=1), frames * row, rtol=1e-9, atol=0)
    assert_allclose(found.pairs.sum(), frames - 1, rtol=1e-9, atol=0)


@given(
    seed=seeds,
    lengths=st.lists(st.sampled_from([1, 2, 9, 60, 300]), min_size=1, max_size=12),
    features=st.integers(0, 4),
    size=st.sampled_from([0.0, 1.0, 1000.0]),
    indexed=st.booleans(),
)
def test_runs_and_lanes_equal_the_plain_recursion(seed, lengths, features, size, indexed):
    random = np.random.default_rng(seed)
    table = random.normal(size=(5, features)) * (random.random((5, features)) < 0.5)
    rows = np.repeat(random.integers(5, size=sum(lengths)), random.integers(1, 40, sum(lengths)))
    X = Sequences(sparse.csr_array(table), tuple(lengths), rows[: sum(lengths)])
    weights, transitions = size * random.normal(size=(features, 2)), random.normal(size=(2, 2))
    lattice = Lattice(X if indexed else X.as_list())
    values, marginals = zip(
        *(log_space(x @ weights, transitions) for x in X.as_list()), strict=True
    )
    found = lattice.log_partition(Parameters(weights, transitions))
    assert_allclose(found.value, sum(values), rtol=1e-11, atol=1e-9)
    sums = table[X.rows].T @ np.vstack(marginals)
    assert_allclose(found.gradient.weights, sums, rtol=1e-6, atol=1e-5)
