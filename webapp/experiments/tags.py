"""Tags are stored between commas, so that one `contains` finds a whole tag."""

from collections.abc import Iterable
from typing import Any

from django import forms

from webapp.forms import ListField

MOST_TAGS, LONGEST_TAG = 12, 40


def joined(tags: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(tag.lower()[:LONGEST_TAG] for tag in tags))[:MOST_TAGS]
    return ",".join(["", *distinct, ""]) if distinct else ""


class TagsField(ListField):
    def clean(self, value: Any) -> tuple[str, ...]:
        tags = super().clean(value)
        if len(tags) > MOST_TAGS or any(len(tag) > LONGEST_TAG for tag in tags):
            raise forms.ValidationError(f"At most {MOST_TAGS} tags, of {LONGEST_TAG} characters.")
        return tags
