"""Expands a spec into steps. It opens no file, so a page can check a spec at once."""

from collections.abc import Sequence
from typing import NamedTuple

from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.tiers import normalise
from lmde_core.corpus.checks.absent_labels import check_labels
from lmde_core.corpus.checks.copies import with_copies_marked
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.directions import Direction, usable_directions
from lmde_core.corpus.session_table import LINKING_COLUMNS
from lmde_core.errors import InputError
from lmde_core.evaluation.splits import Fold, Splitter, original_recording
from lmde_core.features.experts import EXPERTS, experts_present, parsed_experts, sources
from lmde_core.features.grouping import ExpertDesign
from lmde_core.pipeline.graph import Plan
from lmde_core.pipeline.step import Key
from lmde_core.study.catalogue import LIVE, title_of
from lmde_core.study.planning.models import ModelPlanner, Prepared, TrainingGroups
from lmde_core.study.planning.preparation import (
    add_extraction,
    add_leak_check,
    add_live_extraction,
    available_parsers,
)
from lmde_core.study.protocols import (
    TEST_SUFFIX,
    choose_folds,
    matching_directions,
    under_training_names,
)
from lmde_core.study.results import SessionInfo, Setup
from lmde_core.study.spec import Spec
from lmde_core.study.steps.balance import Balance, BalancedFold, PlannedFold
from lmde_core.study.steps.compile import Compile
from lmde_core.study.steps.subsample import Subsample
from lmde_core.wording import counted, quoted, some

LEAST_SESSIONS = 3


class TestData(NamedTuple):
    """A second dataset, on which the models are tested."""

    corpus: Corpus
    name: str


class _Dataset(NamedTuple):
    directions: list[Direction]
    mapping: TierMapping


def make_plan(corpus: Corpus, spec: Spec, name: str, test: TestData | None = None) -> Plan:
    """Raises `InputError` if the corpus cannot support the experiment."""
    plan = Plan(notes=[*corpus.unused_notes(), *corpus.notes])
    spec = _with_mappings(spec, corpus, test)
    datasets = _datasets(corpus, test, spec, plan.notes)
    directions = _with_copies(corpus, test, datasets, plan.notes)
    splitter = Splitter(directions, spec.inner_folds, spec.seed, spec.validation == "one-fold")
    protocol, folds = choose_folds(spec, splitter, len(directions) - len(datasets[0].directions))
    everything = splitter.fold(())
    plan.notes += splitter.notes

    designs = _designs(spec, datasets[0].mapping)
    parsers = available_parsers(directions, plan.notes) if _must_parse(designs, datasets) else {}
    present = _present(datasets, parsers)
    designs = _supported(designs, present, [*folds, everything], plan.notes)
    prepared = _add_preparation(plan, spec, datasets, parsers)
    planned: list[PlannedFold] = list(folds)
    if protocol == "balanced":
        balance = _add_balance(plan, spec, directions, prepared.extracts)
        prepared = prepared._replace(checks=(*prepared.checks, balance))
        planned = [BalancedFold(step=balance, number=number) for number in range(len(folds))]

    numbers = splitter.group_numbers()
    subsample = Subsample(
        extracts=prepared.extracts,
        directions=_without_sources(directions),
        groups=tuple(numbers),
        having=tuple(tuple(sorted(_sessions_with(design, present))) for design in designs),
        folds=tuple(planned),
        inner_folds=spec.inner_folds,
        single_validation=spec.validation == "one-fold",
        seed=spec.seed,
    )
    groups = TrainingGroups([len({numbers[n] for n in fold.train}) for fold in folds], subsample)

    sources = [source for direction in directions for source in direction.sources.values()]
    setup = Setup(
        dataset=name,
        test_dataset=test.name if test else None,
        simulated=corpus.settings.simulated or bool(test and test.corpus.settings.simulated),
        spec=spec,
        protocol=protocol,
        groups=len(splitter.groups()),
        sessions=session_infos(directions, numbers),
        files=tuple(dict.fromkeys(source.file for source in sources)),
        parsers=parsers,
        notes=tuple(plan.notes),
    )
    planner = ModelPlanner(plan, spec, designs, prepared)
    collect = planner.add_steps(setup, planned, everything, groups)
    plan.add(collect, "Gather the results", list(plan.steps))
    return plan


