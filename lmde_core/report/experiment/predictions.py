"""Held-out predictions as one long table: every model's peaks, and the real onsets."""

import csv
import io
from collections.abc import Iterator

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.evaluation.peaks import match
from lmde_core.pipeline.bundle import Bundle
from lmde_core.report.export import csv_field
from lmde_core.report.tables import Cell
from lmde_core.study.catalogue import RULES
from lmde_core.study.results import Results

_COLUMNS = (
    "session", "group", "speaker", "listener", "fold", "model",
    "kind", "time", "probability", "height", "predicted", "hit", "found",
)  # fmt: skip


def needed_arrays(results: Results) -> list[str]:
    """How their names start. The curves themselves are far larger."""
    sessions = range(len(results.setup.sessions))
    return [f"{index}/{kind}" for index in sessions for kind in ("peaks/", "onsets")]


def predictions_csv(results: Results, curves: Bundle) -> str:
    spec = results.setup.spec
    folds = {name: n for n, fold in enumerate(results.folds) for name in fold.test.sessions}
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)
    for index, session in enumerate(results.setup.sessions):
        for model in results.plain_models():
            # Sessions that were not tested have no peaks, and nor have the random baselines.
            peaks = curves.arrays.get(f"{index}/peaks/{model}")
            if peaks is None:
                continue
            fold = folds[session.name]
            group = None if session.group is None else session.group + 1
            people = [session.columns.get("speaker"), session.listener]
            about = [session.name, group, *people, fold + 1, results.models[model].title]
            fields = [csv_field(cell) for cell in about]
            threshold = None if model in RULES else results.folds[fold].choices[model].threshold
            onsets = curves.arrays[f"{index}/onsets"]
            rows = _rows(peaks, onsets, threshold, (spec.hit_before, spec.hit_after))
            writer.writerows([*fields, *row] for row in rows)
    return text.getvalue()


def _rows(
    peaks: Floats, onsets: Floats, threshold: float | None, window: tuple[float, float]
) -> Iterator[list[Cell]]:
    """`peaks` has the highest first, with their times and their heights over the threshold."""
    times, heights = peaks.T
    hits, predicted = match(times, onsets, window) > 0, heights >= 1
    columns = (times, heights, predicted.astype(int), hits.astype(int))
    order = np.argsort(times, kind="stable")
    for time, height, *flags in zip(*(column[order].tolist() for column in columns), strict=True):
        probability = None if threshold is None else f"{height * threshold:.6g}"
        yield ["peak", f"{time:.3f}", probability, f"{height:.6g}", *flags, None]
    # Seen from an onset, the window is the other way round.
    found = match(onsets, np.sort(times[hits & predicted]), (window[1], window[0]))
    for time, was_found in zip(onsets.tolist(), found.tolist(), strict=True):
        yield ["onset", f"{time:.3f}", None, None, None, None, int(was_found)]
