"""Predictions as the files that people take back to their own tools."""

import csv
import io
import re

import numpy as np

from lmde_core.annotations.tiers import Annotation
from lmde_core.features.frames import FRAME_RATE
from lmde_core.study.prediction import Prediction

TIER = "predicted backchannels"
COLUMNS = ("time", "probability", "predicted")


def file_stem(session: str) -> str:
    """A session may be named inside a table, with any character."""
    return re.sub(r"[/\\\0-\x1f]", "_", session)


def prediction_csv(prediction: Prediction) -> str:
    """A row a frame. Each gesture adds its own two columns."""
    names, columns = (
        list(COLUMNS),
        [[f"{n / FRAME_RATE:.4f}" for n in range(len(prediction.probabilities))]],
    )
    names += [f"{column} {gesture}" for gesture in prediction.gestures for column in COLUMNS[1:]]
    for each in (prediction, *prediction.gestures.values()):
        decisions = np.zeros(len(each.probabilities), int)
        decisions[each.frames] = 1
        columns += [[f"{p:.6g}" for p in each.probabilities.tolist()], decisions.tolist()]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([names, *zip(*columns, strict=True)])
    return text.getvalue()


def prediction_tiers(
    prediction: Prediction, seconds: float, offset: float = 0.0
) -> dict[str, list[Annotation]]:
    """Each annotation starts at its peak. `offset` moves them onto a file's own clock."""
    tiers = {}
    for gesture, each in {"": prediction, **prediction.gestures}.items():
        starts = [time for time in (each.frames / FRAME_RATE + offset).tolist() if time >= 0]
        tiers[f"{TIER} {gesture}".strip()] = [
            Annotation(start, min(start + seconds, following), gesture or "backchannel")
            for start, following in zip(starts, [*starts[1:], np.inf], strict=False)
        ]
    return tiers
