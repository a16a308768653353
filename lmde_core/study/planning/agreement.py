"""The comparison of two tiers: for its page, the command and the API alike. It needs no mapping."""

from lmde_core.analysis.agreement_results import AgreementSettings
from lmde_core.annotations.naming import tier_key
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.directions import Direction
from lmde_core.corpus.sessions import Session, Stream
from lmde_core.errors import InputError
from lmde_core.pipeline.graph import Plan
from lmde_core.study.agreement import AgreementSetup, ComparedSession
from lmde_core.study.planning.findings import independent_groups
from lmde_core.study.steps.agreement import CompareTiers
from lmde_core.wording import counted, quoted, some


def agreement_plan(
    corpus: Corpus, first: str, second: str, settings: AgreementSettings, name: str
) -> Plan:
    """Its one step gives a `TierAgreement`."""
    corpus.check_usable()
    plan = Plan(notes=[*corpus.unused_notes(), *corpus.notes])
    directions = _sessions_with_both(corpus, first, second, plan.notes)
    groups = independent_groups(directions, plan.notes)
    setup = AgreementSetup(
        dataset=name,
        simulated=corpus.settings.simulated,
        first=first,
        second=second,
        settings=settings,
        sessions=tuple(
            ComparedSession(name=each.name, group=group, columns=each.columns)
            for each, group in zip(directions, groups, strict=True)
        ),
        notes=tuple(plan.notes),
    )
    plan.add(CompareTiers(setup=setup, directions=tuple(directions)), "Compare two coders")
    return plan


def _tier(session: Session, name: str) -> Stream | None:
    stream = session.find(name)
    return stream if stream and stream.summary.kind == "tier" else None


def _check_named(corpus: Corpus, name: str) -> None:
    if any(_tier(session, name) for session in corpus.included):
        return
    for session in corpus.included:
        if any(tier_key(clash[0].name) == tier_key(name) for clash in session.clashes):
            raise InputError(
                f"the tier {quoted(name)} is in two files of a session; give each file its coder "
                "as its person, and the tiers are named after them"
            )
    tiers = [quoted(tier.name) for tier in corpus.tiers.values() if tier.kind == "tier"]
    known = f"; there are {some(tiers, 12)}" if tiers else ""
    raise InputError(f"no annotation tier is named {quoted(name)}{known}")


def _sessions_with_both(
    corpus: Corpus, first: str, second: str, notes: list[str]
) -> list[Direction]:
    _check_named(corpus, first)
    _check_named(corpus, second)
    directions, with_one = [], []
    for session in corpus.included:
        one, other = _tier(session, first), _tier(session, second)
        if one and one is other:
            raise InputError(f"{quoted(first)} and {quoted(second)} are the same tier; choose two")
        if one and other:
            direction = Direction(
                name=session.name,
                recording=session.name,
                duration=session.duration,
                columns=session.columns,
                sources={first: one.source(), second: other.source()},
            )
            directions.append(direction)
        elif one or other:
            with_one.append(session.name)
    if not directions:
        raise InputError(
            f"no session has both {quoted(first)} and {quoted(second)}; if they are in different "
            "files, put those files in one session"
        )
    if with_one:
        notes.append(
            f"Left out {counted(len(with_one), 'session')} with only one of the two tiers: "
            f"{some(with_one)}."
        )
    return directions
