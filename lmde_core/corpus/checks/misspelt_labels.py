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


def check_spelling(coded: Sequence[DirectionLabels], values: Sequence[str]) -> None:
    wanted = [normalise(value) for value in values]
    lacking = [each for each in coded if set(wanted).isdisjoint(each.labels)]
    # A label that occurs beside a wanted one means something else.
    others = {
        label for each in coded if not set(wanted).isdisjoint(each.labels) for label in each.labels
    }
    suspects = {label for each in lacking for label in each.labels} - others
    slips = dict(_slips(sorted(suspects), wanted))
    if not slips:
        return
    sessions = dict.fromkeys(e.session for e in lacking if not slips.keys().isdisjoint(e.labels))
    found, meant = (some([*map(quoted, dict.fromkeys(x))]) for x in (slips, slips.values()))
    raise InputError(
        f"in {some([*sessions])}, nothing is labelled {meant}, but there is {found}. Add that to "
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
