"""Predictions as the files that people take back to their own tools."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lmde_core.annotations.formats.elan import read_elan, with_added_tiers, write_elan
from lmde_core.annotations.formats.textgrid import write_textgrid
from lmde_core.annotations.readers import suffix
from lmde_core.annotations.tiers import Annotation
from lmde_core.corpus.sessions import Session
from lmde_core.corpus.storage import Store
from lmde_core.errors import InputError
from lmde_core.frame_rate import FRAME_RATE
from lmde_core.study.prediction import Prediction

EXTENSIONS = {"csv": ".csv", "textgrid": ".TextGrid", "elan": ".eaf"}  # by format
TIER = "predicted backchannels"
COLUMNS = ("time", "probability", "predicted")
_LONGEST_STEM = 230  # bytes; with a number and an extension it stays within the usual 255


def file_name(stem: str, file_format: str) -> str:
    return stem + EXTENSIONS[file_format]


def check_replaceable(folder: Path, stems: Sequence[str]) -> None:
    """Only earlier predictions may be overwritten, never someone's annotations."""
    for stem in stems:
        table = folder / file_name(stem, "csv")
        if table.exists() and not table.read_bytes().startswith(",".join(COLUMNS).encode()):
            raise InputError(f"{table} is not a prediction and would be lost; choose another --out")
        elan = folder / file_name(stem, "elan")
        if elan.exists() and not all(tier.startswith(TIER) for tier in read_elan(elan).tiers):
            raise InputError(f"{elan} holds other tiers, which would be lost; choose another --out")


def file_stems(sessions: Sequence[str]) -> list[str]:
    """A file name for each session, unlike the others on any file system.

    A session may be named inside a table, with any character. Those whose names need no change
    keep them, and the others get a number where they would clash.
    """
    stems = [_safe(name) for name in sessions]
    taken: set[str] = set()
    copies: Counter[str] = Counter()
    for index in sorted(range(len(stems)), key=lambda index: stems[index] != sessions[index]):
        stem, key = stems[index], _as_compared(stems[index])
        while _as_compared(stems[index]) in taken:
            copies[key] += 1
            stems[index] = f"{stem} ({copies[key] + 1})"
        taken.add(_as_compared(stems[index]))
    return stems


def _safe(name: str) -> str:
    visible = re.sub(r"[/\\\0-\x1f]|^\.", "_", name) or "_"
    return visible.encode(errors="replace")[:_LONGEST_STEM].decode(errors="ignore")


def _as_compared(stem: str) -> str:
    """macOS and Windows ignore case or Unicode form, and Windows replaces some signs."""
    return re.sub(r'[:*?"<>|]', "_", unicodedata.normalize("NFD", stem).upper().casefold())


@dataclass(frozen=True)
class PredictionFiles:
    """One session's predictions, each `seconds` long."""

    prediction: Prediction
    seconds: float
    session: Session
    store: Store

    def write(self, file_format: str, path: Path, with_own_tiers: bool = False) -> None:
        """`with_own_tiers` puts the predictions into a copy of the session's own ELAN file."""
        if file_format == "csv":
            path.write_text(prediction_csv(self.prediction), "utf-8")
        elif file_format == "textgrid":
            tiers = prediction_tiers(self.prediction, self.seconds)
            write_textgrid(path, tiers, self.session.duration + self.seconds)
        else:
            self._write_elan(path, with_own_tiers)

    def _write_elan(self, path: Path, with_own_tiers: bool) -> None:
        """On the clock of the session's own ELAN file, if it has one, so that the two line up."""
        own = next((file for file in self.session.files if suffix(file.entry.name) == ".eaf"), None)
        tiers = prediction_tiers(self.prediction, self.seconds, own.offset if own else 0.0)
        if own and with_own_tiers:
            path.write_bytes(with_added_tiers(self.store.locate(own.entry.digest), tiers))
        else:
            write_elan(path, tiers)


def prediction_csv(prediction: Prediction) -> str:
    """A row a frame. Each gesture adds its own two columns."""
    names = list(COLUMNS)
    for gesture in prediction.gestures:
        names += [f"{column} {gesture}" for column in COLUMNS[1:]]
    columns = [[f"{frame / FRAME_RATE:.4f}" for frame in range(len(prediction.probabilities))]]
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
