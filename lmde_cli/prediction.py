"""`lmde predict`."""

from argparse import Namespace
from pathlib import Path

import numpy as np

from lmde_cli.corpus import checked_corpus, tell, tell_unused
from lmde_core.annotations.elan import write_elan
from lmde_core.annotations.tiers import Annotation, fold
from lmde_core.errors import InputError
from lmde_core.features.frames import FRAME_RATE
from lmde_core.study.predictor import Prediction, Predictor
from lmde_core.wording import counted, quoted, some


def predict(arguments: Namespace) -> None:
    predictor = Predictor.load(arguments.model)
    out: Path = arguments.out
    with checked_corpus(arguments) as (corpus, files):
        if out.resolve().is_relative_to(arguments.corpus.resolve()) or any(
            path.resolve().parent == out.resolve() for path in files.values()
        ):
            raise InputError("predictions are named like its own files; choose --out outside it")
        speaker = predictor.tiers_in(corpus)
        wanted = speaker.tiers()
        sessions = [s for s in corpus.sessions if any(fold(tier) in s.tiers for tier in wanted)]
        if not sessions:
            raise InputError(f"no file has a tier that the model uses: {some(wanted, 12)}")
        out.mkdir(parents=True, exist_ok=True)
        tell_unused(corpus)
        for session in corpus.sessions:
            if missing := [quoted(tier) for tier in wanted if fold(tier) not in session.tiers]:
                outcome = "skipped" if len(missing) == len(wanted) else "predicted without"
                tell(f"{session.name} lacks {some(missing)}: {outcome}")
        for session in sessions:
            prediction = predictor.predict(
                session.read(files.__getitem__), session.duration, speaker
            )
            _write(out, session.name, prediction, predictor.header.label_duration)
    trained = " by a model of simulated data" if predictor.header.simulated else ""
    print(f"Wrote offline predictions{trained} for {counted(len(sessions), 'session')} to {out}")


def _write(folder: Path, name: str, prediction: Prediction, duration: float) -> None:
    decisions = np.zeros(len(prediction.probabilities), int)
    decisions[prediction.frames] = 1
    rows = enumerate(zip(prediction.probabilities.tolist(), decisions.tolist(), strict=True))
    lines = [f"{frame / FRAME_RATE:.4f},{p:.6g},{decided}\n" for frame, (p, decided) in rows]
    (folder / f"{name}.csv").write_text("time,probability,predicted\n" + "".join(lines), "utf-8")
    starts = (prediction.frames / FRAME_RATE).tolist()
    annotations = [
        Annotation(start, min(start + duration, following), "backchannel")
        for start, following in zip(starts, [*starts[1:], np.inf], strict=False)
    ]
    write_elan(folder / f"{name}.eaf", {"predicted backchannels": annotations})
