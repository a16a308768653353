"""Refuses sessions that would count as having none of a label because they spell it otherwise."""

import re
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from lmde_core.annotations.tiers import normalise
from lmde_core.errors import InputError
from lmde_core.wording import quoted, some

_LEAST_SIMILARITY = 0.8
_SHORTEST = 3  # of a label in which one other letter is a slip, and not another code


class DirectionLabels(NamedTuple):
    """The labels of one direction of a session."""

    session: str
    labels: Collection[str]


def check_spelling(directions: Sequence[DirectionLabels], values: Sequence[str]) -> None:
    wanted = [normalise(value) for value in values]
    lacking = []
    suspects: set[str] = set()
    others: set[str] = set()  # a label that occurs beside a wanted one means something else
    for direction in directions:
        if set(wanted).isdisjoint(direction.labels):
            lacking.append(direction)
            suspects.update(direction.labels)
        else:
            others.update(direction.labels)
    slips = dict(_slips(sorted(suspects - others), wanted))
    if not slips:
        return
    sessions = [session for session, labels in lacking if not slips.keys().isdisjoint(labels)]
    where = some(list(dict.fromkeys(sessions)))
    found = some([quoted(label) for label in slips])
    meant = some([quoted(value) for value in dict.fromkeys(slips.values())])
    raise InputError(
        f"in {where}, nothing is labelled {meant}, but there is {found}. Add that to "
        "the mapping’s labels (values), correct it in the files, or exclude those sessions"
    )


def _slips(labels: Sequence[str], wanted: Sequence[str]) -> Iterator[tuple[str, str]]:
    for label in labels:
        if meant := next((value for value in wanted if _is_near(label, value)), None):
            yield label, meant


def _is_near(label: str, value: str) -> bool:
    label, value = (re.sub(r"[\W_]", "", text) for text in (label, value))
    if not value or re.findall(r"\d+", label) != re.findall(r"\d+", value):
        return False
    if len(label) == len(value) >= _SHORTEST:
        changed = sum(ours != theirs for ours, theirs in zip(label, value, strict=True))
        if changed == 1 or (changed == 2 and sorted(label) == sorted(value)):
            return True
    matcher = SequenceMatcher(None, label, value)
    return matcher.real_quick_ratio() > _LEAST_SIMILARITY and matcher.ratio() > _LEAST_SIMILARITY
