"""`lmde predict`."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from lmde_cli.corpus import checked_corpus, tell, tell_unused
from lmde_core.annotations.formats.elan import read_elan, write_elan
from lmde_core.errors import InputError
from lmde_core.features.recording import Loader
from lmde_core.report.predictions import COLUMNS, TIER, file_stem, prediction_csv, prediction_tiers
from lmde_core.study.application import applicable_views, likely_names
from lmde_core.study.listener import Listener, predict_live
from lmde_core.study.prediction import Prediction
from lmde_core.study.predictor import Predictor
from lmde_core.wording import counted


def predict(arguments: Namespace) -> None:
    predictor = Predictor.load(arguments.model)
    out: Path = arguments.out
    if not arguments.expressiveness > 0:
        raise InputError("--expressiveness must be above zero")
    if live := arguments.live:
        Listener(predictor)  # refuses a file without a live model, before anything is written
    with checked_corpus(arguments.corpus, arguments.skip_bad_files) as (corpus, store):
        folders = {store.locate(e.digest).resolve().parent for e in corpus.entries if e.digest}
        if out.resolve().is_relative_to(arguments.corpus.resolve()) or out.resolve() in folders:
            raise InputError("predictions are named like its own files; choose --out outside it")
        mapping, own, notes = predictor.header.mapping, corpus.settings.mapping, list[str]()
        views = applicable_views(corpus, mapping, own, likely_names(mapping, own), notes)
        for view in views:
            _check_replaceable(out, view.name)
        out.mkdir(parents=True, exist_ok=True)
        tell_unused(corpus)
        for note in notes:
            tell(note)
        loader = Loader(store, None) if live else Loader.direct(store, predictor.header.cues)
        apply = partial(predict_live, predictor) if live else predictor.predict
        for view in views:
            prediction = apply(loader.recording(view), arguments.expressiveness)
            _write(out, view.name, prediction, predictor.header.label_duration)
    trained = " by a model of simulated data" if predictor.header.simulated else ""
    mode = "live" if live else "offline"
    print(f"Wrote {mode} predictions{trained} for {counted(len(views), 'session')} to {out}")


def _paths(folder: Path, name: str) -> tuple[Path, Path]:
    safe = file_stem(name)
    return folder / f"{safe}.csv", folder / f"{safe}.eaf"


def _check_replaceable(folder: Path, name: str) -> None:
    """Only earlier predictions may be overwritten, never someone's annotations."""
    table, elan = _paths(folder, name)
    if table.exists() and not table.read_bytes().startswith(",".join(COLUMNS).encode()):
        raise InputError(f"{table} is not a prediction and would be lost; choose another --out")
    if elan.exists() and not all(tier.startswith(TIER) for tier in read_elan(elan).tiers):
        raise InputError(f"{elan} holds other tiers, which would be lost; choose another --out")


def _write(folder: Path, name: str, prediction: Prediction, duration: float) -> None:
    table, elan = _paths(folder, name)
    table.write_text(prediction_csv(prediction), "utf-8")
    write_elan(elan, prediction_tiers(prediction, duration))
