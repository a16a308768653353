"""Whether the product's claims hold as often as it says: python -m benchmarks.calibration

Each simulated corpus goes from its files through the default recipe's LMDE and rankings, with
shorter grids. A score's true value is its mean over all corpora of that kind. The cue effects of
the findings have corpora of their own, in `effects.py`.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.dyads import PLANTED, write_dyads
from benchmarks.effects import calibrate_effects
from benchmarks.leaks import refusals
from benchmarks.timing import row, table
from lmde_core.corpus.folder import open_corpus
from lmde_core.errors import InputError
from lmde_core.pipeline.execution import run_step
from lmde_core.pipeline.local import core_count
from lmde_core.study.planning.experiment import make_plan
from lmde_core.study.recipes import changed, recipe
from lmde_core.study.results import Results

_SPEC = changed(
    recipe("default"),
    {
        "models": ["lmde"],
        "variances": [0.01, 0.1, 1],
        "hidden_states": [1],
        "inner_folds": 2,
        "ranking_steps": 15,
    },
)
_DYADS = (5, 8)


class Outcome(NamedTuple):
    values: list[float]  # UPA, pooled F1, and UPA less chance's
    intervals: list[tuple[float, float]]
    p: float
    false_cue: bool
    true_cue: bool
    false_copy: bool


def outcome(case):
    """None if the corpus is refused."""
    dyads, signal, _ = case
    with (
        tempfile.TemporaryDirectory() as scratch,
        open_corpus(write_dyads(Path(scratch), dyads, signal, case)) as (corpus, store),
    ):
        workspace = store
        try:
            plan = make_plan(corpus, _SPEC, "")
            for key, planned in plan.steps.items():
                run_step(key, planned.step, workspace)
        except InputError:
            return None
        results = Results.of_bundle(workspace.load(key))
    model, gain = results.models["lmde"], results.against_chance()
    cues = {f.cue for ranking in results.rankings.values() for f in ranking.top if f.supported}
    planted = {cue for cue in cues if signal and PLANTED in cue}
    upa = model.scores.upa
    return Outcome(
        [upa, model.scores.pooled_f1, upa - results.models["chance"].scores.upa],
        [model.intervals.upa, model.intervals.pooled_f1, gain.intervals.upa],
        gain.upa_p,
        bool(cues - planted),
        bool(planted),
        results.setup.groups < dyads,
    )


def measures(outcomes):
    """For each corpus, a flag for each column."""
    found = [each for each in outcomes if each]
    truth = np.mean([each.values for each in found], axis=0)
    low, high = np.transpose([each.intervals for each in found], (2, 0, 1))
    others = [(each.p < 0.05, each.false_cue, each.true_cue, each.false_copy) for each in found]
    return np.c_[(low <= truth) & (truth <= high), others]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=int, default=120, help="of each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=["scores", "effects"])
    arguments = parser.parse_args()
    if arguments.only != "effects":
        scores(arguments)
    if arguments.only != "scores":
        calibrate_effects(2 * arguments.corpora, arguments.seed)


def scores(arguments):
    seeds = range(arguments.seed * 10**6, arguments.seed * 10**6 + arguments.corpora)
    columns = ["Covered: UPA", "F1", "UPA less chance", "p < 0.05", "A false cue", "The true cue"]
    table("Intervals and cues", "Corpora", "Count", *columns, "False copies", "Refused")
    everything, refused = [], 0
    with ProcessPoolExecutor(core_count()) as pool:
        for signal in (False, True):
            for dyads in _DYADS:
                outcomes = list(pool.map(outcome, [(dyads, signal, seed) for seed in seeds]))
                everything.append(measures(outcomes))
                refused += outcomes.count(None)
                title = f"{dyads} dyads, {'planted' if signal else 'no'} signal"
                shares = [f"{share:.1%}" for share in everything[-1].mean(axis=0)]
                row(title, str(len(outcomes)), *shares, str(outcomes.count(None)))
        shares = [f"{share:.1%}" for share in np.vstack(everything).mean(axis=0)]
        shares[3] = shares[5] = "–"  # these mean different things with and without signal
        row("All", str(len(seeds) * len(everything)), *shares, str(refused))
    table("The check for the listener in the inputs", "Corpora", "Count", "Refused or cleaned")
    for kind, (caught, count) in refusals(arguments.corpora // 3, arguments.seed).items():
        row(kind, str(count), str(caught))


if __name__ == "__main__":
    main()
