"""python-crfsuite, set up to minimise the same objective as `CRF`."""

import pycrfsuite
from scipy import sparse


def items(frames):
    rows = sparse.csr_array(frames)
    names, values, bounds = list(map(str, rows.indices)), rows.data.tolist(), rows.indptr.tolist()
    return pycrfsuite.ItemSequence(
        [
            dict(
                zip(
                    names[bounds[n] : bounds[n + 1]], values[bounds[n] : bounds[n + 1]], strict=True
                )
            )
            for n in range(rows.shape[0])
        ]
    )


def loaded_trainer(X, y, variance, **settings):
    trainer = pycrfsuite.Trainer(verbose=False)
    for frames, labels in zip(X, y, strict=True):
        trainer.append(items(frames), [str(label) for label in labels])
    everything = {"feature.possible_states": True, "feature.possible_transitions": True}
    trainer.set_params({"c1": 0.0, "c2": 1 / (2 * variance), **everything, **settings})
    return trainer


def objective(trainer):
    return trainer.logparser.last_iteration["loss"]
