"""The names by which a tier can be meant, when files do not agree on them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache

from lmde_core.annotations.tiers import normalise

_FIRST_WORD = re.compile(r"[ _.:-]+")
_BETWEEN_NAMES = r"[\s_-]+"
_PRONOUNS = r"(?: ?\([^\W\d]+(?:/[^\W\d]+)+\))?"  # as in Zoom's "Ria Vos (she/her)"
_PERSON = re.compile(r"[a-d]|left|right|listener|follower|(p|s|spk|speaker|person)\d+")

_SUBJECT = re.compile(
    r"(gaze|head|face|smile|nod|gesture|word|token|transcript|utterance|speech|text|audio|voice"
    r"|pitch|intensity|pos|syntax|prosody|backchannel|segment|eye|brow|eyebrow|hand)s?"
    r"|kijk.*|blick.*"
)


@lru_cache(maxsize=65536)
def tier_key(name: str) -> str:
    """Tier names that differ only in case, spaces, hyphens or underscores are one name."""
    return re.sub(r"[ _-]", "", normalise(name))


def matches(name: str, pattern: str) -> bool:
    """`*` stands for anything. Brackets are common in names, so they stand for themselves."""
    return fnmatchcase(normalise(name), normalise(pattern).replace("[", "[[]"))


def _as_word(word: str) -> str:
    """A pattern for a person's name within a tier's, however its parts are separated."""
    parts = re.split(r"[\s_-]+", unicodedata.normalize("NFC", word).strip())
    return rf"(?<![^\W_]){_BETWEEN_NAMES.join(map(re.escape, parts))}(?![^\W_])"


def replace_person(name: str, person: str, replacement: str) -> str:
    if not person.strip():
        return name
    return _replace(name, _as_word(person), lambda _: replacement)


def _replace(name: str, pattern: str, replacement: Callable[[re.Match[str]], str]) -> str:
    composed = unicodedata.normalize("NFC", name)
    replaced, count = re.subn(pattern, replacement, composed, flags=re.IGNORECASE)
    return replaced if count else name


def is_persons(owner: str, person: str) -> bool:
    """Whether a tier's participant is this person, perhaps with a word for what the tier holds.

    `Ann gaze` is Ann's, but `Ann Lee` is somebody else.
    """
    rest = replace_person(owner, person, " ")
    words = re.findall(r"[^\W_]+", normalise(re.sub(_PRONOUNS, "", rest)))
    return rest != owner and (not words or any(map(_SUBJECT.fullmatch, words)))


def owner_in_name(name: str) -> str:
    """The first word, with the second if that looks like a surname, as in `Ann Lee words`."""
    first, second, *_ = [*re.split(r"[ _-]+", name.strip()), ""]
    return f"{first} {second}" if second.istitle() else first


def role_name(name: str, columns: Mapping[str, str]) -> str:
    """`P07_head` as `[listener]_head`, if sessions.csv says that P07 listens."""
    roles = [role for role in ("speaker", "listener") if columns.get(role, "").strip()]
    if not roles:
        return name
    roles.sort(key=lambda role: -len(columns[role]))  # Ann Lee is not Ann
    people = "|".join(f"(?P<{role}>{_as_word(columns[role])}{_PRONOUNS})" for role in roles)
    return _replace(name, people, lambda person: f"[{person.lastgroup}]")


def general_name(name: str, participant: str) -> str:
    """`P07_head` as `P#_head`, and `Ann head` as `# head` if Ann is its participant."""
    numbered = re.sub(r"\d+", "#", name)
    return numbered if numbered != name else replace_person(name, participant, "#")


def people_named(names: Iterable[str]) -> dict[str, str]:
    """Whose each tier is, where the format has no participants but the name begins with one."""
    parts = {name: _FIRST_WORD.split(normalise(name), maxsplit=1) for name in names}
    pairs = {name: both for name, both in parts.items() if len(both) == 2}
    sharers = Counter(tier_key(rest) for _, rest in pairs.values())
    people = {first for first, rest in pairs.values() if sharers[tier_key(rest)] > 1}
    return {
        name: first
        for name, (first, _) in pairs.items()
        if first in people or _PERSON.fullmatch(first)
    }
