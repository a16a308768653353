"""What forms and their views share."""

import hashlib
import re
from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict
from django.utils.http import url_has_allowed_host_and_scheme

from webapp.common.stale import StoredField, has_edits_without_field


class Form(forms.Form):
    """Every form's base. `initial` is what is stored now, and only what its user changed changes.

    A form that makes something new from all that it shows turns `edits_stored_values` off.
    """

    bound_field_class: type[forms.BoundField] = StoredField
    edits_stored_values = True

    def __init__(self, data: QueryDict | None = None, **options: Any) -> None:
        super().__init__(data, label_suffix="", **options)

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound and has_edits_without_field(self):
            self.add_error(
                None,
                "Something that you changed has been moved or removed since your page was opened. "
                "Check the rest, and send it again.",
            )
        for field in self:
            if isinstance(field, StoredField) and field.is_in_conflict:
                self.add_error(
                    field.name,
                    "This was changed after your page was opened, and is now "
                    f"{field.stored_in_words()}. Send the form again to put yours in its place.",
                )


def posted(request: HttpRequest) -> QueryDict | None:
    """The data to bind a form to. A post may be empty and still be a post."""
    return request.POST if request.method == "POST" else None


def back_path(request: HttpRequest) -> str:
    """The page that a form asks to return to, or "" unless that is a path on this site."""
    back = request.POST.get("back", "")
    if back.startswith("/") and url_has_allowed_host_and_scheme(back, None):
        return back
    return ""


def field_code(name: str) -> str:
    """Names a field by its subject, so that an open form stays right if rows come or go."""
    return hashlib.sha256(name.encode()).hexdigest()[:10]


class ListField(forms.CharField):
    """Words and phrases between commas, or with `spaced`, marks between spaces."""

    def __init__(self, *, spaced: bool = False, **options: Any) -> None:
        super().__init__(required=False, max_length=5000, **options)
        self._spaced = spaced

    def prepare_value(self, value: Any) -> Any:
        separator = " " if self._spaced else ", "
        return separator.join(value) if isinstance(value, tuple) else value

    def clean(self, value: Any) -> tuple[str, ...]:
        text = super().clean(value)
        if self._spaced:
            return tuple(text.split())
        parts = [part.strip(' "“”') for part in re.split("[,;]", text)]
        return tuple(part for part in parts if part)


def number(text: str | None) -> int:
    """An id from a query or a button. Anything else is 0, which no row has."""
    return int(text) if text and text.isdecimal() and len(text) < 18 else 0


class NameForm(Form):
    name = forms.CharField(max_length=120)
