"""Refuses a mapping whose labels occur nowhere or are misspelt, before any work is queued."""

import re
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches

from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.scripts import letters
from lmde_core.annotations.tiers import normalise
from lmde_core.corpus.checks.misspelt_labels import DirectionLabels, check_spelling
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.sessions import Stream
from lmde_core.corpus.storage import Store
from lmde_core.errors import InputError
from lmde_core.wording import listed, quoted, some

_CUT_AT = 80  # characters of a label that a summary keeps
_MOST_SEARCHED = 5000


def check_labels(corpus: Corpus, mapping: TierMapping, store: Store | None = None) -> None:
    """A summary keeps only a tier's commonest labels. Without a `store` in which to look for the
    others, a label that may be among those passes."""
    target, scope = mapping.target, mapping.scope
    wanted = [(target.tier, target.values, False), (target.tier, target.words, True)]
    if scope.tier:
        wanted.append(((scope.tier,), scope.values, False))
    for tiers, values, spoken in wanted:
        streams = _streams(corpus, mapping, tiers) if values else []
        if not streams:  # a missing tier has its own message
            continue
        absent, known = list(values), dict[str, None]()
        for labels in _labels(streams, store):
            if labels is None:
                absent = []
            elif spoken:
                words = _words(labels)
                known |= words
                absent = [] if any(_is_said(value, words) for value in values) else absent
            else:
                known |= dict.fromkeys(labels)
                absent = [value for value in absent if normalise(value) not in known]
            if not absent:
                break
        else:
            raise InputError(_refusal(tiers, absent, [*known][:_MOST_SEARCHED], spoken))
        if not spoken:
            _check_each_session(_directions(corpus, mapping, tiers), values, store)


def _check_each_session(
    directions: Sequence[tuple[str, list[Stream]]], values: Sequence[str], store: Store | None
) -> None:
    if all(
        any(normalise(value) in stream.summary.labels for stream in streams for value in values)
        for _, streams in directions
    ):
        return
    coded = []
    for session, streams in directions:
        parts = list(_labels(streams, store))
        if None in parts:
            return
        coded.append(DirectionLabels(session, {label for part in parts for label in part or ()}))
    check_spelling(coded, values)


def _directions(
    corpus: Corpus, mapping: TierMapping, tiers: Sequence[str]
) -> list[tuple[str, list[Stream]]]:
    """Each listener's streams, with the session's name."""
    found, swapped = [], [mapping.counterpart(name) or name for name in tiers]
    for session in corpus.included:
        sides = [swapped if session.row.swap else tiers]
        for names in [tiers, swapped] if mapping.both_directions else sides:
            streams = [s for n in names if (s := session.find(n)) and s.summary.kind == "tier"]
            if streams:
                found.append((session.name, streams))
    return found


def _streams(corpus: Corpus, mapping: TierMapping, tiers: Sequence[str]) -> list[Stream]:
    streams = []
    for session in corpus.included:
        names = list(tiers)
        if mapping.both_directions or session.row.swap:
            names += filter(None, map(mapping.counterpart, tiers))
        streams += [s for name in names if (s := session.find(name)) and s.summary.kind == "tier"]
    return streams


def _labels(streams: Sequence[Stream], store: Store | None) -> Iterator[Collection[str] | None]:
    """The summaries' labels, then those of each tier that has more. None if they are unknown."""
    yield {label: None for stream in streams for label in stream.summary.labels}
    for stream in streams:
        kept = stream.summary.labels
        if len(kept) >= stream.summary.distinct and all(len(label) < _CUT_AT for label in kept):
            continue
        if store is None:
            yield None
        else:
            tier = store.document(stream.source()).tiers[stream.summary.name]
            yield {normalise(annotation.label): None for annotation in tier.annotations}


def _words(labels: Collection[str]) -> dict[str, None]:
    """Cut both at spaces and at marks, so that no way of reading a transcript finds more."""
    pieces = (piece for label in labels for piece in (*label.split(), *re.split(r"[\W\d_]", label)))
    return dict.fromkeys(filter(None, map(letters, dict.fromkeys(pieces))))


def _is_said(phrase: str, words: Collection[str]) -> bool:
    """A phrase may run over several annotations, and unspaced text holds several words."""
    text = letters(phrase)
    if not text.isascii():
        return set(text) <= set("".join(words))
    ends = [0]
    for end in range(1, len(text) + 1):
        if any(text[start:end] in words for start in ends):
            ends.append(end)
    return ends[-1] == len(text) or any(text in word for word in words if not word.isascii())


def _refusal(tiers: Sequence[str], absent: list[str], known: list[str], spoken: bool) -> str:
    where, what = listed([quoted(tier) for tier in tiers], "or"), some([*map(quoted, absent)])
    noun = "word" if spoken else "label"
    cause = f"none of the words {what} occurs" if spoken else f"nothing is labelled {what}"
    near = [match for value in absent[:5] for match in get_close_matches(normalise(value), known)]
    if near:
        advice = f"the nearest {noun}s there are {some([*map(quoted, dict.fromkeys(near))])}"
    elif known:
        advice = f"the {noun}s there are {some([*map(quoted, known)], 8)}"
    else:
        advice = f"there are no {noun}s there"
    return f"{cause} on {where}; {advice}. Correct the tier mapping"
