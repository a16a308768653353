"""Slow, plain versions of the chain's mathematics."""

from itertools import product

import numpy as np
from scipy.special import logsumexp


def enumerate_paths(x, weights, transitions):
    """Every state path of one sequence, and its score."""
    scores = x @ weights
    paths = np.array(list(product(range(len(transitions)), repeat=len(x))))
    totals = scores[np.arange(len(x)), paths].sum(axis=1)
    return paths, totals + transitions[paths[:, :-1], paths[:, 1:]].sum(axis=1)


def log_space(scores, transitions):
    """The log partition function and the marginals of one sequence."""
    alpha, beta = scores.copy(), np.zeros_like(scores)
    for t in range(1, len(scores)):
        alpha[t] += np.logaddexp.reduce(alpha[t - 1][:, None] + transitions, axis=0)
        beta[-t - 1] = np.logaddexp.reduce(transitions + scores[-t] + beta[-t], axis=1)
    log_partition = logsumexp(alpha[-1])
    return log_partition, np.exp(alpha + beta - log_partition)


def planted(seed, sequences=6, frames=300, features=8, labels=2):
    """Sticky binary features; feature k makes label k + 1 likely."""
    random = np.random.default_rng(seed)
    X, y = [], []
    for _ in range(sequences):
        blocks = random.random((frames // 5, features)) < 0.2
        drive = np.c_[np.full(len(blocks), 2.0), 4.0 * blocks[:, : labels - 1]]
        X.append(np.repeat(blocks, 5, axis=0).astype(float))
        y.append(np.repeat((drive + random.gumbel(size=drive.shape)).argmax(axis=1), 5))
    return X, y
