"""Expands a spec into steps. It opens no file, so a page can check a spec at once."""

from typing import Literal

from lmde_core.annotations.corpus import Corpus
from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.session_table import LINKING_COLUMNS
from lmde_core.annotations.tiers import fold
from lmde_core.annotations.views import usable_views
from lmde_core.errors import InputError
from lmde_core.evaluation.splits import Fold, Splitter
from lmde_core.features.experts import experts_present, parsed_experts, sources
from lmde_core.features.grouping import ExpertDesign
from lmde_core.study import steps
from lmde_core.study.graph import Plan
from lmde_core.study.preparation import add_extraction, available_parsers
from lmde_core.study.results import SessionInfo, Setup, title_of
from lmde_core.study.spec import Spec
from lmde_core.study.steps import Key
from lmde_core.wording import counted, quoted, some

LEAST_SESSIONS = 3
# With fewer groups, which ones are held out matters more than the model does.
LEAST_GROUPS_TO_HOLD_OUT = 20


def make_plan(corpus: Corpus, spec: Spec, name: str) -> Plan:
    """Raises `InputError` if the corpus cannot support the experiment."""
    corpus.check_usable()
    mapping = spec.mapping or corpus.settings.mapping
    if mapping is None:
        tiers = some([quoted(tier.name) for tier in corpus.tiers.values()], 12)
        raise InputError(
            f"dataset.toml must say which tier plays which part; the tiers are {tiers}"
        )
    plan = Plan(notes=list(corpus.notes))
    sessions = usable_views(corpus, mapping, plan.notes)
    if (recordings := len({view.recording for view in sessions})) < LEAST_SESSIONS:
        raise InputError(
            f"only {counted(recordings, 'session')} with both the target and a speaker tier; "
            f"training, validation and testing need at least {LEAST_SESSIONS}"
        )
    if all(view.columns.keys().isdisjoint(LINKING_COLUMNS) for view in sessions):
        plan.notes.append(
            "No sessions.csv names people or groups, so sessions are taken to share no person "
            "unless their speaker says exactly the same. If some do, these scores are optimistic."
        )
    splitter = Splitter(sessions, spec.inner_folds, spec.seed)
    groups = len(splitter.groups())
    protocol: Literal["held-out", "cross-validation"]
    if spec.protocol == "held-out" or (
        spec.protocol == "auto" and groups >= LEAST_GROUPS_TO_HOLD_OUT
    ):
        protocol, folds = "held-out", [splitter.hold_out(spec.test_share)]
    else:
        protocol, folds = "cross-validation", splitter.cross_validate(spec.folds)
    final = splitter.fold(())
    plan.notes += splitter.notes
    designs = _designs(spec, mapping)
    origins = {origin for design in designs for origin in design.origins()}
    must_parse = not origins.isdisjoint(parsed_experts(mapping.speaker))
    parsers = available_parsers(sessions, plan.notes) if must_parse else {}
    having = [experts_present(mapping.speaker, v.sources, v.language in parsers) for v in sessions]
    experts = _supported(designs, having, [*folds, final], plan.notes)

    compiled = plan.add(steps.Compile(), "Prepare the numeric code (slow only the first time)")
    extracts = add_extraction(plan, sessions, mapping, spec.cues, parsers)
    training = _Training(plan, spec, experts, extracts, compiled)
    scored = [
        training.add_fold(f, f"Fold {n}" if len(folds) > 1 else "Test split")
        for n, f in enumerate(folds, 1)
    ]
    models = {model: tuple(keys[model] for keys in scored) for model in scored[0]}
    final_keys = training.add_fold(final, "Final model")
    rankings = tuple(training.add_ranking(expert) for expert in experts)
    if not (mapping.speaker.words or mapping.speaker.audio or mapping.speaker.intensity):
        plan.notes.append(
            "The pause-random baseline is left out: nothing shows the speaker's pauses."
        )
    else:
        models["pause-random"] = (training.add_baseline("pause-random", folds),)
    models["chance"] = (training.add_baseline("chance", folds),)

    listeners: dict[str, str] = {}
    named = [session.columns.get("listener", session.name) for session in sessions]
    setup = Setup(
        dataset=name,
        simulated=corpus.settings.simulated,
        spec=spec.model_copy(update={"mapping": mapping}),
        protocol=protocol,
        groups=groups,
        sessions=tuple(
            SessionInfo(name=session.name, listener=listeners.setdefault(fold(listener), listener))
            for session, listener in zip(sessions, named, strict=True)
        ),
        files=tuple(dict.fromkeys(s.file for view in sessions for s in view.sources.values())),
        parsers=parsers,
        notes=tuple(plan.notes),
    )
    conclusion = steps.Conclude(
        setup=setup,
        data=training.data,
        folds=tuple(folds),
        models=models,
        final=final_keys,
        designs=tuple(experts),
        rankings=rankings,
    )
    plan.add(conclusion, "Gather the results", list(plan.steps))
    return plan


