"""Tags are stored between commas, so that a search finds a whole tag."""

import unicodedata
from collections.abc import Iterable
from typing import Any

from django import forms

from webapp.common.forms import ListField

MOST_TAGS, LONGEST_TAG = 12, 40


def distinct(tags: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(unicodedata.normalize("NFC", tag.lower()) for tag in tags))


def joined(tags: Iterable[str]) -> str:
    kept = distinct(tags)
    return ",".join(["", *kept, ""]) if kept else ""


class TagsField(ListField):
    def clean(self, value: Any) -> tuple[str, ...]:
        tags = distinct(super().clean(value))
        if len(tags) > MOST_TAGS or any(len(tag) > LONGEST_TAG for tag in tags):
            raise forms.ValidationError(f"At most {MOST_TAGS} tags, of {LONGEST_TAG} characters.")
        return tags
