import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from lmde_core.models.frame_loss import FrameLoss
from lmde_core.models.framewise import frame_path
from lmde_core.models.sample import Sample
from lmde_core.selection.sparse import frame_ranking


def sample(form=np.asarray, labels=2, frames=600):
    random = np.random.default_rng(0)
    X = (random.random((frames, 5)) < 0.3) * 1.0
    y = (
        np.c_[np.ones(frames), 3 * X[:, : labels - 1]] + random.gumbel(size=(frames, labels))
    ).argmax(1)
    return Sample(form(X), y, np.where(y > 0, 1.0, 3.0), np.arange(frames) // 100)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("labels", "hidden"), [(2, 1), (2, 2), (3, 2)])
def test_the_loss_and_its_gradient(form, labels, hidden):
    data, plain = sample(form, labels), sample(labels=labels)
    loss = FrameLoss(data, labels, hidden, True)
    point = np.random.default_rng(1).normal(size=len(loss.start()))
    weights, biases, offsets = loss.parts(point)
    expected = 0.0
    for x, y, weight, session in zip(*plain, strict=True):
        scores = np.r_[0.0, weights @ (x - loss.means) + biases].reshape(labels, hidden)
        odds = np.exp(scores).sum(axis=1) * np.exp(offsets[session] * (np.arange(labels) > 0))
        expected -= weight * np.log(odds[y] / odds.sum())
    assert_allclose(loss(point)[0], expected, rtol=1e-12)
    numeric = [(loss(point + h)[0] - loss(point - h)[0]) / 2e-5 for h in 1e-5 * np.eye(len(point))]
    assert_allclose(loss(point)[1], numeric, rtol=1e-6, atol=1e-5)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_one_state_is_scikit_learns_logistic_regression(form):
    data = sample(form)
    for model in frame_path(data, 2, [0.01, 1.0], offsets=False, tolerance=1e-12):
        theirs = LogisticRegression(C=model.variance, tol=1e-10).fit(data.X, data.y, data.weights)
        assert_allclose(model.probabilities(data.X), theirs.predict_proba(data.X), atol=1e-4)


def test_hidden_states_learn_either_but_not_both():
    X = np.random.default_rng(0).integers(2, size=(800, 2)) * 1.0
    data = Sample(X, (X[:, 0] != X[:, 1]) * 1, np.ones(800), np.zeros(800, int))
    right = [
        (model.probabilities(X).argmax(axis=1) == data.y).mean()
        for hidden in (1, 2)
        for model in frame_path(data, 2, [10.0], hidden_states=hidden, tolerance=1e-9)
    ]
    assert right[0] < 0.8 < right[1] == 1


def test_offsets_keep_a_listeners_habits_out_of_the_weights():
    sessions = np.arange(4000) // 500
    X = (sessions % 2)[:, None] * (np.random.default_rng(0).random((4000, 1)) < 0.5) * 1.0
    y = np.random.default_rng(1).random(4000) < 0.05 + 0.3 * (sessions % 2)
    data = Sample(X, y * 1, np.ones(4000), sessions)
    without, kept_out = (next(frame_path(data, 2, [1.0], offsets=o)) for o in (False, True))
    assert abs(kept_out.weights_[0, 1]) < 0.3 < 1 < without.weights_[0, 1]
    calibrated = kept_out.calibrated(data, data.rates(2))
    assert_allclose(calibrated.probabilities(X)[:, 1].mean(), y.mean(), rtol=1e-3)


def test_the_frame_wise_path_meets_the_optimality_conditions():
    data = sample(sparse.csr_array)
    ranking = frame_ranking(data, 20, 100, False)
    assert ranking.ranks[0] == 1
    for penalty, weights in zip(ranking.penalties, ranking.weights, strict=True):
        scores, bias = data.X @ weights, 0.0
        for _ in range(30):
            probabilities = 1 / (1 + np.exp(-scores - bias))
            bias -= (
                data.weights
                @ (probabilities - data.y)
                / (data.weights @ (probabilities * (1 - probabilities)))
            )
        pulls, used = data.X.T @ (data.weights * (probabilities - data.y)), weights != 0
        assert_allclose(pulls[used], -penalty * np.sign(weights[used]), atol=0.15)
        assert (np.abs(pulls[~used]) <= penalty + 0.15).all()
