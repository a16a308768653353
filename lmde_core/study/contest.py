"""The steps that fit, score and rank every model of an experiment."""

from collections.abc import Iterator

from lmde_core.errors import InputError
from lmde_core.evaluation.chunks import Chunks
from lmde_core.evaluation.scores import Criterion
from lmde_core.evaluation.splits import Fold
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.live.stream import LIVE_EXPERTS
from lmde_core.study import steps
from lmde_core.study.catalogue import LIVE, MODELS, NEVER_MAIN, RULES, title_in_results, title_of
from lmde_core.study.graph import Plan
from lmde_core.study.modelling import Trainer, expanded
from lmde_core.study.results import Entry, Setup
from lmde_core.study.spec import Spec
from lmde_core.study.steps import Key
from lmde_core.wording import some

MOST_GESTURES = 5
MOST_STEPS = 20_000


class Contest:
    def __init__(
        self,
        plan: Plan,
        spec: Spec,
        designs: list[ExpertDesign],
        extracts: list[Key],
        live: list[Key],
        ready: list[Key],
    ) -> None:
        assert spec.mapping is not None
        self._plan, self._spec, self._designs = plan, spec, tuple(designs)
        self._extracts, self._ready = tuple(extracts), [*ready, *extracts]
        self._live = tuple(live)
        self._live_designs = tuple(
            design.hindsight_free()
            for design in designs
            if not set(LIVE_EXPERTS).isdisjoint(design.origins())
        )
        self._gestures = [] if spec.gestures == "merged" else spec.mapping.target.gestures()
        if spec.gestures != "merged" and not 2 <= len(self._gestures) <= MOST_GESTURES:
            raise InputError(
                f"to tell gestures apart, the target needs 2 to {MOST_GESTURES} values or tiers"
            )
        self._selections: dict[Key, tuple[str, str]] = {}
        self._left_out: dict[str, str] = {}

    def _models(self) -> Iterator[str]:
        visual = ["visual" in design.origins() for design in self._designs]
        for choice in (name for name in MODELS if name in (*self._spec.models, "chance")):
            if choice == "unimodal" and (all(visual) or not any(visual)):
                self._left_out[title_of(choice)] = "it needs both visual cues and others"
            elif choice == LIVE and not self._live_designs:
                self._left_out[title_of(choice)] = "tags and parses are not known live"
            else:
                yield from expanded(choice, self._designs)

    def _labelled(self, duration: float, gesture: int | None) -> steps.Labelled:
        spec = self._spec
        chunks = Chunks(
            most=spec.chunk_count,
            sizes=spec.chunk_sizes,
            borders=spec.chunk_borders,
            seed=spec.seed,
        )
        return steps.Labelled(
            extracts=self._extracts,
            label_duration=duration,
            label_lead=duration / 2 if spec.label_anchor == "centre" else 0.0,
            window=(spec.hit_before, spec.hit_after),
            criterion=Criterion(average=spec.criterion, beta=spec.beta),
            chunks=chunks if spec.sampling == "chunks" else None,
            classes=len(self._gestures) + 1 if spec.gestures == "joint" else 2,
            gesture=gesture,
        )

    def _score(
        self, model: str, data: steps.Labelled, folds: dict[str, steps.Split]
    ) -> tuple[Key, tuple[Key, ...]]:
        """The model's `Score` step, and its experts' steps on the last fold."""
        title, splits = f"Score {title_of(model, self._spec.top_k)}", tuple(folds.values())
        for rule in RULES:
            if rule == model:
                step = steps.Score(data=data, folds=splits, rule=rule, seed=self._spec.seed)
                return self._plan.add(step, title, self._ready[1:]), ()
        designs, ready = self._designs, self._ready
        if model == LIVE:
            data = data.model_copy(update={"live": self._live, "classes": 2})
            designs, ready = self._live_designs, [*ready, *self._live]
        # One multi-label model serves every gesture.
        trained = data.model_copy(update={"gesture": None}) if data.classes > 2 else data
        fits = []
        for name, split in folds.items():
            trainer = Trainer(self._plan, self._spec, designs, trained, split, name, ready)
            fits.append(trainer.fits(model))
            if data == self._labelled(self._spec.label_durations[0], None):
                self._selections |= {key: (name, pool) for key, pool in trainer.selections.items()}
            if len(self._plan.steps) > MOST_STEPS:
                raise InputError(
                    f"that is over the limit of {MOST_STEPS:,} steps; choose fewer models or folds"
                )
        step = steps.Score(data=data, folds=splits, fits=tuple(fits))
        return self._plan.add(step, title, (key for keys in fits for key in keys)), trainer.experts(
            model
        )

    def conclusion(self, setup: Setup, splits: list[steps.Split], final: Fold) -> steps.Conclude:
        spec, models = self._spec, list(self._models())
        if not (learned := [model for model in models if model not in NEVER_MAIN]):
            raise InputError(f"no model is left to train: {some([*self._left_out.values()])}")
        main = next(
            (m for m in expanded(spec.main_model or "", self._designs) if m in learned), learned[0]
        )
        folds = {f"Fold {number}": split for number, split in enumerate(splits, 1)}
        first, entries, heads = spec.label_durations[0], {}, []
        for number, gesture in [(None, None), *enumerate(self._gestures)]:
            for duration in spec.label_durations:
                for model in sorted(models, key=lambda model: model != main):
                    if (duration != first and model in RULES) or (gesture and model == LIVE):
                        continue
                    variant = [*filter(None, [gesture]), *[f"{duration:g} s"] * (duration != first)]
                    title = ", ".join(
                        [title_in_results(model, spec.top_k, spec.training), *variant]
                    )
                    entry = Entry(
                        model=model,
                        title=title,
                        label_duration=duration,
                        gesture=gesture,
                        mode="live" if model == LIVE else "offline",
                    )
                    key, _ = self._score(model, self._labelled(duration, number), folds)
                    entries["/".join([model, *variant])] = (entry, key)
            data = self._labelled(first, number)
            key, experts = self._score(main, data, {"Final model": final})
            columns = (
                [number] if data.classes > 2 and number is not None else range(data.classes - 1)
            )
            heads.append(
                steps.Head(gesture=gesture, score=key, experts=experts, columns=tuple(columns))
            )
        data = self._labelled(first, None)
        live = None
        if LIVE in models:
            key, experts = self._score(LIVE, data, {"Final model": final})
            live = steps.Head(gesture=None, score=key, experts=experts, columns=(0,))
        # Rankings are about any backchannel, and a path over chunks would rank by a skewed sample.
        plain = data.model_copy(update={"classes": 2, "chunks": None})
        rankings = [
            self._plan.add(
                steps.Rank(
                    data=plain,
                    folds=tuple(splits),
                    groups=tuple(session.group or 0 for session in setup.sessions),
                    design=design.hindsight_free(),
                    steps=spec.ranking_steps,
                    framewise=spec.training == "frames",
                    offsets=spec.rate_offsets and spec.training == "frames",
                ),
                f"Rank the {title_of(design.name).lower()} features",
                self._ready,
                4,
            )
            for design in self._designs
            if not {"lmde", "experts", "lmde-sparse"}.isdisjoint(spec.models)
        ]
        return steps.Conclude(
            setup=setup,
            data=data,
            folds=tuple(splits),
            main=main,
            entries=entries,
            left_out=self._left_out,
            heads=tuple(heads),
            live=live,
            experts=tuple(design.name for design in self._designs),
            rankings=tuple(rankings),
            selections=tuple((*about, key) for key, about in self._selections.items()),
        )
