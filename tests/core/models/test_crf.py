from threading import Event

import numpy as np
import pycrfsuite
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from benchmarks.crfsuite_peer import items, loaded_trainer, objective
from lmde_core import CRF, LDCRF
from lmde_core.interruption import Interrupted, stopping_on
from tests.core.reference import planted


@pytest.mark.parametrize("labels", [2, 3])
@pytest.mark.parametrize("variance", [0.1, 10.0])
@pytest.mark.parametrize("real_valued", [False, True])
def test_optimum_and_marginals_equal_crfsuite(tmp_path, labels, variance, real_valued):
    X, y = planted(0, labels=labels)
    if real_valued:
        X = [x + np.random.default_rng(n).normal(0, 0.5, x.shape) for n, x in enumerate(X)]
    trainer = loaded_trainer(X, y, variance, epsilon=1e-9, delta=1e-12)
    trainer.train(str(tmp_path / "model"))
    crf = CRF(variance).fit(X, y)
    assert crf.converged_
    assert_allclose(crf.objective_, objective(trainer), rtol=1e-8, atol=0)

    tagger = pycrfsuite.Tagger()
    tagger.open(str(tmp_path / "model"))
    tagger.set(items(X[0]))
    theirs = [[tagger.marginal(str(k), t) for k in range(labels)] for t in range(len(y[0]))]
    assert_allclose(crf.predict_proba(X[:1])[0], theirs, rtol=0, atol=5e-4)


@pytest.mark.parametrize(
    "form",
    [
        sparse.csr_matrix,
        sparse.coo_array,
        sparse.lil_array,
        np.asfortranarray,
        np.ndarray.tolist,
        lambda x: x.astype(bool),
        lambda x: sparse.csc_array(x.astype(np.int8)),
    ],
)
def test_every_array_form_gives_the_same_fit(form):
    X, y = planted(1)
    expected = CRF().fit(X, y).objective_
    assert_allclose(CRF().fit([form(x) for x in X], y).objective_, expected, rtol=1e-9, atol=0)


def test_labels_may_be_words():
    X, y = planted(2)
    named = CRF().fit(X, [np.array(["quiet", "nod"])[labels] for labels in y])
    assert named.classes_.tolist() == ["nod", "quiet"]
    expected = CRF().fit(X, y).predict_proba(X)[0][:, ::-1]
    assert_allclose(named.predict_proba(X)[0], expected, rtol=0, atol=1e-4)


@pytest.mark.parametrize("model", [CRF(), LDCRF()])
@pytest.mark.parametrize("features", [0, 3])
def test_no_features_one_class_and_single_frames(model, features):
    X = [np.zeros((length, features)) for length in (1, 50, 1)]
    probabilities = model.fit(X, [np.zeros(len(x), int) for x in X]).predict_proba(X)
    assert [p.shape for p in probabilities] == [(1, 2), (50, 2), (1, 2)]
    assert probabilities[1][25, 0] > 0.95


def test_a_path_reaches_the_optima_of_separate_fits():
    X, y = planted(3)
    for model in CRF().path(X, y, [0.01, 1.0, 100.0]):
        assert_allclose(model.objective_, CRF(model.variance).fit(X, y).objective_, rtol=1e-8)


def test_hidden_states_separate_and_are_seeded():
    X, y = planted(4)
    first, again, other = (LDCRF(random_state=seed).fit(X, y) for seed in (0, 0, 1))
    assert_array_equal(first.weights_, again.weights_)
    assert not np.array_equal(first.weights_, other.weights_)
    # Labels last a multiple of five frames, which only hidden states can model.
    assert first.objective_ < CRF().fit(X, y).objective_ - 20
    assert_allclose(first.predict_proba(X)[0].sum(axis=1), 1.0, rtol=1e-12, atol=0)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([], [[0]], "no sequence"),
        ([np.zeros((0, 2))], [[]], "one frame or more"),
        ([np.zeros((2, 2)), np.zeros((2, 3))], [[0, 1], [0, 1]], r"X\[1\] has 3 features"),
        ([np.full((2, 2), np.nan)], [[0, 1]], "NaN"),
        ([np.zeros((2, 2))], [[0, 1, 0]], "one label for each frame"),
        ([np.zeros((2, 2))], [0, 1], "array of labels a sequence"),
    ],
)
def test_bad_input_is_refused(X, y, message):
    with pytest.raises(ValueError, match=message):
        CRF().fit(X, y)


def test_prediction_checks_the_model_and_the_features():
    with pytest.raises(ValueError, match="not fitted"):
        CRF().predict_proba([np.zeros((4, 3))])
    with pytest.raises(ValueError, match="3 features, but the model has 8"):
        CRF().fit(*planted(0)).predict_proba([np.zeros((4, 3))])


def test_a_fit_can_be_interrupted():
    stop = Event()
    stop.set()
    with stopping_on(stop), pytest.raises(Interrupted):
        CRF().fit(*planted(0))
