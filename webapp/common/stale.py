"""Pages that were drawn before someone changed what they show.

A page carries a mark for each thing that it showed, and sends the marks back with its form.
"""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.safestring import SafeString

PREFIX = "shown-"


def mark(value: object) -> str:
    return hashlib.sha256(str(value).encode(errors="replace")).hexdigest()[:12]


def mark_input(name: str, value: object) -> SafeString:
    return format_html('<input type="hidden" name="{}{}" value="{}">', PREFIX, name, mark(value))


def has_changed_since_shown(sent: Mapping[str, Any], name: str, value: object) -> bool:
    """For a page with `{% shown name value %}`. A request without that mark claims nothing."""
    return sent.get(PREFIX + name) not in (None, mark(value))


def _texts(value: object) -> list[str]:
    """A field's value, in a form that is the same before and after a browser has held it."""
    if value is None or value is False:
        return []
    if isinstance(value, list | tuple):
        return sorted(_text(each) for each in value)
    text = _text(value)
    return [text] if text else []


def _text(value: object) -> str:
    return "\n".join(str(value).strip().splitlines())


def has_edits_without_field(form: forms.BaseForm) -> bool:
    """Whether the user changed a field, such as a file's row, that the form no longer has."""
    return any(
        name not in form.fields and has_changed_since_shown(form.data, name, _texts(value))
        for name, value in form.data.items()
    )


class StoredField(forms.BoundField):
    """A field that shows a stored value. If its user left it alone, the value of now stands."""

    @property
    def stored(self) -> Any:
        return self.field.prepare_value(self.initial)

    @property
    def sent(self) -> Any:
        return super().data

    @property
    def _is_edit(self) -> bool:
        return self.form.is_bound and getattr(self.form, "edits_stored_values", True)

    @cached_property
    def is_untouched(self) -> bool:
        if not self._is_edit:
            return False
        if shown := self.form.data.get(PREFIX + self.html_name):
            return bool(shown == mark(_texts(self.sent)))
        # The page had other fields, but not this one.
        return any(name.startswith(PREFIX) for name in self.form.data) and not _texts(self.sent)

    @property
    def is_in_conflict(self) -> bool:
        """Its user changed it, and so did someone else, to another value."""
        if not self._is_edit or self.is_untouched:
            return False
        stored = _texts(self.stored)
        is_newer = has_changed_since_shown(self.form.data, self.html_name, stored)
        return is_newer and _texts(self.sent) != stored

    @property
    def data(self) -> Any:
        return self.stored if self.is_untouched else self.sent

    def _has_changed(self) -> bool:
        return not self.is_untouched and self.field.has_changed(self.initial, self.sent)

    def mark(self) -> SafeString:
        """A template that draws the choices one by one must draw this too."""
        return mark_input(self.html_name, _texts(self.stored))

    def as_widget(self, *args: Any, **kwargs: Any) -> SafeString:
        return super().as_widget(*args, **kwargs) + self.mark()

    def stored_in_words(self) -> str:
        if isinstance(self.field, forms.BooleanField):
            return "ticked" if self.stored else "not ticked"
        labels = {str(key): label for key, label in getattr(self.field, "choices", ())}
        words = ", ".join(str(labels.get(text, text)) for text in _texts(self.stored) or [""])
        return f"“{words}”" if words else "empty"
