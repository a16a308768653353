import numpy as np
import pytest
from scipy import sparse

from lmde_core.evaluation.shifts import SHIFTS, ShiftTest, angles


def test_the_shift_test_is_that_of_rolling_the_labels():
    random = np.random.default_rng(3)
    table, rows = (random.random((9, 4)) < 0.4) * 1.0, random.integers(9, size=300)
    labels = (np.arange(300) % 60 < 12) * 1
    test, [turns] = ShiftTest(4), angles([0])
    test.add(sparse.csr_array(table), rows, labels, 5, turns)
    X, marked = table[rows], np.isin(np.arange(300), np.flatnonzero(labels)[::4])
    seen = np.array([5 * X[np.roll(marked, int(turn * 300))].mean(axis=0) for turn in turns])
    expected = 5 * X.mean(axis=0)
    deviance = 2 * (seen * np.log(np.maximum(seen, 1e-12) / expected) - seen + expected)
    strengths, greatest = test.strengths()
    assert strengths == pytest.approx(np.sign(seen - expected)[0] * deviance[0] ** 0.5, abs=1e-3)
    assert greatest == pytest.approx(deviance[1:].max(axis=1) ** 0.5, abs=1e-3)
    assert len(greatest) == SHIFTS
