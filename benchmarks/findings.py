"""How long findings take, beside statsmodels: python -m benchmarks.findings CORPUS..."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks import statsmodels_peer as peer
from benchmarks.timing import row, seconds, shown, table
from lmde_core.analysis.effects import RateModels, lag_windows
from lmde_core.corpus.folder import open_corpus
from lmde_core.pipeline.execution import run_step
from lmde_core.study.planning.findings import findings_plan
from lmde_core.study.training.extracted import ExtractedSessions
from lmde_core.study.training.observed import clock_of, common_cues


def whole_command(folder):
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "lmde_cli", "analyse", folder, "--out", out]
        return seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def peers_fit(folder):
    """Its seconds for a cue of middling frequency, the number of such fits, and how far the two
    are apart in a log ratio. Building its table is not counted."""
    with open_corpus(folder) as (corpus, store):
        plan = findings_plan(corpus, None, "")
        last = list(plan.steps.values())[-1].step
        for key, planned in plan.steps.items():
            run_step(key, planned.step, store)
            if key == last.extracts[-1]:
                break
        data = ExtractedSessions(last.extracts, store)
        clock = clock_of(data, last.groups)
        cues, _ = common_cues(data, clock, last.speaker)
    adjusted = sorted((c for c in cues.values() if not c.is_timing), key=lambda c: len(c.starts))
    model = RateModels(clock).adjusted
    windows = lag_windows(adjusted[len(adjusted) // 2].times("start", clock))
    rows, ours, fits = peer.rows_of(model, windows), model.fit(windows), []
    design = peer.design_of(rows)
    taken = seconds(lambda: fits.append(peer.fit(rows, design)))
    theirs = fits[0].params.filter(like="window")
    gap = np.abs(ours.log_ratios[[int(name[6:]) for name in theirs.index]] - theirs).max()
    return taken, sum(len(cue.anchors()) for cue in cues.values()), gap


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--alone", action="store_true", help="without statsmodels")
    arguments = parser.parse_args()
    columns = ["Models", "statsmodels, one model", "That times the models", "Largest gap"]
    table("Findings", "Corpus", "lmde analyse", *([] if arguments.alone else columns))
    for folder in arguments.corpora:
        cells = [shown(whole_command(folder))]
        if not arguments.alone:
            taken, models, gap = peers_fit(folder)
            cells += [models, shown(taken), f"{taken * models:,.0f} s", f"{gap:.0e}"]
        row(folder.name, *cells)


if __name__ == "__main__":
    main()
