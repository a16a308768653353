"""Expands a spec into steps. It opens no file, so a page can check a spec at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from lmde_core.annotations.corpus import Corpus, Session
from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.tiers import fold
from lmde_core.errors import InputError
from lmde_core.evaluation.splits import Fold, Splitter
from lmde_core.features.experts import EXPERT_TITLES, sources
from lmde_core.study import steps
from lmde_core.study.results import MODEL_TITLES, SessionInfo, Setup
from lmde_core.study.spec import Spec
from lmde_core.study.steps import Key, Step
from lmde_core.wording import counted, quoted, some

LEAST_SESSIONS = 3
# With fewer groups, which ones are held out matters more than the model does.
LEAST_GROUPS_TO_HOLD_OUT = 20
_SESSIONS_PER_EXTRACT = 24


@dataclass(frozen=True)
class Planned:
    step: Step
    title: str
    needs: tuple[Key, ...]
    cost: float  # rough and relative, for progress bars


@dataclass
class Plan:
    """Steps by key. Each comes after those it needs; the last one's output is the result."""

    steps: dict[Key, Planned] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, step: Step, title: str, needs: Iterable[Key] = (), cost: float = 1.0) -> Key:
        self.steps.setdefault(step.key, Planned(step, title, tuple(dict.fromkeys(needs)), cost))
        return step.key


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
    sessions = usable_sessions(corpus, mapping, plan.notes)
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
    experts = _supported_experts(sessions, spec, mapping, [*folds, final], plan.notes)

    training = _Training(plan, spec, mapping, sessions, experts)
    scored = [
        training.add_fold(f, f"Fold {n}" if len(folds) > 1 else "Test split")
        for n, f in enumerate(folds, 1)
    ]
    models = {model: tuple(keys[model] for keys in scored) for model in scored[0]}
    final_keys = training.add_fold(final, "Final model")
    rankings = tuple(training.add_ranking(expert) for expert in experts)
    if mapping.speaker.words is None:
        plan.notes.append(
            "The pause-random baseline is left out: no tier gives the speaker's words."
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
        files=tuple(file for session in sessions for file in session.files),
        notes=tuple(plan.notes),
    )
    conclusion = steps.Conclude(
        setup=setup,
        data=training.data,
        folds=tuple(folds),
        models=models,
        final=final_keys,
        rankings=rankings,
    )
    plan.add(conclusion, "Gather the results", list(plan.steps))
    return plan


def usable_sessions(corpus: Corpus, mapping: TierMapping, notes: list[str]) -> list[Session]:
    """The sessions that have the target and an input. What is missing goes into `notes`."""
    for tier in [mapping.target.tier, *mapping.speaker.tiers()]:
        if fold(tier) not in corpus.tiers:
            clash = any(fold(tier) in session.clashes for session in corpus.sessions)
            raise InputError(
                f"the tier {quoted(tier)} is in two files of each session; rename or remove one"
                if clash
                else f"no file has a tier named {quoted(tier)}"
            )
    inputs = {fold(tier) for tier in mapping.speaker.tiers()}
    target = fold(mapping.target.tier)
    usable = [s for s in corpus.sessions if target in s.tiers and not inputs.isdisjoint(s.tiers)]
    kept = {session.name for session in usable}
    if left_out := [session.name for session in corpus.sessions if session.name not in kept]:
        notes.append(
            f"Left out for lack of the tier {quoted(mapping.target.tier)} or of any speaker tier: "
            f"{some(left_out)}."
        )
    for tier in mapping.speaker.tiers():
        if lacking := [session.name for session in usable if fold(tier) not in session.tiers]:
            notes.append(f"The tier {quoted(tier)} counts as missing in {some(lacking)}.")
    if len(usable) < LEAST_SESSIONS:
        raise InputError(
            f"only {counted(len(usable), 'session')} with both the target and a speaker tier; "
            f"training, validation and testing need at least {LEAST_SESSIONS}"
        )
    return usable


def _supported_experts(
    sessions: Sequence[Session],
    spec: Spec,
    mapping: TierMapping,
    folds: list[Fold],
    notes: list[str],
) -> list[str]:
    experts: list[str] = []
    for expert, tiers in sources(mapping.speaker).items():
        having = {i for i, s in enumerate(sessions) if any(fold(t) in s.tiers for t in tiers)}
        if expert not in spec.experts:
            continue
        if any(having.isdisjoint(fitted) for f in folds for fitted, _ in f.inner()):
            notes.append(
                f"The {EXPERT_TITLES[expert].lower()} expert is left out: too few groups have its "
                "tiers to both train and validate it."
            )
        else:
            experts.append(expert)
    if not experts:
        raise InputError("none of the chosen experts has tiers in enough sessions")
    return experts


class _Training:
    """Adds the steps that read, fit and rank."""

    def __init__(
        self,
        plan: Plan,
        spec: Spec,
        mapping: TierMapping,
        sessions: list[Session],
        experts: list[str],
    ) -> None:
        self._plan, self._spec, self._experts = plan, spec, experts
        compiled = plan.add(steps.Compile(), "Prepare the numeric code (slow only the first time)")
        extracts = []
        for first in range(0, len(sessions), _SESSIONS_PER_EXTRACT):
            chunk = tuple(sessions[first : first + _SESSIONS_PER_EXTRACT])
            step = steps.Extract(
                sessions=chunk, mapping=mapping, shortest_pause=spec.shortest_pause
            )
            extracts.append(plan.add(step, f"Read sessions {first + 1} to {first + len(chunk)}"))
        self._ready = [compiled, *extracts]
        self.data = steps.Labelled(
            extracts=tuple(extracts), label_duration=spec.label_duration, hit_window=spec.hit_window
        )

    def _features(self, expert: str) -> steps.Features:
        encodings = getattr(self._spec.encodings, expert)
        return steps.Features(
            expert=expert, encodings=encodings, least_count=self._spec.least_count
        )

    def add_fold(self, split: Fold, title: str) -> dict[str, Key]:
        spec, add = self._spec, self._plan.add
        experts = {}
        for expert in self._experts:
            fit = steps.FitExpert(
                data=self.data,
                fold=split,
                features=self._features(expert),
                variances=spec.expert_variances,
                inputs=spec.fusion_inputs,
            )
            name = EXPERT_TITLES[expert].lower()
            experts[expert] = add(fit, f"{title}: fit the {name} expert", self._ready, 2)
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

    def add_ranking(self, expert: str) -> Key:
        step = steps.Rank(
            data=self.data, features=self._features(expert), steps=self._spec.ranking_steps
        )
        title = f"Rank the {EXPERT_TITLES[expert].lower()} features"
        return self._plan.add(step, title, self._ready, 4)

    def add_baseline(self, name: Literal["chance", "pause-random"], folds: list[Fold]) -> Key:
        step = steps.Baseline(data=self.data, folds=tuple(folds), name=name, seed=self._spec.seed)
        return self._plan.add(step, f"Baseline: {MODEL_TITLES[name].lower()}", self.data.extracts)
