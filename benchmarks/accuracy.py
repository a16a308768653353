"""Accuracy, leaving one group out at a time: python -m benchmarks.accuracy CORPUS ... [--ablation]

Recipe `default` beside the paper's LMDE and the baselines, on the same splits; then the live
listener's time a frame. `--ablation` also takes each part of the default away in turn.
"""

import argparse
from pathlib import Path

from benchmarks.live import listener_times
from benchmarks.timing import row, seconds, shown, table
from lmde_core.corpus.folder import open_corpus
from lmde_core.pipeline.local import core_count, run_plan
from lmde_core.report.tables import between
from lmde_core.study.planning.experiment import make_plan
from lmde_core.study.recipes import changed, recipe
from lmde_core.study.results import Results, jackknife

_SPLITS = {"protocol": "leave-one-group-out"}
_DEFAULT = recipe("default")


def _encodings(keep, experts=("prosody", "visual", "lexical", "pos", "syntax")):
    kept = {name: [*filter(keep, getattr(_DEFAULT.encodings, name))] for name in experts}
    return {"encodings": kept}


ABLATIONS = {
    "Looking ahead": _encodings(lambda encoding: not encoding.looks_ahead),
    "Words more than 0.5 s back": _encodings(
        lambda encoding: encoding.looks_ahead or encoding.width <= 0.5, ("lexical", "pos")
    ),
    "Every timed encoding": _encodings(lambda encoding: encoding.shape == "binary"),
    "Phrasing cues": {"cues": {"phrasing": False}},
    "A rate for each session": {"rate_offsets": False},
    "Log-odds as inputs": {"fusion_inputs": "probability"},
    "The fusion's memory": {"memory": [0]},
    "Hidden states": {"hidden_states": [1]},
    "Smoothing": {"smoothing": [0]},
    "Frame-wise fitting": {"training": "sequences", "variances": [0.003, 0.03], "restarts": 1},
}


class Runner:
    """Runs share their steps while its corpus is open."""

    def __init__(self, corpus, store):
        self._corpus, self._store = corpus, store

    def run(self, spec, **settings):
        plan = make_plan(self._corpus, changed(spec, _SPLITS | settings), "")
        found = []
        self.seconds = seconds(
            lambda: found.append(run_plan(plan, self._store, core_count(), lambda _: None))
        )
        return Results.of_bundle(found[0])


def against(results, ours, theirs):
    """Their UPA and pooled F1, each with our ratio to it and the interval of the difference."""
    groups = jackknife(ours.sessions, results.setup)
    intervals = groups.intervals([*ours.sessions.values()], [*theirs.sessions.values()])
    for name in ("upa", "pooled_f1"):
        one, other = getattr(ours.scores, name), getattr(theirs.scores, name)
        yield from (f"{other:.3f}", f"{one / other:.2f}×", between(getattr(intervals, name)))


def compare(folder, ablation):
    with open_corpus(folder) as opened:
        paper = Runner(*opened)
        published = paper.run(recipe("paper"), models=["lmde"]).models["lmde"]
    with open_corpus(folder) as opened:
        runner = Runner(*opened)
        runner.run(_DEFAULT)
        taken = runner.seconds
        results = runner.run(_DEFAULT, models=[*_DEFAULT.models, "boosted"])
        ours = results.models["lmde"]
        columns = [n for score in ("UPA", "F1") for n in (score, "Default ÷ it", "Difference")]
        table(folder.name, "Model", *columns)
        row(
            "**Default**",
            f"**{ours.scores.upa:.3f}**",
            "",
            "",
            f"**{ours.scores.pooled_f1:.3f}**",
            "",
            "",
        )
        row("Recipe `paper`", *against(results, ours, published))
        for model in results.models.values():
            if model is not ours:
                row(model.title, *against(results, ours, model))
        print(f"\nTime: `default` {shown(taken)}, the paper's LMDE alone {shown(paper.seconds)}.")
        if ablation:
            table(f"{folder.name}: ablation", "Without", *columns)
            for name, settings in ABLATIONS.items():
                lesser = runner.run(_DEFAULT, models=["lmde"], ranking_steps=2, **settings)
                row(name, *against(results, ours, lesser.models["lmde"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", type=Path)
    parser.add_argument("--ablation", action="store_true")
    arguments = parser.parse_args()
    for folder in arguments.corpora:
        compare(folder, arguments.ablation)
    listener_times()


if __name__ == "__main__":
    main()
