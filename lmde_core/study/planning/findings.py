"""The steps that analyse a dataset: for its page, the command and the API alike."""

from lmde_core.annotations.mapping import TierMapping
from lmde_core.corpus.checks.copies import with_copies_marked
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.directions import Direction, usable_directions
from lmde_core.corpus.session_table import LINKING_COLUMNS
from lmde_core.errors import InputError
from lmde_core.evaluation.splits import Splitter
from lmde_core.pipeline.graph import Plan
from lmde_core.study.findings import FINDINGS_CUES, FindingsSetup
from lmde_core.study.planning.experiment import checked_mapping, session_infos
from lmde_core.study.planning.preparation import add_extraction, add_leak_check
from lmde_core.study.planning.session_checks import add_description
from lmde_core.study.steps.findings import CollectFindings, EstimateLags

_SHARES = 2  # each prepares the whole corpus again


def findings_plan(corpus: Corpus, mapping: TierMapping | None, name: str) -> Plan:
    """Its last step gives `Findings`. Without a mapping, it takes that of dataset.toml.

    Words are not parsed, which would take several times as long as all the rest.
    """
    plan = Plan(notes=[*corpus.unused_notes(), *corpus.notes])
    mapping = checked_mapping(corpus, mapping)
    directions = usable_directions(corpus, mapping, plan.notes)
    if not directions:
        raise InputError("no session has both the target and a speaker tier")
    [directions] = with_copies_marked([(corpus, directions, mapping)], plan.notes)
    groups = independent_groups(directions, plan.notes)
    setup = FindingsSetup(
        dataset=name,
        simulated=corpus.settings.simulated,
        mapping=mapping,
        sessions=session_infos(directions, groups),
        notes=tuple(plan.notes),
    )

    extracts = tuple(add_extraction(plan, directions, mapping, FINDINGS_CUES, {}))
    check = add_leak_check(plan, extracts)
    description = add_description(plan, corpus, directions, setup, extracts)
    lags = []
    for share in range(_SHARES):
        step = EstimateLags(
            extracts=extracts, speaker=mapping.speaker, groups=groups, share=share, shares=_SHARES
        )
        title = f"Estimate the effects of the cues ({share + 1} of {_SHARES})"
        lags.append(plan.add(step, title, [*extracts, check], 4))
    collect = CollectFindings(
        extracts=extracts,
        speaker=mapping.speaker,
        groups=groups,
        setup=setup,
        lags=tuple(lags),
        description=description,
    )
    plan.add(collect, "Gather the findings", list(plan.steps), 2)
    return plan


def independent_groups(directions: list[Direction], notes: list[str]) -> tuple[int, ...]:
    """The same as an experiment's splits have."""
    splitter = Splitter(directions, inner_folds=2, seed=0)
    groups = tuple(splitter.group_numbers())
    if splitter.notes and len({each.recording for each in directions}) > 2:
        notes.append(
            "Too many sessions share people or speech to keep them all apart, so some groups share "
            "them. The intervals then hold for these people, and not for new ones."
        )
    if all(each.columns.keys().isdisjoint(LINKING_COLUMNS) for each in directions):
        notes.append(
            "No sessions.csv names people or groups, so sessions are taken to share no person. If "
            "some do, name them there: until then the intervals may be too narrow."
        )
    return groups
