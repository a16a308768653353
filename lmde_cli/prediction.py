"""`lmde predict`."""

import re
from argparse import Namespace
from pathlib import Path

import numpy as np

from lmde_cli.corpus import checked_corpus, tell, tell_unused
from lmde_core.annotations.formats.elan import read_elan, write_elan
from lmde_core.annotations.tiers import Annotation
from lmde_core.annotations.views import views_of
from lmde_core.errors import InputError
from lmde_core.features.frames import FRAME_RATE
from lmde_core.features.recording import Loader
from lmde_core.study.predictor import Prediction, Predictor
from lmde_core.wording import counted, quoted, some

_HEADER = "time,probability,predicted\n"
_TIER = "predicted backchannels"


def predict(arguments: Namespace) -> None:
    predictor = Predictor.load(arguments.model)
    out: Path = arguments.out
    with checked_corpus(arguments) as (corpus, store):
        folders = {store.locate(e.digest).resolve().parent for e in corpus.entries if e.digest}
        if out.resolve().is_relative_to(arguments.corpus.resolve()) or out.resolve() in folders:
            raise InputError("predictions are named like its own files; choose --out outside it")
        mapping = predictor.mapping_for(corpus)
        wanted = mapping.speaker.tiers()
        every = [view for session in corpus.included for view in views_of(session, mapping)]
        views = [view for view in every if not view.sources.keys().isdisjoint(wanted)]
        if not views:
            raise InputError(f"no file has a tier that the model uses: {some(wanted, 12)}")
        for view in views:
            _check_replaceable(out, view.name)
        out.mkdir(parents=True, exist_ok=True)
        tell_unused(corpus)
        for view in every:
            if missing := [quoted(tier) for tier in wanted if tier not in view.sources]:
                outcome = "skipped" if len(missing) == len(wanted) else "predicted without"
                tell(f"{view.name} lacks {some(missing)}: {outcome}")
        loader = Loader.direct(store, predictor.header.cues)
        for view in views:
            prediction = predictor.predict(loader.recording(view), mapping.speaker)
            _write(out, view.name, prediction, predictor.header.label_duration)
    trained = " by a model of simulated data" if predictor.header.simulated else ""
    print(f"Wrote offline predictions{trained} for {counted(len(views), 'session')} to {out}")


def _paths(folder: Path, name: str) -> tuple[Path, Path]:
    safe = re.sub(r"[/\\\0]", "_", name)  # a session may be named inside a table
    return folder / f"{safe}.csv", folder / f"{safe}.eaf"


def _check_replaceable(folder: Path, name: str) -> None:
    """Only earlier predictions may be overwritten, never someone's annotations."""
    table, elan = _paths(folder, name)
    if table.exists() and not table.read_bytes().startswith(_HEADER.encode()):
        raise InputError(f"{table} is not a prediction and would be lost; choose another --out")
    if elan.exists() and list(read_elan(elan).tiers) != [_TIER]:
        raise InputError(f"{elan} holds other tiers, which would be lost; choose another --out")


def _write(folder: Path, name: str, prediction: Prediction, duration: float) -> None:
    table, elan = _paths(folder, name)
    decisions = np.zeros(len(prediction.probabilities), int)
    decisions[prediction.frames] = 1
    rows = enumerate(zip(prediction.probabilities.tolist(), decisions.tolist(), strict=True))
    lines = [f"{frame / FRAME_RATE:.4f},{p:.6g},{decided}\n" for frame, (p, decided) in rows]
    table.write_text(_HEADER + "".join(lines), "utf-8")
    starts = (prediction.frames / FRAME_RATE).tolist()
    annotations = [
        Annotation(start, min(start + duration, following), "backchannel")
        for start, following in zip(starts, [*starts[1:], np.inf], strict=False)
    ]
    write_elan(elan, {_TIER: annotations})
