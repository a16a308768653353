"""`lmde predict`."""

import math
from argparse import Namespace
from functools import partial
from pathlib import Path

from lmde_cli.corpus import checked_corpus, tell, tell_unused
from lmde_core.applying.corpus import CorpusPredictor
from lmde_core.applying.export import PredictionFiles, check_replaceable, file_name
from lmde_core.applying.inputs import likely_names
from lmde_core.applying.outcome import SessionOutcome
from lmde_core.errors import InputError
from lmde_core.wording import counted


def predict(arguments: Namespace) -> None:
    predictor = CorpusPredictor(arguments.model, arguments.live)
    out: Path = arguments.out
    if not 0 < arguments.expressiveness < math.inf:
        raise InputError("--expressiveness must be above zero")
    with checked_corpus(arguments.corpus, arguments.skip_bad_files) as (corpus, store):
        folders = {store.locate(e.digest).resolve().parent for e in corpus.entries if e.digest}
        if out.resolve().is_relative_to(arguments.corpus.resolve()) or out.resolve() in folders:
            raise InputError("predictions are named like its own files; choose --out outside it")
        own = corpus.settings.mapping
        outcome = predictor.apply(
            corpus,
            store,
            own,
            likely_names(predictor.header.mapping, own),
            arguments.expressiveness,
            write=partial(_write, out),
            check=partial(check_replaceable, out),
        )
    tell_unused(corpus)
    for session in outcome.sessions:
        print(_line(session))
    for note in outcome.notes:
        tell(note)
    advice = "Check the inputs, or raise --expressiveness."
    if not outcome.predicted:
        raise InputError(f"{outcome.summary()} {advice} The probabilities are in {out}")
    print(outcome.summary())
    if outcome.is_sparse:
        tell(f"That is far fewer than in training. {advice}")
    trained = " by a model of simulated data" if predictor.header.simulated else ""
    mode = "live" if arguments.live else "offline"
    sessions = counted(len(outcome.written), "session")
    print(f"Wrote {mode} predictions{trained} for {sessions} to {out}")


def _line(session: SessionOutcome) -> str:
    parts = ["skipped"]
    if session.file:
        parts = [f"{session.predicted:,} predicted, {session.per_minute:.1f} per minute"]
    if session.file not in ("", session.name):
        parts.append(f"written as {session.file}")
    return f"{session.name}: {'; '.join([*parts, *session.problems])}"


def _write(folder: Path, stem: str, files: PredictionFiles) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file_format in ("csv", "elan"):
        files.write(file_format, folder / file_name(stem, file_format))
