"""A form field for each setting. The core holds every default, bound, label and help text."""

import re
from typing import Any

from django import forms
from pydantic.fields import FieldInfo

from lmde_core.errors import InputError
from lmde_core.features.encodings import read_encodings, write_encodings
from lmde_core.report.labels import SETTINGS, choices_of, label_of
from lmde_core.wording import quoted
from webapp.common.forms import ListField


class NumbersField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return (
            ", ".join(f"{number:.12g}" for number in value) if isinstance(value, tuple) else value
        )

    def clean(self, value: Any) -> list[float]:
        text = super().clean(value)
        if re.search(r"(?<![\d.])0,\d", text):
            raise forms.ValidationError("Write decimals with a point, as in 0.1, 1, 10.")
        try:
            return [float(part) for part in re.split(r"[\s,;]+", text) if part]
        except ValueError:
            raise forms.ValidationError(f"{quoted(text)} is not a list of numbers.") from None


class LinesField(forms.CharField):
    """Lines of the form `name = value, value`."""

    widget = forms.Textarea({"rows": 2})

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return "\n".join(f"{name} = {', '.join(values)}" for name, values in value.items())
        return value

    def clean(self, value: Any) -> dict[str, tuple[str, ...]]:
        lines = [line.partition("=") for line in super().clean(value).splitlines() if line.strip()]
        found = {name.strip(): ListField().clean(values) for name, _, values in lines}
        if len(found) < len(lines) or not all(found.values()):
            raise forms.ValidationError("Give each name one line: name = value, value.")
        return found


class EncodingsField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return write_encodings(value) if isinstance(value, tuple) else value

    def clean(self, value: Any) -> Any:
        try:
            return read_encodings(super().clean(value))
        except InputError as error:
            raise forms.ValidationError(f"{error}.") from None


def setting_fields() -> dict[str, forms.Field]:
    """By dotted name."""
    return {path: _field(path, about) for path, about in SETTINGS.items()}


def _field(path: str, about: FieldInfo) -> forms.Field:
    options: dict[str, Any] = {"label": label_of(path), "help_text": about.description or ""}
    choices = choices_of(path)
    if path in ("models", "experts"):
        return forms.MultipleChoiceField(
            choices=choices,
            widget=forms.CheckboxSelectMultiple,
            error_messages={"required": f"Choose at least one {path[:-1]}."},
            **options,
        )
    if path == "main_model":
        return forms.TypedChoiceField(choices=choices, empty_value=None, required=False, **options)
    if path.startswith("encodings."):
        return EncodingsField(max_length=2000, **options)
    if choices:
        return forms.ChoiceField(choices=choices, **options)
    if isinstance(about.default, dict):
        return LinesField(required=False, max_length=20_000, **options)
    if isinstance(about.default, tuple) and path.startswith("cues."):
        return ListField(spaced=path.endswith("marks"), **options)
    if isinstance(about.default, tuple):
        return NumbersField(max_length=500, **options)
    if about.annotation is bool:
        return forms.BooleanField(required=False, **options)
    if about.annotation is int:
        return forms.IntegerField(**options)
    return forms.FloatField(**options)
