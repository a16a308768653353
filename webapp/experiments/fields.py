"""A form field for each setting. `Spec` holds every default, bound, label and help text."""

import re
from typing import Any, get_args

from django import forms
from pydantic.fields import FieldInfo

from lmde_core.errors import InputError
from lmde_core.features.encodings import read_encodings, write_encodings
from lmde_core.features.experts import EXPERT_TITLES
from lmde_core.features.settings import CueSettings
from lmde_core.study.catalogue import MODELS, NEVER_MAIN
from lmde_core.study.spec import ExpertEncodings, Spec
from lmde_core.wording import quoted
from webapp.forms import ListField

_CHOICES = {
    "auto": "Automatic",
    "held-out": "Hold out a share of the sessions",
    "cross-validation": "Folds of equally many sessions",
    "balanced": "Folds of equally many backchannels",
    "leave-one-group-out": "Leave one group out",
    "fixed": "A split that I fix",
    "transfer": "On another dataset",
    "centre": "Centred on the onset",
    "onset": "From the onset",
    "merged": "All count as one",
    "joint": "One model, a label each",
    "separate": "A model for each",
    "pooled": "The pooled F-score",
    "mean": "The mean F-score of sessions",
    "every-fold": "Every validation fold",
    "one-fold": "One validation fold",
    "sessions": "Whole sessions",
    "frames": "Single frames",
    "sequences": "Sequences",
    "chunks": "Balanced chunks",
}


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
    groups = {"": Spec, "encodings.": ExpertEncodings, "cues.": CueSettings}
    return {
        prefix + name: _field(prefix + name, about)
        for prefix, record in groups.items()
        for name, about in record.model_fields.items()  # type: ignore[attr-defined]
        if name not in ("mapping", "test_mapping", "encodings", "cues")
    }


def setting_title(path: str, field: forms.Field) -> str:
    """Its name where no heading stands above it."""
    return f"{field.label} encodings" if path.startswith("encodings.") else str(field.label)


def setting_values(spec: Spec) -> dict[str, Any]:
    nested = {
        f"{g}.{name}": value for g in ("encodings", "cues") for name, value in getattr(spec, g)
    }
    return dict(spec) | nested


def _field(path: str, about: FieldInfo) -> forms.Field:
    label = about.title or path.partition(".")[2].replace("_", " ").capitalize().replace(
        " db", " (dB)"
    )
    options: dict[str, Any] = {"label": label, "help_text": about.description or ""}
    if path in ("models", "experts"):
        models = {name: text for name, (_, text) in MODELS.items() if name != "chance"}
        return forms.MultipleChoiceField(
            choices=models if path == "models" else EXPERT_TITLES,
            widget=forms.CheckboxSelectMultiple,
            error_messages={"required": f"Choose at least one {path[:-1]}."},
            **options,
        )
    if path == "main_model":
        trained = {str(name): text for name, (_, text) in MODELS.items() if name not in NEVER_MAIN}
        choices = {"": "The first that is ticked", **trained}
        return forms.TypedChoiceField(choices=choices, empty_value=None, required=False, **options)
    if path.startswith("encodings."):
        return EncodingsField(max_length=2000, **options)
    if isinstance(about.default, str):
        choices = {
            name: _CHOICES.get(name, name.capitalize()) for name in get_args(about.annotation)
        }
        return forms.ChoiceField(choices=choices, **options)
    if isinstance(about.default, dict):
        return LinesField(required=False, max_length=20_000, **options)
    if isinstance(about.default, tuple) and path.startswith("cues."):
        return ListField(spaced=path.endswith("marks"), **options)
    if isinstance(about.default, tuple):
        return NumbersField(max_length=500, **options)
    if about.annotation is bool:
        return forms.BooleanField(required=False, **options)
    return (forms.IntegerField if about.annotation is int else forms.FloatField)(**options)
