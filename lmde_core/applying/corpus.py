"""Applies a model file to a corpus, and writes the predictions."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from lmde_core.annotations.mapping import TierMapping
from lmde_core.applying.export import PredictionFiles, file_stems
from lmde_core.applying.familiarity import Familiarity
from lmde_core.applying.inputs import Problem, as_notes, model_inputs, nothing_known
from lmde_core.applying.outcome import Outcome, SessionOutcome
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.storage import Store
from lmde_core.errors import InputError
from lmde_core.features.recording import Loader
from lmde_core.interruption import checkpoint
from lmde_core.live.listener import Listener, predict_live
from lmde_core.pipeline.bundle import Bundle
from lmde_core.study.predictor import Predictor


class CorpusPredictor:
    """A model file's offline model or, with `live`, its live one."""

    def __init__(self, model: Path, live: bool = False) -> None:
        self._predictor, self._live = Predictor.load(model), live
        self.header = self._predictor.header
        if live:
            Listener(self._predictor)  # refuses a file without a live model
        rate = Bundle.load(model, "facts").facts.get("backchannels_per_minute")
        self._trained_per_minute = rate if isinstance(rate, float) else None
        spaces = [
            stored.space
            for stored in self._predictor.models.values()
            if stored.space and stored.fitted.timing.live == live
        ]
        self._familiarity = Familiarity(spaces, self.header.mapping.speaker, self.header.cues)

    def apply(
        self,
        corpus: Corpus,
        store: Store,
        own: TierMapping | None,
        names: Mapping[str, str],
        expressiveness: float,
        write: Callable[[str, PredictionFiles], None],
        check: Callable[[Sequence[str]], None] | None = None,
    ) -> Outcome:
        """`names` has the corpus's name for each of the model's inputs. `write` gets each session's
        file name without an extension, and `check` all of those before any is written."""
        header, predictor = self.header, self._predictor
        inputs = model_inputs(corpus, header.mapping, own, names)
        stems = file_stems([each.direction.name for each in inputs])
        if check:
            check(
                [stem for stem, each in zip(stems, inputs, strict=True) if each.direction.sources]
            )
        loader = Loader(store, None) if self._live else Loader.direct(store, header.cues)
        predict = partial(predict_live, predictor) if self._live else predictor.predict
        sessions = []
        for stem, (direction, session, problems) in zip(stems, inputs, strict=True):
            recording = loader.recording(direction)
            knows_any, unknown = self._familiarity.judge(recording)
            problems += unknown
            predicted = 0
            if knows_any:
                try:
                    prediction = predict(recording, expressiveness)
                except InputError as error:  # such as a missing parser, for another language
                    causes = " ".join(as_notes([(direction.name, problems)]))
                    raise InputError(f"{error} {causes}") from None
                files = PredictionFiles(prediction, header.label_duration, session, store)
                write(stem, files)
                predicted = len(prediction.frames)
            sessions.append(
                SessionOutcome(
                    name=direction.name,
                    file=stem if knows_any else "",
                    minutes=direction.duration / 60,
                    predicted=predicted,
                    problems=tuple(map(str, problems)),
                )
            )
            checkpoint(len(sessions) / len(inputs))
        found = [(each.direction.name, each.problems) for each in inputs]
        if not any(each.file for each in sessions):
            raise nothing_known(found)
        return Outcome(
            sessions=tuple(sessions),
            notes=tuple(as_notes([*found, *_without_predictions(sessions)])),
            expressiveness=expressiveness,
            trained_per_minute=self._trained_per_minute,
        )


def _without_predictions(sessions: Sequence[SessionOutcome]) -> list[tuple[str, list[Problem]]]:
    found = []
    for session in sessions:
        if not session.file:
            found.append((session.name, [Problem("the model knows nothing, so it was skipped")]))
        elif not session.predicted:
            found.append((session.name, [Problem("no peak reached the threshold")]))
    return found
