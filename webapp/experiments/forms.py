"""The experiment form. `Spec` holds every default and every bound."""

import re
from collections.abc import Iterator
from typing import Any

from django import forms
from django.http import QueryDict
from pydantic import ValidationError
from pydantic.fields import FieldInfo

from lmde_core.annotations.mapping import TierMapping
from lmde_core.features.experts import EXPERT_TITLES, sources
from lmde_core.features.settings import CueSettings
from lmde_core.study.plan import LEAST_GROUPS_TO_HOLD_OUT
from lmde_core.study.spec import LASTING_ONLY, ExpertEncodings, Spec
from lmde_core.wording import quoted
from webapp.forms import ListField

_TIMINGS = {"timed": ExpertEncodings(), "lasting": LASTING_ONLY}
_BASIC = ("name", "experts", "protocol")


class NumbersField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(f"{number:g}" for number in value) if isinstance(value, tuple) else value

    def clean(self, value: Any) -> list[float]:
        text = super().clean(value)
        if re.search(r"(?<![\d.])0,\d", text):
            raise forms.ValidationError("Write decimals with a point, as in 0.1, 1, 10.")
        try:
            return [float(part) for part in re.split(r"[\s,;]+", text) if part]
        except ValueError:
            raise forms.ValidationError(f"{quoted(text)} is not a list of numbers.") from None


class OwnExpertsField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return "\n".join(f"{name} = {', '.join(cues)}" for name, cues in value.items())
        return value

    def clean(self, value: Any) -> dict[str, tuple[str, ...]]:
        lines = [line.partition("=") for line in super().clean(value).splitlines() if line.strip()]
        experts = {name.strip(): ListField().clean(cues) for name, _, cues in lines}
        if len(experts) < len(lines) or not all(experts.values()):
            raise forms.ValidationError("Give each expert one line: Name = expert/cue, expert/cue.")
        return experts


def _cue_field(name: str, about: FieldInfo) -> forms.Field:
    label = name.replace("_", " ").capitalize().replace(" db", " (dB)")
    if isinstance(about.default, tuple):
        return ListField(spaced=name.endswith("marks"), label=label, help_text=about.description)
    return forms.FloatField(label=label, help_text=about.description or "")


class ExperimentForm(forms.Form):
    spec: Spec

    name = forms.CharField(max_length=120, required=False, help_text="Optional.")
    experts = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        help_text="One model for each kind of cue. The tier mapping decides which there are.",
        error_messages={"required": "Choose at least one expert."},
    )
    protocol = forms.ChoiceField(
        label="Testing",
        choices={
            "auto": "Automatic",
            "held-out": "Hold out a share of the sessions",
            "cross-validation": "Cross-validate",
        },
        help_text=f"Automatic cross-validates a corpus of under {LEAST_GROUPS_TO_HOLD_OUT} groups.",
    )
    test_share = forms.FloatField(label="Share held out", help_text="Of the sessions.")
    folds = forms.IntegerField(label="Cross-validation folds", help_text="At most one a group.")
    inner_folds = forms.IntegerField(
        label="Validation folds", help_text="Inside the training data, to choose settings."
    )
    label_duration = forms.FloatField(
        label="Training label (s)", help_text="Its length, centred on each onset."
    )
    hit_window = forms.FloatField(
        label="Hit window (± s)", help_text="How near an onset a prediction must be."
    )
    timing = forms.ChoiceField(
        label="Cue timing",
        choices={"timed": "While a cue lasts, and shortly after", "lasting": "Only while it lasts"},
        help_text="The paper uses the second.",
    )
    least_count = forms.IntegerField(
        label="Rarest cue kept", help_text="Occurrences needed in the training data."
    )
    fusion_inputs = forms.ChoiceField(
        label="Experts’ outputs",
        choices={"log-odds": "Log-odds", "probability": "Probabilities"},
        help_text="As the fusion step sees them.",
    )
    expert_variances = NumbersField(help_text="To validate. Smaller regularises more.")
    fusion_variances = NumbersField(help_text="To validate.")
    hidden_states = NumbersField(help_text="A label, to validate. 1 gives a plain mixture.")
    restarts = forms.IntegerField(help_text="Starting points tried for the fusion step.")
    own_experts = OwnExpertsField(
        label="Your own experts",
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": "Gaze = visual/*gaze*"}),
        help_text="One a line, as Name = expert/cue, expert/cue. The cues leave their built-in "
        "expert. * stands for anything; a session’s timeline shows the cues’ names.",
    )
    seed = forms.IntegerField(help_text="Decides the split and the starting points.")

    def __init__(self, mapping: TierMapping, start: Spec, data: QueryDict | None) -> None:
        available = list(sources(mapping.speaker))
        timing = "lasting" if start.encodings == LASTING_ONLY else "timed"
        initial = {**dict(start), **dict(start.cues), "timing": timing}
        super().__init__(data, initial=initial, label_suffix="")
        self.fields |= {name: _cue_field(name, f) for name, f in CueSettings.model_fields.items()}
        self.fields["experts"].choices = {name: EXPERT_TITLES[name] for name in available}  # type: ignore[attr-defined]

    def advanced(self) -> Iterator[forms.BoundField]:
        return (f for f in self if f.name not in (*_BASIC, *CueSettings.model_fields))

    def cue_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in CueSettings.model_fields]

    def cues_have_errors(self) -> bool:
        return any(field.errors for field in self.cue_fields())

    def advanced_has_errors(self) -> bool:
        return any(field.errors for field in self.advanced())

    def clean(self) -> None:
        values = {name: v for name, v in self.cleaned_data.items() if name in Spec.model_fields}
        values["cues"] = {
            n: v for n, v in self.cleaned_data.items() if n in CueSettings.model_fields
        }
        try:
            self.spec = Spec(**values, encodings=_TIMINGS[self.cleaned_data.get("timing", "timed")])
        except ValidationError as error:
            for problem in error.errors():
                name = str(problem["loc"][problem["loc"][0] == "cues"])
                if name not in self.errors:
                    message = problem["msg"].replace("Input should", "Must").replace("Tuple", "It")
                    self.add_error(name, f"{message.removeprefix('Value error, ')}.")
