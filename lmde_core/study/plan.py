"""Expands a spec into steps. It opens no file, so a page can check a spec at once."""

from collections.abc import Sequence
from typing import NamedTuple

from lmde_core.annotations.corpus import Corpus
from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.session_table import LINKING_COLUMNS
from lmde_core.annotations.tiers import fold
from lmde_core.annotations.views import View, usable_views
from lmde_core.errors import InputError
from lmde_core.evaluation.copies import with_copies_marked
from lmde_core.evaluation.splits import Fold, Splitter, original
from lmde_core.features.experts import experts_present, parsed_experts, sources
from lmde_core.features.grouping import ExpertDesign
from lmde_core.study import steps
from lmde_core.study.absent_labels import check_labels
from lmde_core.study.catalogue import LIVE, title_of
from lmde_core.study.contest import Contest
from lmde_core.study.graph import Plan
from lmde_core.study.preparation import add_extraction, add_leak_check, available_parsers
from lmde_core.study.protocols import TEST_SUFFIX, choose_folds, meeting, under_training_names
from lmde_core.study.results import SessionInfo, Setup
from lmde_core.study.spec import Spec
from lmde_core.study.steps import Key
from lmde_core.wording import counted, quoted, some

LEAST_SESSIONS = 3


class TestData(NamedTuple):
    """A second dataset, on which the models are tested."""

    corpus: Corpus
    name: str


def make_plan(corpus: Corpus, spec: Spec, name: str, test: TestData | None = None) -> Plan:
    """Raises `InputError` if the corpus cannot support the experiment."""
    if spec.protocol == "transfer" and not test:
        raise InputError("the protocol “transfer” needs a test dataset; choose one in the settings")
    if test and spec.protocol != "transfer":
        raise InputError("a test dataset needs the protocol “transfer”")
    plan = Plan(notes=[*corpus.unused_notes(), *corpus.notes])
    mapping = _mapping_of(corpus, spec.mapping)
    theirs = _mapping_of(test.corpus, spec.test_mapping) if test else None
    spec = spec.model_copy(update={"mapping": mapping, "test_mapping": theirs})
    parts = [(_own_views(corpus, mapping, spec, plan.notes), mapping)]
    if test:
        parts.append(_foreign_views(test, mapping, spec, plan.notes))
    corpora = [corpus, test.corpus] if test else [corpus]
    marked = with_copies_marked(
        [(each, *part) for each, part in zip(corpora, parts, strict=True)], plan.notes
    )
    _check_independent(marked[0], marked[1] if test else [], plan.notes)
    views = [view for own in marked for view in own]
    splitter = Splitter(views, spec.inner_folds, spec.seed, spec.validation == "one-fold")
    protocol, folds = choose_folds(spec, splitter, len(views) - len(parts[0][0]))
    final = splitter.fold(())
    plan.notes += splitter.notes

    designs = _designs(spec, mapping)
    origins = {origin for design in designs for origin in design.origins()}
    must_parse = any(not origins.isdisjoint(parsed_experts(m.speaker)) for _, m in parts)
    parsers = available_parsers(views, plan.notes) if must_parse else {}
    having = [
        experts_present(m.speaker, v.sources, v.language in parsers)
        for own, m in parts
        for v in own
    ]
    designs = _supported(designs, having, [*folds, final], plan.notes)

    ready = [plan.add(steps.Compile(), "Prepare the numeric code (slow only the first time)")]
    by_dataset = [add_extraction(plan, own, m, spec.cues, parsers) for own, m in parts]
    extracts = [key for keys in by_dataset for key in keys]
    ready += [add_leak_check(plan, keys) for keys in by_dataset]
    live = [
        key
        for own, m in parts
        if LIVE in spec.models
        for key in add_extraction(plan, own, m, spec.cues, {}, live=True)
    ]
    splits: list[steps.Split] = list(folds)
    if protocol == "balanced":
        ready.append(_add_balance(plan, spec, views, extracts))
        splits = [steps.BalancedFold(step=ready[-1], number=n) for n in range(len(folds))]
    listeners: dict[str, str] = {}
    named = [view.columns.get("listener", view.name) for view in views]
    setup = Setup(
        dataset=name,
        test_dataset=test.name if test else None,
        simulated=corpus.settings.simulated or bool(test and test.corpus.settings.simulated),
        spec=spec,
        protocol=protocol,
        groups=len(splitter.groups()),
        sessions=tuple(
            SessionInfo(
                name=view.name,
                recording=view.recording,
                listener=listeners.setdefault(fold(listener), listener),
                columns=view.columns,
                group=group,
            )
            for view, listener, group in zip(views, named, splitter.group_numbers(), strict=True)
        ),
        files=tuple(dict.fromkeys(s.file for view in views for s in view.sources.values())),
        parsers=parsers,
        notes=tuple(plan.notes),
    )
    contest = Contest(plan, spec, designs, extracts, live, ready)
    conclusion = contest.conclusion(setup, splits, final)
    plan.add(conclusion, "Gather the results", list(plan.steps))
    return plan


