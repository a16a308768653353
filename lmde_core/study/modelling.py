"""The steps behind each model of the catalogue. Models that need the same step share it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from lmde_core.features.grouping import ExpertDesign
from lmde_core.study import steps
from lmde_core.study.catalogue import LIVE, title_of
from lmde_core.study.graph import Plan
from lmde_core.study.spec import Spec
from lmde_core.study.steps import Key
from lmde_core.wording import counted

Method = Literal["sparse", "greedy", "individual", "joint"]
FUSED = ("lmde", "mixture", "lmde-sparse", "lmde-greedy", LIVE)
_MOST_JOINT_ROUNDS = 20


def expanded(model: str, designs: Sequence[ExpertDesign]) -> Iterator[str]:
    """The models that are scored for one choice in the catalogue."""
    if model != "experts":
        yield model
    if model in ("experts", "lmde-sparse"):
        yield from (design.name + ("" if model == "experts" else "-sparse") for design in designs)


@dataclass
class Trainer:
    """Adds the steps of one fold, under one labelling."""

    plan: Plan
    spec: Spec
    designs: tuple[ExpertDesign, ...]
    data: steps.Labelled
    fold: steps.Split
    title: str
    ready: list[Key]  # what every step needs
    selections: dict[Key, str] = field(default_factory=dict)  # each with its pool

    @property
    def _framewise(self) -> bool:
        return self.spec.training == "frames" or bool(self.data.live)

    def fits(self, model: str) -> tuple[Key, ...]:
        """The alternatives among which validation chooses."""
        spec, title = self.spec, title_of(model, self.spec.top_k)
        if model in FUSED:
            in_sample = spec.fusion_training == "in-sample" and not self._framewise
            opinions = steps.Opinions(
                experts=self.experts(model), inputs=spec.fusion_inputs, in_sample=in_sample
            )
            hidden = (1,) if model == "mixture" else spec.hidden_states
            if self._framewise:
                memory = tuple(filter(None, spec.memory))
                return tuple(
                    self._fit(
                        title, opinions, n, spec.fusion_variances, framewise=True, memory=memory
                    )
                    for n in hidden
                )
            # Restarts matter under the weakest prior, so the path starts there.
            return tuple(self._fit(title, opinions, n, spec.fusion_variances[::-1]) for n in hidden)
        if model in ("logistic", "boosted"):
            source, boosted = steps.Features(designs=self.designs), model == "boosted"
            return (
                self._fit(
                    title.lower(), source, 1, spec.variances, framewise=True, boosted=boosted
                ),
            )
        if model in ("early-crf", "early-ldcrf", "hmm"):
            everything = steps.Features(designs=self.designs)
            hidden = (1,) if model == "early-crf" else spec.hidden_states
            learner = "hmm" if model == "hmm" else "chain"
            return tuple(
                self._fit(title, everything, n, spec.variances, learner=learner) for n in hidden
            )
        if model in ("joint", "individual", "unimodal"):
            kept = self._select("individual", self.designs, spec.individually_kept)
            if model == "joint":
                kept = self._select("joint", self.designs, _MOST_JOINT_ROUNDS, kept)
            designs = [
                d for d in self.designs if model != "unimodal" or "visual" not in d.origins()
            ]
            chosen = steps.Features(
                designs=tuple(designs), selection=kept, every_encoding=model != "joint"
            )
            return (self._fit(title, chosen, 1, spec.variances),)
        [design] = [d for d in self.designs if model in (d.name, f"{d.name}-sparse")]
        return (self._expert(design, None if model == design.name else "sparse"),)

    def experts(self, model: str) -> tuple[Key, ...]:
        methods: dict[str, Method] = {"lmde-sparse": "sparse", "lmde-greedy": "greedy"}
        return tuple(self._expert(d, methods.get(model)) for d in self.designs if model in FUSED)

    def _expert(self, design: ExpertDesign, method: Method | None) -> Key:
        selection = self._select(method, (design,), self.spec.top_k) if method else None
        source = steps.Features(designs=(design,), selection=selection)
        title = f"the {'live ' * bool(self.data.live)}{title_of(design.name).lower()} expert"
        title += " on its choice" if method else ""
        if self._framewise:
            return self._fit(title, source, 1, self.spec.variances, framewise=True)
        return self._fit(
            title,
            source,
            1,
            self.spec.variances,
            in_sample=self.spec.fusion_training == "in-sample",
        )

    def _select(
        self,
        method: Method,
        designs: tuple[ExpertDesign, ...],
        count: int,
        among: Key | None = None,
    ) -> Key:
        tried = self.spec.ranking_steps if method == "sparse" else self.spec.preselected
        step = steps.Select(
            data=self.data,
            fold=self.fold,
            designs=designs,
            method=method,
            count=count,
            tried=tried,
            among=among,
        )
        pool = designs[0].name if method in ("sparse", "greedy") else ""
        title = f"{self.title}: {method} selection of {title_of(pool).lower()} features".replace(
            "  ", " "
        )
        key = self.plan.add(
            step, title, [*self.ready, *filter(None, [among])], 1 if method == "sparse" else 15
        )
        self.selections[key] = pool
        return key

    def _fit(
        self,
        title: str,
        source: steps.Features | steps.Opinions,
        hidden_states: int,
        variances: tuple[float, ...],
        framewise: bool = False,
        **options: Any,
    ) -> Key:
        spec, latent = self.spec, hidden_states > 1
        options |= {"data": self.data, "fold": self.fold, "source": source}
        options |= {"hidden_states": hidden_states, "variances": variances}
        extracts = (self.plan.steps[key].step for key in self.data.extracts)
        options["speakers"] = [e.mapping.speaker for e in extracts if isinstance(e, steps.Extract)]
        # Steps that draw nothing at random are shared between seeds.
        options["seed"] = spec.seed if latent or options.get("boosted") else 0
        step: steps.Fit | steps.FitFrames
        if framewise:
            step = steps.FitFrames(smoothing=spec.smoothing, offsets=spec.rate_offsets, **options)
            cost = 20 if step.boosted else hidden_states
        else:
            step = steps.Fit(restarts=spec.restarts if latent else 1, **options)
            cost = 4 * hidden_states if latent else 1
        if latent:
            title += f" with {counted(hidden_states, 'hidden state')}"
        needs = source.experts if isinstance(source, steps.Opinions) else [source.selection]
        return self.plan.add(
            step, f"{self.title}: fit {title}", [*self.ready, *filter(None, needs)], cost
        )