def _with_mappings(spec: Spec, corpus: Corpus, test: TestData | None) -> Spec:
    if spec.protocol == "transfer" and not test:
        raise InputError("the protocol “transfer” needs a test dataset; choose one in the settings")
    if test and spec.protocol != "transfer":
        raise InputError("a test dataset needs the protocol “transfer”")
    mapping = checked_mapping(corpus, spec.mapping)
    test_mapping = checked_mapping(test.corpus, spec.test_mapping) if test else None
    return spec.model_copy(update={"mapping": mapping, "test_mapping": test_mapping})


def _datasets(
    corpus: Corpus, test: TestData | None, spec: Spec, notes: list[str]
) -> list[_Dataset]:
    """The one that is trained on, and then any test dataset, under the first one's names."""
    assert spec.mapping is not None
    datasets = [_Dataset(_own_directions(corpus, spec.mapping, spec, notes), spec.mapping)]
    if test:
        datasets.append(_Dataset(*_foreign_directions(test, spec.mapping, spec, notes)))
    return datasets


def _with_copies(
    corpus: Corpus, test: TestData | None, datasets: list[_Dataset], notes: list[str]
) -> list[Direction]:
    """All directions, with those marked that hold the same recording as another."""
    corpora = [corpus, test.corpus] if test else [corpus]
    parts = [(each, *dataset) for each, dataset in zip(corpora, datasets, strict=True)]
    own, *others = with_copies_marked(parts, notes)
    foreign = others[0] if others else []
    _check_independent(own, foreign, notes)
    return [*own, *foreign]


def _must_parse(designs: list[ExpertDesign], datasets: list[_Dataset]) -> bool:
    origins = {origin for design in designs for origin in design.origins()}
    return any(origins.intersection(parsed_experts(each.mapping.speaker)) for each in datasets)


def _present(datasets: list[_Dataset], parsers: dict[str, str]) -> list[list[str]]:
    """Each session's built-in experts."""
    return [
        experts_present(mapping.speaker, direction.sources, direction.language in parsers)
        for directions, mapping in datasets
        for direction in directions
    ]


def _add_preparation(
    plan: Plan, spec: Spec, datasets: list[_Dataset], parsers: dict[str, str]
) -> Prepared:
    compilation = plan.add(Compile(), "Prepare the numeric code (slow only the first time)")
    by_dataset = [add_extraction(plan, *dataset, spec.cues, parsers) for dataset in datasets]
    checks = [add_leak_check(plan, extracts) for extracts in by_dataset]
    extracts, speakers, live = [], [], []
    for dataset, own in zip(datasets, by_dataset, strict=True):
        extracts += own
        speakers += [dataset.mapping.speaker] * len(own)
        if LIVE in spec.models:
            live += add_live_extraction(plan, *dataset, spec.cues)
    return Prepared(tuple(extracts), tuple(speakers), tuple(live), tuple(checks), compilation)


def session_infos(directions: list[Direction], groups: Sequence[int]) -> tuple[SessionInfo, ...]:
    spellings: dict[str, str] = {}
    infos = []
    for direction, group in zip(directions, groups, strict=True):
        listener = direction.columns.get("listener", direction.name)
        infos.append(
            SessionInfo(
                name=direction.name,
                recording=direction.recording,
                listener=spellings.setdefault(normalise(listener), listener),
                columns=direction.columns,
                group=group,
            )
        )
    return tuple(infos)


def checked_mapping(corpus: Corpus, given: TierMapping | None) -> TierMapping:
    corpus.check_usable()
    if mapping := given or corpus.settings.mapping:
        check_labels(corpus, mapping)
        return mapping
    tiers = some([quoted(tier.name) for tier in corpus.tiers.values()], 12)
    raise InputError(f"dataset.toml must say which tier plays which part; the tiers are {tiers}")


