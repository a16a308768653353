import numpy as np
import pytest
from numpy.testing import assert_allclose

from lmde_core import sparse_ranking
from lmde_core.chain.lattice import Lattice, Parameters
from lmde_core.chain.likelihood import Likelihood
from lmde_core.selection.sparse import TRANSITION_VARIANCE
from tests.core.reference import planted


@pytest.mark.parametrize("labels", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_every_step_meets_the_optimality_conditions(seed, labels):
    X, y = planted(seed, features=30, labels=labels)
    ranking = sparse_ranking(X, y)
    likelihood = Likelihood(Lattice(X), np.concatenate(y), labels)
    slack = 1e-4 * ranking.penalties[0]
    for penalty, weights, transitions in zip(
        ranking.penalties, ranking.weights, ranking.transitions, strict=True
    ):
        full = np.c_[np.zeros(30), weights] if labels == 2 else weights
        gradient = Parameters.from_flat(likelihood(Parameters(full, transitions).flat())[1], labels)
        pulls = gradient.weights[:, 1] if labels == 2 else gradient.weights
        used = weights != 0
        assert_allclose(pulls[used], -penalty * np.sign(weights[used]), rtol=0, atol=slack)
        assert (np.abs(pulls[~used]) <= penalty + slack).all()
        assert_allclose(
            gradient.transitions, -transitions / TRANSITION_VARIANCE, rtol=0, atol=slack
        )


def test_the_path_runs_from_the_critical_penalty_to_a_thousandth():
    ranking = sparse_ranking(*planted(0))
    assert ranking.weights.shape == (76, 8)
    assert not ranking.weights[0].any()
    assert ranking.weights[1].any()
    assert_allclose(np.diff(np.log10(ranking.penalties)), -3 / 75, rtol=1e-9, atol=0)


def test_ranks_follow_the_order_of_entry():
    X, y = planted(0)
    X = [np.c_[x, x[:, 0], np.zeros(len(x))] for x in X]
    ranking = sparse_ranking(X, y)
    assert ranking.ranks[0] == ranking.ranks[8] == 1
    assert ranking.weights[-1, 0] > 0
    assert ranking.ranks[1:8].min() == 2
    assert np.isinf(ranking.ranks[9])


@pytest.mark.parametrize("features", [0, 2])
def test_empty_features_are_unranked(features):
    _, y = planted(0)
    ranks = sparse_ranking([np.zeros((300, features)) for _ in y], y, steps=4).ranks
    assert np.isinf(ranks).tolist() == [True] * features
