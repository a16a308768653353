"""The steps whose outputs a session's timeline draws."""

from lmde_core.annotations.mapping import TierMapping
from lmde_core.corpus.directions import directions_of
from lmde_core.corpus.sessions import Session
from lmde_core.features.settings import CueSettings
from lmde_core.pipeline.graph import Plan
from lmde_core.study.planning.preparation import add_default_extraction, add_measuring
from lmde_core.study.timeline import shown_channels


def timeline_plan(session: Session, mapping: TierMapping | None) -> Plan:
    plan = Plan()
    for source in shown_channels(session).values():
        add_measuring(plan, source, CueSettings())
    if mapping:
        needed = set(mapping.conditions())
        directions = [
            each for each in directions_of(session, mapping) if needed <= each.sources.keys()
        ]
        add_default_extraction(plan, directions, mapping)
    return plan