def _own_directions(
    corpus: Corpus, mapping: TierMapping, spec: Spec, notes: list[str]
) -> list[Direction]:
    directions = usable_directions(corpus, mapping, notes)
    directions = [directions[index] for index in matching_directions(directions, spec.only)]
    if (recordings := len({direction.recording for direction in directions})) < LEAST_SESSIONS:
        raise InputError(
            f"only {counted(recordings, 'session')} with both the target and a speaker tier; "
            f"training, validation and testing need at least {LEAST_SESSIONS}"
        )
    if all(direction.columns.keys().isdisjoint(LINKING_COLUMNS) for direction in directions):
        notes.append(
            "No sessions.csv names people or groups, so sessions are taken to share no person "
            "unless their content is the same. If some do, name them there: until then the scores "
            "and intervals may be optimistic."
        )
    return directions


def _foreign_directions(
    test: TestData, trained: TierMapping, spec: Spec, notes: list[str]
) -> tuple[list[Direction], TierMapping]:
    mapping = checked_mapping(test.corpus, spec.test_mapping)
    if not (directions := usable_directions(test.corpus, mapping, notes)):
        raise InputError("the test dataset has no session with both the target and a speaker tier")
    if spec.gestures != "merged" and mapping.target.gestures() != trained.target.gestures():
        raise InputError("the two datasets must have the same gesture types, in the same order")
    return under_training_names(directions, mapping, trained, notes)


def _check_independent(
    own: Sequence[Direction], foreign: Sequence[Direction], notes: list[str]
) -> None:
    originals = set(map(original_recording, own))
    if len(originals) < LEAST_SESSIONS:
        copies = some(sorted({direction.recording for direction in own if direction.copy_of}))
        raise InputError(
            f"without the copies {copies}, only {counted(len(originals), 'session')} would be "
            f"left; training, validation and testing need at least {LEAST_SESSIONS}"
        )

    def files(direction: Direction) -> frozenset[tuple[str, str]]:
        return frozenset((source.file.digest, source.part) for source in direction.sources.values())

    known = set(map(files, own))
    if shared := [
        v.name for v in foreign if original_recording(v) in originals or files(v) in known
    ]:
        names = [name.removesuffix(TEST_SUFFIX) for name in shared]
        raise InputError(
            f"both datasets hold {some(names)}, which would be tested after training on it"
        )
    speeches = {direction.speech for direction in own} - {""}
    if shared := [direction.name for direction in foreign if direction.speech in speeches]:
        notes.append(
            f"The speech or annotations of {some(shared)} are also trained on, so those scores do "
            "not hold for new material."
        )


def _without_sources(directions: Sequence[Direction]) -> tuple[Direction, ...]:
    return tuple(direction.model_copy(update={"sources": {}}) for direction in directions)


def _add_balance(
    plan: Plan, spec: Spec, directions: Sequence[Direction], extracts: Sequence[Key]
) -> Key:
    step = Balance(
        extracts=tuple(extracts),
        directions=_without_sources(directions),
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
            leaves=tuple(pattern for pattern in taken if normalise(pattern).startswith(f"{name}/")),
            encodings=getattr(spec.encodings, name),
            least_count=spec.least_count,
        )
        for name in sources(mapping.speaker)
        if name in spec.experts and f"{name}/*" not in map(normalise, taken)
    ]
    return built_in + [
        ExpertDesign(
            name=name, takes=takes, encodings=spec.encodings.own, least_count=spec.least_count
        )
        for name, takes in spec.own_experts.items()
    ]


def _sessions_with(design: ExpertDesign, having: list[list[str]]) -> set[int]:
    return {n for n, present in enumerate(having) if set(present) & set(design.origins())}


def _supported(
    designs: list[ExpertDesign], having: list[list[str]], folds: list[Fold], notes: list[str]
) -> list[ExpertDesign]:
    """`having` lists each session's built-in experts."""
    # An expert that lacks its parser has a note on that already.
    parsing = [name for name, expert in EXPERTS.items() if expert.parses]
    supported = []
    for design in designs:
        sessions = _sessions_with(design, having)
        if all(not sessions.isdisjoint(fitted) for f in folds for fitted, _ in f.inner()):
            supported.append(design)
        elif sessions or design.name not in parsing:
            notes.append(
                f"The expert {quoted(title_of(design.name))} is left out: too few groups have its "
                "tiers to both train and validate it."
            )
    if not supported:
        raise InputError("none of the chosen experts has tiers in enough sessions")
    return supported
