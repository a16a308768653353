"""Finding experiments by their words. It is done here, since SQLite knows only ASCII's cases."""

import re
import unicodedata
from collections.abc import Sequence

from django.db.models import QuerySet

from webapp.experiments.models import Experiment

# Only these marks are accents. Those of other scripts, such as Hindi's vowels, are letters.
_ACCENTS = re.compile("[\u0300-\u036f]")


def plain(text: str) -> str:
    """Without case and accents: “Écoute” becomes “ecoute”."""
    letters = unicodedata.normalize("NFKD", text).casefold().replace("\u0131", "i")  # Turkish
    return unicodedata.normalize("NFC", _ACCENTS.sub("", letters))


def matching_ids(experiments: QuerySet[Experiment], words: Sequence[str], tag: str) -> list[int]:
    """In their order, those that have the whole tag, and each word in a name, note or tag."""
    if not words and not tag:
        return list(experiments.values_list("pk", flat=True))
    wanted, whole_tag = [plain(word) for word in words], plain(f",{tag},") if tag else ""
    found = []
    for pk, name, notes, tags in experiments.values_list("pk", "name", "notes", "tags"):
        text = plain(f"{name} {notes} {tags}") if wanted else ""
        if whole_tag in plain(tags) and all(word in text for word in wanted):
            found.append(pk)
    return found
