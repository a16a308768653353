"""The estimators beside python-crfsuite, at variance 10.

CRFsuite runs to its default stopping with its data already loaded. Ours start from a list of
arrays, compiled, and keep nothing between calls.
"""

import statistics
from functools import cache, cached_property

import numpy as np
import pycrfsuite
from scipy import sparse

from benchmarks.crfsuite_peer import items, loaded_trainer, objective
from benchmarks.matrices import expert_matrices
from benchmarks.timing import median_seconds, row, seconds, table, versus
from lmde_core import CRF, sparse_ranking
from lmde_core.chain.lattice import Lattice
from lmde_core.chain.likelihood import Likelihood
from lmde_core.features.encodings import read_encodings

VARIANCE = 10.0
_COMPARED = ("CRFsuite", "Ours", "Ratio")


class Case:
    def __init__(self, name, X, y, scratch):
        self.name, self.X, self.y = name, X, y
        self._file = str(scratch / f"{name}.crfsuite")

    @cached_property
    def peer(self):
        """CRFsuite's seconds, objective and iterations."""
        trainer = loaded_trainer(self.X, self.y, VARIANCE)
        taken = seconds(lambda: trainer.train(self._file))
        return taken, objective(trainer), len(trainer.logparser.iterations)

    def runs(self):
        changes = (abs(x[1:] - x[:-1]).sum(axis=1) > 0 for x in self.X)
        return sum(int(changed.sum()) + 1 for changed in changes)

    def peer_marginals_seconds(self):
        assert self.peer
        tagger, loaded = pycrfsuite.Tagger(), [items(x) for x in self.X]
        tagger.open(self._file)

        def marginals():
            for sequence in loaded:
                tagger.set(sequence)
                [tagger.marginal(label, frame) for frame in range(len(sequence)) for label in "01"]

        return median_seconds(marginals, 3)

    @cached_property
    def peer_sweep_seconds(self):
        trainer, total = loaded_trainer(self.X, self.y, VARIANCE, c2=0.0), 0.0
        for penalty in sparse_ranking(self.X, self.y).penalties:
            trainer.set("c1", float(penalty))
            total += seconds(lambda: trainer.train(f"{self._file}.l1"))
        return total


@cache
def experts_of(name, folder, scratch):
    """Features that are on while their event lasts: each expert's, and their union."""
    experts, y = expert_matrices(folder)
    experts["union"] = [
        sparse.hstack(parts, "csr") for parts in zip(*experts.values(), strict=True)
    ]
    return {expert: Case(f"{name} {expert}", X, y, scratch) for expert, X in experts.items()}


def dense_case(name, folder, scratch):
    """Five real-valued inputs: the experts' probabilities, filled up with noise."""
    cases, random = [*experts_of(name, folder, scratch).values()][:-1], np.random.default_rng(0)
    said = [CRF().fit(case.X, case.y).predict_proba(case.X) for case in cases]
    X = [
        np.c_[np.array(parts)[:, :, 1].T, random.random((len(parts[0]), 5 - len(parts)))]
        for parts in zip(*said, strict=True)
    ]
    return Case(f"{name} dense", X, cases[0].y, scratch)


def _fits(title, groups):
    table(title, "Data", "Frames", "Runs", "Features", *_COMPARED, "Its objective", "Ours")
    for cases in groups:
        ratios = []
        for case in cases:
            reached = CRF(VARIANCE).fit(case.X, case.y).objective_
            ours = median_seconds(lambda case=case: CRF(VARIANCE).fit(case.X, case.y))
            theirs, their_objective, _ = case.peer
            # CRFsuite's log has six decimals.
            worse = " (WORSE)" if reached > their_objective + 1e-6 else ""
            sizes = (f"{n:,}" for n in (sum(map(len, case.y)), case.runs(), case.X[0].shape[1]))
            gave_up = their_objective > 1.2 * reached
            objectives = f"{their_objective:.4f}{' (gave up)' * gave_up}", f"{reached:.4f}{worse}"
            row(case.name, *sizes, *versus(theirs, ours), *objectives)
            # Sometimes its line search fails in the first iterations, and it stops there.
            ratios += [theirs / ours] * (not gave_up)
        if len(ratios) > 1:
            row(
                "Geometric mean", *[""] * 5, f"**{statistics.geometric_mean(ratios):.0f}×**", "", ""
            )


def fit(corpora, scratch):
    _fits("CRF.fit", (experts_of(*corpus, scratch).values() for corpus in corpora.items()))


def real_valued(corpora, scratch):
    def cases(name, folder):
        experts, y = expert_matrices(folder, tuple(read_encodings("ramp 1 0")))
        for expert in ("prosody", "lexical"):
            yield Case(f"{name} {expert}, ramps", experts[expert], y, scratch)
        yield dense_case(name, folder, scratch)

    _fits("CRF.fit on ramps and dense features", (cases(*corpus) for corpus in corpora.items()))


def ranking(corpora, scratch):
    table("sparse_ranking, against OWL-QN at each of 76 penalties", "Data", *_COMPARED)
    for corpus in corpora.items():
        for case in map(experts_of(*corpus, scratch).get, ("prosody", "lexical")):
            theirs = case.peer_sweep_seconds
            ours = median_seconds(lambda case=case: sparse_ranking(case.X, case.y), 3)
            row(case.name, *versus(theirs, ours))


def hidden(corpora, scratch):
    table("One LDCRF objective and gradient, against one CRFsuite iteration", "Data", *_COMPARED)
    for corpus in corpora.items():
        case = dense_case(*corpus, scratch)
        likelihood = Likelihood(Lattice(case.X), np.concatenate(case.y), 2, 2)
        point = likelihood.random_start(np.random.default_rng(0), 1.0).flat()
        ours = median_seconds(lambda evaluate=likelihood, at=point: evaluate(at), 21)
        row(case.name, *versus(case.peer[0] / case.peer[2], ours))


def predict(corpora, scratch):
    table("predict_proba, against CRFsuite's marginals", "Data", *_COMPARED)
    for corpus in corpora.items():
        for case in experts_of(*corpus, scratch).values():
            model = CRF(VARIANCE).fit(case.X, case.y)
            ours = median_seconds(lambda model=model, X=case.X: model.predict_proba(X), 11)
            row(case.name, *versus(case.peer_marginals_seconds(), ours))


def growth(corpora, scratch):
    def words(sessions=40, frames=3600, vocabulary=1500):
        """Simulated words of 8 frames, Zipf-distributed, each with its own chance of a label."""
        random = np.random.default_rng(0)
        shares, probabilities = 1 / np.arange(1, vocabulary + 1), random.beta(1, 20, vocabulary)
        spoken = random.choice(vocabulary, (sessions, frames // 8), p=shares / shares.sum())
        y = np.repeat(random.random(spoken.shape) < probabilities[spoken], 8, axis=1)
        table = sparse.eye_array(vocabulary, format="csr")
        return [table[np.repeat(session, 8)] for session in spoken], list(y)

    table("Ten times the data", "Of", "CRF.fit", "sparse_ranking")
    sizes = {"sessions": 400, "frames": 36_000, "vocabulary": 15_000}
    times = {
        name: [
            median_seconds(lambda f=f, data=data: f(*data), 3) for f in (CRF().fit, sparse_ranking)
        ]
        for name, data in {
            "": words(),
            **{n: words(**{n: size}) for n, size in sizes.items()},
        }.items()
    }
    for name in sizes:
        row(name, *(f"{ratio:.1f}×" for ratio in np.divide(times[name], times[""])))
