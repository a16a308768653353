"""A quick look at a few sessions, for the mapping page: which tiers hold the target?"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from lmde_core.annotations.mapping import Target
from lmde_core.annotations.tiers import Tier, normalise
from lmde_core.corpus.corpus import Corpus, TierOverview
from lmde_core.corpus.sessions import Session
from lmde_core.corpus.storage import Store
from lmde_core.errors import InputError
from lmde_core.features.backchannels import backchannel_spans
from lmde_core.features.events import Events
from lmde_core.features.leaks.coincidence import Edges, coincidence, joined, lags, start_is_enough
from lmde_core.features.leaks.words import overlapping_count
from lmde_core.features.recording import Loader, Recording
from lmde_core.features.settings import CueSettings

_MOST_SESSIONS, _MOST_TIERS, _MOST_ANNOTATIONS = 6, 40, 100_000


@dataclass
class ListenerTiers:
    """`same_person` has the other names under which the target's participant seems to go."""

    tiers: list[str] = field(default_factory=list)
    same_person: dict[str, str] = field(default_factory=dict)


def listener_in(corpus: Corpus, target: Target, store: Store) -> ListenerTiers:
    sessions = [session for session in corpus.included if any(map(session.find, target.tier))]
    sessions = sessions[:: max(len(sessions) // _MOST_SESSIONS, 1)][:_MOST_SESSIONS]
    targets = [corpus.tier_named(name) for name in target.tier]
    others = [tier for tier in corpus.tiers.values() if tier.kind == "tier" and tier not in targets]
    listener = next((tier.participant for tier in targets if tier), "")
    loader, found = Loader(store, None), ListenerTiers()
    for tier in others[:_MOST_TIERS]:
        try:
            if not _holds_target(tier, sessions, target, loader):
                continue
        except InputError:  # a file that can no longer be read must not keep the page from opening
            continue
        found.tiers.append(tier.name)
        other_name = listener and normalise(tier.participant) not in ("", normalise(listener))
        if other_name and not _has_two_voices(tier, sessions, loader):
            found.same_person[tier.participant] = listener
    return found


def _tiers_named(names: Iterable[str], session: Session, loader: Loader) -> dict[str, Tier]:
    tiers = {}
    for name in names:
        stream = session.find(name)
        if stream and stream.summary.kind == "tier":
            tiers[name] = loader.tier(stream.source())
    return tiers


def _has_two_voices(tier: TierOverview, sessions: list[Session], loader: Loader) -> bool:
    tiers: list[Tier] = []
    for session in sessions:
        tiers += _tiers_named([tier.name], session, loader).values()
    return sum(overlapping_count(each.annotations) for each in tiers) > len(tiers)


def _holds_target(
    tier: TierOverview, sessions: list[Session], target: Target, loader: Loader
) -> bool:
    parts, counts, points = [], [], []
    budget = _MOST_ANNOTATIONS
    for session in sessions:
        stream = session.find(tier.name)
        if stream is None or stream.summary.kind != "tier" or stream.summary.count > budget:
            continue
        budget -= stream.summary.count
        tiers = _tiers_named(target.tier, session, loader)
        spans, _ = backchannel_spans(Recording(session.duration, tiers), target, CueSettings())
        events = Events.of(loader.tier(stream.source()).annotations)
        parts.append((events.cues, lags(events, spans)))
        counts.append(len(spans))
        points.append(start_is_enough(spans, events, spoken=True))
    if not parts:
        return False
    return coincidence(joined(parts), np.array(counts), Edges(start=all(points))) is not None
