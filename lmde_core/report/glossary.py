"""The terms and abbreviations of results. A page's key has those that the page uses."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from lmde_core.features.experts import EXPERTS


class Term(NamedTuple):
    name: str
    meaning: str


@cache
def _table(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def _expert_entries() -> dict[str, tuple[str, str]]:
    entries = {}
    for expert in EXPERTS.values():
        name = f"{expert.title} ({expert.abbreviation})" if expert.abbreviation else expert.title
        spellings = [text for text in (expert.title, expert.plural, expert.abbreviation) if text]
        entries[name] = ("|".join(map(re.escape, spellings)), expert.description)
    return entries


@cache
def glossary() -> dict[Term, re.Pattern[str]]:
    """Each term, with the words that call for it."""
    entries = _table("glossary.toml") | _expert_entries()
    return {
        Term(name, meaning): re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)
        for name, (pattern, meaning) in entries.items()
    }


def key_to(html: str) -> list[Term]:
    """The terms in the text and the figures, and those that their meanings use in turn."""
    pieces = set(re.split(r'<[^<>]*>|"', html))
    text = "\n".join(piece for piece in pieces if re.search("[A-Za-z]", piece))
    used = set(_tags(text))
    while text:
        found = {term for term, words in glossary().items() if words.search(text)} - used
        used |= found
        text = "\n".join(term.meaning for term in found)
    return sorted(used, key=lambda term: term.name.lower())


def _tags(text: str) -> Iterator[Term]:
    for kind, meanings in _table("tags.toml").items():
        shown = set(re.findall(rf"{kind}: ([A-Z$]+)", text, re.IGNORECASE))
        known = sorted({tag.upper() for tag in shown} & meanings.keys())
        if known:
            spelt_out = "; ".join(f"{tag}, {meanings[tag]}" for tag in known)
            yield Term(f"Tags after “{kind}”", f"As usually meant: {spelt_out}.")