def _designs(spec: Spec, mapping: TierMapping) -> list[ExpertDesign]:
    """The built-in experts, less the cues that the user's own experts take, and then those."""
    taken = [pattern for patterns in spec.own_experts.values() for pattern in patterns]
    built_in = [
        ExpertDesign(
            name=name,
            takes=(f"{name}/*",),
            leaves=tuple(pattern for pattern in taken if fold(pattern).startswith(f"{name}/")),
            encodings=getattr(spec.encodings, name),
            least_count=spec.least_count,
        )
        for name in sources(mapping.speaker)
        if name in spec.experts and f"{name}/*" not in map(fold, taken)
    ]
    return built_in + [
        ExpertDesign(
            name=name, takes=takes, encodings=spec.encodings.own, least_count=spec.least_count
        )
        for name, takes in spec.own_experts.items()
    ]


def _supported(
    designs: list[ExpertDesign], having: list[list[str]], folds: list[Fold], notes: list[str]
) -> list[ExpertDesign]:
    """`having` lists each session's built-in experts."""
    supported = []
    for design in designs:
        sessions = {n for n, present in enumerate(having) if set(present) & set(design.origins())}
        if all(not sessions.isdisjoint(fitted) for f in folds for fitted, _ in f.inner()):
            supported.append(design)
        elif sessions or design.name not in ("pos", "syntax"):  # those have a note on parsers
            notes.append(
                f"The expert {quoted(title_of(design.name))} is left out: too few groups have its "
                "tiers to both train and validate it."
            )
    if not supported:
        raise InputError("none of the chosen experts has tiers in enough sessions")
    return supported


class _Training:
    """Adds the steps that fit and rank."""

    def __init__(
        self,
        plan: Plan,
        spec: Spec,
        experts: list[ExpertDesign],
        extracts: list[Key],
        compiled: Key,
    ) -> None:
        self._plan, self._spec, self._experts = plan, spec, experts
        self._ready = [compiled, *extracts]
        self.data = steps.Labelled(
            extracts=tuple(extracts), label_duration=spec.label_duration, hit_window=spec.hit_window
        )

    def add_fold(self, split: Fold, title: str) -> dict[str, Key]:
        spec, add = self._spec, self._plan.add
        experts = {}
        for expert in self._experts:
            fit = steps.FitExpert(
                data=self.data,
                fold=split,
                design=expert,
                variances=spec.expert_variances,
                inputs=spec.fusion_inputs,
            )
            name = title_of(expert.name).lower()
            experts[expert.name] = add(fit, f"{title}: fit the {name} expert", self._ready, 2)
        keys = tuple(experts.values())
        validations = []
        for states in spec.hidden_states:
            validation = steps.ValidateFusion(
                data=self.data,
                fold=split,
                experts=keys,
                hidden_states=states,
                # Restarts matter under the weakest prior, so the path starts there.
                variances=spec.fusion_variances[::-1],
                restarts=spec.restarts,
                seed=spec.seed,
            )
            what = f"{title}: validate LMDE with {counted(states, 'hidden state')}"
            validations.append(add(validation, what, keys, 3 * states))
        fuse = steps.Fuse(data=self.data, fold=split, experts=keys, validations=tuple(validations))
        return {"lmde": add(fuse, f"{title}: fit LMDE", validations, 2), **experts}

    def add_ranking(self, expert: ExpertDesign) -> Key:
        step = steps.Rank(data=self.data, design=expert, steps=self._spec.ranking_steps)
        title = f"Rank the {title_of(expert.name).lower()} features"
        return self._plan.add(step, title, self._ready, 4)

    def add_baseline(self, name: Literal["chance", "pause-random"], folds: list[Fold]) -> Key:
        step = steps.Baseline(data=self.data, folds=tuple(folds), name=name, seed=self._spec.seed)
        return self._plan.add(step, f"Baseline: {title_of(name).lower()}", self.data.extracts)
