"""Puts the models that were refitted on all sessions together as a model file."""

from collections.abc import Sequence

from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Key
from lmde_core.pipeline.workspace import Workspace
from lmde_core.record import Record
from lmde_core.study.model_file import MODEL_FORMAT, ModelHeader, PredictionRule
from lmde_core.study.results import Setup
from lmde_core.study.steps.fit import FitOutput


class FinalModel(Record):
    """One output of the model file: its scoring step on all sessions, and its fitted experts."""

    gesture: str | None
    score: Key
    experts: tuple[Key, ...]
    columns: tuple[int, ...]  # of its output, to be summed


class ModelFileWriter:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._models, self._names = workspace, Bundle(), dict[Key, str]()

    def bundle(
        self, setup: Setup, offline: Sequence[FinalModel], live: FinalModel | None
    ) -> Bundle:
        spec = setup.spec
        assert spec.mapping is not None
        outputs = [self._output(final) for final in offline]
        header = ModelHeader(
            dataset=setup.dataset,
            simulated=setup.simulated,
            mapping=spec.mapping,
            cues=spec.cues,
            label_duration=spec.label_durations[0],
            inputs=spec.fusion_inputs,
            outputs=tuple(output for output in outputs if output),
            live=self._output(live) if live else None,
        )
        facts = {"format": MODEL_FORMAT, "header": header.model_dump(mode="json")}
        return Bundle(facts | self._models.facts, self._models.arrays)

    def _output(self, final: FinalModel) -> PredictionRule | None:
        scored = self._workspace.load(final.score)
        if "left_out" in scored.facts:  # the gesture never occurs
            return None

        def version(
            threshold: float, keys: Sequence[Key], without: Sequence[str]
        ) -> PredictionRule:
            model, *experts = (self._add(key, scored) for key in keys)
            return PredictionRule(
                gesture=final.gesture,
                threshold=threshold,
                model=model,
                experts=tuple(experts),
                columns=final.columns,
                without=tuple(without),
            )

        facts = scored.facts
        full = version(facts["choices"][0]["threshold"], [*facts["fits"], *final.experts], ())
        reduced = [version(level, keys, without) for without, level, keys in facts["reduced"]]
        return full.model_copy(update={"reduced": tuple(reduced), "worth": facts["worth"]})

    def _add(self, key: Key, scored: Bundle) -> str:
        """Stores a fit's model once, and gives its name in the file."""
        if key not in self._names:
            self._names[key] = str(len(self._names))
            is_reduced = key in scored.facts
            model = (
                scored.get_bundle(key) if is_reduced else FitOutput(key, self._workspace).model()
            )
            self._models.put_bundle(self._names[key], model)
        return self._names[key]
