"""The names by which a tier can be meant, when files do not agree on them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache

from lmde_core.annotations.tiers import fold

_FIRST_WORD = re.compile(r"[ _.:-]+")
_PERSON = re.compile(r"[a-d]|left|right|listener|follower|(p|s|spk|speaker|person)\d+")


@lru_cache(maxsize=65536)
def tier_key(name: str) -> str:
    """Tier names that differ only in case, spaces, hyphens or underscores are one name."""
    return re.sub(r"[ _-]", "", fold(name))


def matches(name: str, pattern: str) -> bool:
    """`*` stands for anything. Brackets are common in names, so they stand for themselves."""
    return fnmatchcase(fold(name), fold(pattern).replace("[", "[[]"))


def _replace_word(name: str, word: str, replacement: str) -> str:
    pattern = rf"(?<![^\W_]){re.escape(word)}(?![^\W_])"
    return re.sub(pattern, replacement, name, flags=re.IGNORECASE) if word else name


def role_name(name: str, columns: Mapping[str, str]) -> str:
    """`P07_head` as `[listener]_head`, if sessions.csv says that P07 listens."""
    for role in ("speaker", "listener"):
        name = _replace_word(name, columns.get(role, ""), f"[{role}]")
    return name


def general_name(name: str, participant: str) -> str:
    """`P07_head` as `P#_head`, and `Ann head` as `# head` if Ann is its participant."""
    numbered = re.sub(r"\d+", "#", name)
    return numbered if numbered != name else _replace_word(name, participant, "#")


def people_named(names: Iterable[str]) -> dict[str, str]:
    """Whose each tier is, where the format has no participants but the name begins with one."""
    parts = {name: _FIRST_WORD.split(fold(name), maxsplit=1) for name in names}
    pairs = {name: both for name, both in parts.items() if len(both) == 2}
    sharers = Counter(tier_key(rest) for _, rest in pairs.values())
    people = {first for first, rest in pairs.values() if sharers[tier_key(rest)] > 1}
    return {
        n: first for n, (first, _) in pairs.items() if first in people or _PERSON.fullmatch(first)
    }
