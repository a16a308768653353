"""Times `CRF.fit` beside python-crfsuite: python -m benchmarks.crf_fit [MAPTASK_FOLDER] [--seed N]

One thread each, variance 10. CRFsuite runs to its default stopping with its data already loaded.
Ours starts from a list of sparse matrices, compiled, and keeps nothing between fits.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import statistics
import tempfile
from pathlib import Path

from scipy import sparse

from benchmarks.crfsuite_peer import loaded_trainer, objective
from benchmarks.matrices import expert_matrices
from benchmarks.timing import median_seconds, seconds
from lmde_core import CRF
from lmde_core.demo.files import write_demo

VARIANCE = 10.0


def compare(name, X, y, scratch):
    ours = CRF(VARIANCE).fit(X, y)
    our_time = median_seconds(lambda: CRF(VARIANCE).fit(X, y))
    trainer = loaded_trainer(X, y, VARIANCE)
    their_time = seconds(lambda: trainer.train(str(scratch / "crfsuite.model")))
    # CRFsuite's log has six decimals.
    verdict = "yes" if ours.objective_ <= objective(trainer) + 1e-6 else "NO"
    print(
        f"| {name} | {sum(map(len, y)):,} | {X[0].shape[1]:,} | {their_time:.2f} | {our_time:.3f} "
        f"| {their_time / our_time:.0f}× | {objective(trainer):.4f} | {ours.objective_:.4f} "
        f"| {verdict} |",
        flush=True,
    )
    return their_time / our_time


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maptask", nargs="?", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="of the simulated corpus")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_demo(Path(folder, "demo"), seed=arguments.seed)
        experts, y = expert_matrices(Path(folder, "demo"))
        experts["union"] = [sparse.hstack(p, "csr") for p in zip(*experts.values(), strict=True)]
        cases = {f"Simulated {name}": (X, y) for name, X in experts.items()}
        if arguments.maptask:
            experts, y = expert_matrices(arguments.maptask)
            cases["Map Task words"] = (experts["lexical"], y)
        print("| Data | Frames | Features | CRFsuite (s) | Ours (s) | Ratio ", end="")
        print("| CRFsuite's objective | Ours | No worse |\n" + "|---" * 9 + "|")
        ratios = [compare(name, *case, Path(folder)) for name, case in cases.items()]
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.0f}×")


if __name__ == "__main__":
    main()
