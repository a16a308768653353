"""Guesses which two tiers code the same thing, from their names, labels and sizes."""

import re
from difflib import SequenceMatcher
from itertools import combinations

from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.naming import tier_key
from lmde_core.annotations.tiers import normalise
from lmde_core.corpus.corpus import Corpus, TierOverview

_MOST_TIERS, _MOST_PAIRS = 40, 5
_NAME_LENGTH = 60
_LEAST_LIKENESS = 0.65
_ROLE = re.compile(r"speaker|listener|giver|follower")
_CODER = re.compile(r"coder|rater|annotator|reliab|check|auto|manual|second")


def annotation_tiers(corpus: Corpus) -> list[TierOverview]:
    return [tier for tier in corpus.tiers.values() if tier.kind == "tier"]


def likely_pairs(corpus: Corpus, mapping: TierMapping | None) -> list[tuple[str, str]]:
    """The likeliest first. Tiers that the mapping gives to two people are no pair."""
    tiers = [tier for tier in annotation_tiers(corpus) if tier.count]
    tiers.sort(key=lambda tier: -len(tier.sessions))
    scored = [
        (_likeness(one, other), one.name, other.name)
        for one, other in combinations(tiers[:_MOST_TIERS], 2)
        if not (mapping and tier_key(mapping.counterpart(one.name) or "") == tier_key(other.name))
    ]
    scored.sort(key=lambda each: -each[0])
    return [(one, other) for score, one, other in scored[:_MOST_PAIRS] if score >= _LEAST_LIKENESS]


def _likeness(one: TierOverview, other: TierOverview) -> float:
    if set(one.sessions).isdisjoint(other.sessions):
        return 0.0
    sizes = sorted(tier.count / len(tier.sessions) for tier in (one, other))
    if sizes[0] < sizes[1] / 3:
        return 0.0
    shared_labels = sum(
        min(count / one.labels.total(), other.labels[label] / other.labels.total())
        for label, count in one.labels.items()
    )
    names = [normalise(tier.name)[:_NAME_LENGTH] for tier in (one, other)]
    roles = [set(_ROLE.findall(name)) for name in names]
    if all(roles) and roles[0] != roles[1]:
        return 0.0
    spelling = SequenceMatcher(None, names[0], names[1]).ratio()
    likeness = (shared_labels + spelling + sizes[0] / sizes[1]) / 3
    if any(map(_CODER.search, names)):
        return likeness + 0.2
    return likeness
