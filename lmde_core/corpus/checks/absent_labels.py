"""Refuses a mapping whose labels occur nowhere or are misspelt, before any work is queued."""

import re
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches

from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.scripts import letters
from lmde_core.annotations.tiers import normalise
from lmde_core.corpus.checks.misspelt_labels import DirectionLabels, check_spelling
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.entries import LABEL_LENGTH
from lmde_core.corpus.sessions import Session, Stream
from lmde_core.corpus.storage import Store
from lmde_core.errors import InputError
from lmde_core.wording import listed, quoted, some

_MOST_SEARCHED = 5000


def check_labels(corpus: Corpus, mapping: TierMapping, store: Store | None = None) -> None:
    """A summary keeps only a tier's commonest labels. Without a `store` in which to look for the
    others, a label that may be among those passes."""
    target, scope = mapping.target, mapping.scope
    _check_values(corpus, mapping, target.tier, target.values, store)
    _check_words(corpus, mapping, store)
    if scope.tier:
        _check_values(corpus, mapping, [scope.tier], scope.values, store)


def _check_values(
    corpus: Corpus,
    mapping: TierMapping,
    tiers: Sequence[str],
    values: Sequence[str],
    store: Store | None,
) -> None:
    """Every one of the values must occur."""
    streams = _streams(corpus, mapping, tiers) if values else []
    if not streams:  # a missing tier has its own message
        return
    absent = list(values)
    known: dict[str, None] = {}
    for labels in _labels(streams, store):
        if labels is None:
            break
        known |= dict.fromkeys(labels)
        absent = [value for value in absent if normalise(value) not in known]
        if not absent:
            break
    else:
        raise InputError(_refusal(tiers, absent, list(known)[:_MOST_SEARCHED], spoken=False))
    _check_each_session(_directions(corpus, mapping, tiers), values, store)


def _check_words(corpus: Corpus, mapping: TierMapping, store: Store | None) -> None:
    """At least one of the target's words must be said."""
    target = mapping.target
    streams = _streams(corpus, mapping, target.tier) if target.words else []
    if not streams:
        return
    known: dict[str, None] = {}
    for labels in _labels(streams, store):
        if labels is None:
            return
        words = _words(labels)
        if any(_is_said(word, words) for word in target.words):
            return
        known |= words
    raise InputError(_refusal(target.tier, target.words, list(known)[:_MOST_SEARCHED], spoken=True))


def _check_each_session(
    directions: Sequence[tuple[str, list[Stream]]], values: Sequence[str], store: Store | None
) -> None:
    if all(
        any(normalise(value) in stream.summary.labels for stream in streams for value in values)
        for _, streams in directions
    ):
        return
    labelled = []
    for session, streams in directions:
        parts = list(_labels(streams, store))
        if None in parts:
            return
        labelled.append(DirectionLabels(session, {label for part in parts for label in part or ()}))
    check_spelling(labelled, values)


def _directions(
    corpus: Corpus, mapping: TierMapping, tiers: Sequence[str]
) -> list[tuple[str, list[Stream]]]:
    """Each listener's streams, with the session's name."""
    swapped = [mapping.counterpart(name) or name for name in tiers]
    found = []
    for session in corpus.included:
        if mapping.both_directions:
            sides = [tiers, swapped]
        else:
            sides = [swapped if session.row.swap else tiers]
        for names in sides:
            if streams := _tiers_named(session, names):
                found.append((session.name, streams))
    return found


def _streams(corpus: Corpus, mapping: TierMapping, tiers: Sequence[str]) -> list[Stream]:
    counterparts = [name for name in map(mapping.counterpart, tiers) if name]
    streams = []
    for session in corpus.included:
        streams += _tiers_named(session, tiers)
        if mapping.both_directions or session.row.swap:
            streams += _tiers_named(session, counterparts)
    return streams


def _tiers_named(session: Session, names: Sequence[str]) -> list[Stream]:
    streams = map(session.find, names)
    return [stream for stream in streams if stream and stream.summary.kind == "tier"]


def _labels(streams: Sequence[Stream], store: Store | None) -> Iterator[Collection[str] | None]:
    """The summaries' labels, then those of each tier that has more. None if they are unknown."""
    yield {label: None for stream in streams for label in stream.summary.labels}
    for stream in streams:
        kept = stream.summary.labels
        if len(kept) >= stream.summary.distinct and all(
            len(label) < LABEL_LENGTH for label in kept
        ):
            continue
        if store is None:
            yield None
        else:
            tier = store.document(stream.source()).tiers[stream.summary.name]
            yield {normalise(annotation.label): None for annotation in tier.annotations}


def _words(labels: Collection[str]) -> dict[str, None]:
    """Cut both at spaces and at marks, so that no way of reading a transcript finds more."""
    pieces = []
    for label in labels:
        pieces += label.split()
        pieces += re.split(r"[\W\d_]", label)
    words = map(letters, dict.fromkeys(pieces))
    return {word: None for word in words if word}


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


def _refusal(tiers: Sequence[str], absent: Sequence[str], known: list[str], spoken: bool) -> str:
    where = listed([quoted(tier) for tier in tiers], "or")
    what = some([quoted(value) for value in absent])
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