def _mapping_of(corpus: Corpus, given: TierMapping | None) -> TierMapping:
    corpus.check_usable()
    if mapping := given or corpus.settings.mapping:
        check_labels(corpus, mapping)
        return mapping
    tiers = some([quoted(tier.name) for tier in corpus.tiers.values()], 12)
    raise InputError(f"dataset.toml must say which tier plays which part; the tiers are {tiers}")


def _own_views(corpus: Corpus, mapping: TierMapping, spec: Spec, notes: list[str]) -> list[View]:
    views = usable_views(corpus, mapping, notes)
    views = [views[index] for index in meeting(views, spec.only)]
    if (recordings := len({view.recording for view in views})) < LEAST_SESSIONS:
        raise InputError(
            f"only {counted(recordings, 'session')} with both the target and a speaker tier; "
            f"training, validation and testing need at least {LEAST_SESSIONS}"
        )
    if all(view.columns.keys().isdisjoint(LINKING_COLUMNS) for view in views):
        notes.append(
            "No sessions.csv names people or groups, so sessions are taken to share no person "
            "unless their content is the same. If some do, name them there: until then the scores "
            "and intervals may be optimistic."
        )
    return views


def _foreign_views(
    test: TestData, trained: TierMapping, spec: Spec, notes: list[str]
) -> tuple[list[View], TierMapping]:
    mapping = _mapping_of(test.corpus, spec.test_mapping)
    if not (views := usable_views(test.corpus, mapping, notes)):
        raise InputError("the test dataset has no session with both the target and a speaker tier")
    if spec.gestures != "merged" and mapping.target.gestures() != trained.target.gestures():
        raise InputError("the two datasets must have the same gesture types, in the same order")
    return under_training_names(views, mapping, trained, notes)


def _check_independent(own: Sequence[View], foreign: Sequence[View], notes: list[str]) -> None:
    originals = set(map(original, own))
    if len(originals) < LEAST_SESSIONS:
        copies = some(sorted({view.recording for view in own if view.copy_of}))
        raise InputError(
            f"without the copies {copies}, only {counted(len(originals), 'session')} would be "
            f"left; training, validation and testing need at least {LEAST_SESSIONS}"
        )

    def files(view: View) -> frozenset[tuple[str, str]]:
        return frozenset((source.file.digest, source.part) for source in view.sources.values())

    known = set(map(files, own))
    if shared := [v.name for v in foreign if original(v) in originals or files(v) in known]:
        names = [name.removesuffix(TEST_SUFFIX) for name in shared]
        raise InputError(
            f"both datasets hold {some(names)}, which would be tested after training on it"
        )
    speeches = {view.speech for view in own} - {""}
    if shared := [view.name for view in foreign if view.speech in speeches]:
        notes.append(
            f"The speech or annotations of {some(shared)} are also trained on, so those scores do "
            "not hold for new material."
        )


def _add_balance(plan: Plan, spec: Spec, views: Sequence[View], extracts: list[Key]) -> Key:
    step = steps.Balance(
        extracts=tuple(extracts),
        views=tuple(view.model_copy(update={"sources": {}}) for view in views),
        folds=spec.folds,
        inner_folds=spec.inner_folds,
        single_validation=spec.validation == "one-fold",
        seed=spec.seed,
    )
    return plan.add(step, "Balance the folds", extracts)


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
