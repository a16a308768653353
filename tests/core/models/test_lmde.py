import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from lmde_core import LMDE
from tests.core.reference import planted


def remembered_low_pitch(seed, sequences=8, utterances=30):
    """The paper's figure 3: a pause draws a nod only if the speech before it had low pitch."""
    random = np.random.default_rng(seed)
    X, y = {"pause": [], "low pitch": []}, []
    for _ in range(sequences):
        frames = []  # pause, low pitch, label
        for _ in range(utterances):
            low = int(random.random() < 0.5)
            frames += [(0, 0, 0)] * random.integers(3, 10) + [(0, low, 0)] * 3
            frames += [(0, 0, 0)] * random.integers(15, 30) + [(1, 0, low)] * 4
        pause, pitch, labels = np.array(frames).T
        X["pause"].append(pause[:, None])
        X["low pitch"].append(pitch[:, None])
        y.append(labels)
    return X, y


@pytest.mark.parametrize("seed", range(3))
def test_hidden_states_remember_what_a_plain_mixture_cannot(seed):
    X, y = remembered_low_pitch(100 + seed)
    pauses = np.concatenate(X["pause"])[:, 0] == 1

    def accuracy_in_pauses(hidden_states):
        model = LMDE(hidden_states, random_state=seed).fit(*remembered_low_pitch(seed))
        nods = np.concatenate(model.predict_proba(X))[:, 1] > 0.5
        return np.mean((nods == np.concatenate(y))[pauses])

    assert accuracy_in_pauses(2) > 0.98
    assert accuracy_in_pauses(1) < 0.62


@pytest.mark.parametrize("inputs", ["log-odds", "probability"])
def test_a_missing_modality_is_not_fitted_on_and_gives_the_base_rate(inputs):
    X, y = planted(0)
    modalities = {"a": [x[:, :4] for x in X], "b": [None, None, *(x[:, 4:] for x in X[2:])]}
    model = LMDE(inputs=inputs).fit(modalities, y)
    alone = LMDE().fit({"b": modalities["b"][2:]}, y[2:])
    assert_array_equal(model.experts_["b"].crf.weights_, alone.experts_["b"].crf.weights_)
    [said] = model.experts_["b"].predict_proba([None], [5])
    assert_allclose(said[:, 1], np.mean(y[2:]), rtol=1e-12, atol=0)
    first = model.predict_proba(modalities)[0][:, 1]
    assert first[y[0] == 1].mean() > 2 * first[y[0] == 0].mean()
