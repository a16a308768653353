"""The experiment form, and the grid that makes it a batch."""

import re
from collections.abc import Iterator
from typing import Any

from django import forms
from django.http import QueryDict
from pydantic import ValidationError

from lmde_core.bounds import check_record
from lmde_core.errors import InputError
from lmde_core.features.experts import EXPERTS, sources
from lmde_core.report.labels import full_label, setting_values
from lmde_core.study.spec import Spec
from lmde_core.wording import quoted
from webapp.common.forms import Form
from webapp.common.stale import has_changed_since_shown
from webapp.datasets.models import Dataset
from webapp.experiments.fields import setting_fields
from webapp.experiments.launch import MOST_RUNS, Axis, StartingPoint

NEWER_MAPPING = "The tier mapping was changed after your page was opened. Check it, then try again."
_AXES = 6
# Each group runs from its first setting to the next group's.
_GROUPS = {
    "models": "Models and experts",
    "label_durations": "Labels and scores",
    "only": "Sessions and splits",
    "sampling": "Training",
    "ranking_steps": "Ranking and selection",
    f"encodings.{next(iter(EXPERTS))}": "Encodings",
    "cues.shortest_pause": "How cues are extracted",
}


class GridForm(Form):
    """Rows of a setting and its alternatives."""

    axes: list[Axis]
    edits_stored_values = False  # what runs is what the page showed

    name = forms.CharField(max_length=120, required=False, help_text="Optional.")

    def __init__(self, data: QueryDict | None, **options: Any) -> None:
        super().__init__(data, **options)
        self._settings = setting_fields()
        choices: list[tuple[str, Any]] = [("", "–")]
        for title, paths in self._groups():
            choices.append((title, [(path, full_label(path)) for path in paths]))
        for row in range(1, _AXES + 1):
            self.fields[f"vary-{row}"] = forms.ChoiceField(
                choices=choices,
                required=False,
                widget=forms.Select({"aria-label": f"Setting {row}"}),
            )
            self.fields[f"values-{row}"] = forms.CharField(
                max_length=5000,
                required=False,
                widget=forms.TextInput({"aria-label": f"Values {row}"}),
            )

    def _groups(self) -> list[tuple[str, list[str]]]:
        groups: list[tuple[str, list[str]]] = []
        for name in self._settings:
            if name in _GROUPS:
                groups.append((_GROUPS[name], []))
            groups[-1][1].append(name)
        return groups

    def grid_rows(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[f"vary-{n}"], self[f"values-{n}"]) for n in range(1, _AXES + 1)]

    def written_grid(self) -> dict[str, str]:
        """Its rows' fields as they were filled in, for a saved recipe."""
        names = [field.name for row in self.grid_rows() for field in row]
        return {name: self.cleaned_data[name] for name in names if self.cleaned_data[name]}

    def has_grid(self) -> bool:
        return any(field.value() for row in self.grid_rows() for field in row)

    def clean(self) -> None:
        self.axes = []
        for setting, values in self.grid_rows():
            path, text = self.cleaned_data.get(setting.name), self.cleaned_data.get(values.name)
            try:
                if bool(path) != bool(text) or any(axis.path == path for axis in self.axes):
                    raise forms.ValidationError("Give a setting once, with its values.")
                if path and text:
                    self.axes.append(
                        Axis(path, full_label(path), _alternatives(self._settings[path], text))
                    )
            except forms.ValidationError as error:
                self.add_error(values.name, error)


def _alternatives(field: forms.Field, text: str) -> dict[str, Any]:
    """Values between bars. Single numbers may also stand between commas, or be a range like 0-9."""
    if isinstance(field, forms.FloatField):  # a comma between digits may be a decimal one
        texts = _expand_ranges(re.split(r"[|;\s]+|,(?=\s|$)", text))
    elif isinstance(field, forms.IntegerField):
        texts = _expand_ranges(re.split(r"[|;,\s]+", text))
    else:
        texts = [part.strip() for part in text.split("|")]
    return {part: field.clean(_as_submitted(field, part)) for part in texts if part}


def _expand_ranges(parts: list[str]) -> list[str]:
    texts: list[str] = []
    for part in parts:
        if ends := re.fullmatch(r"(\d{1,10})(?:-|–|\.\.)(\d{1,10})", part):
            numbers = range(int(ends[1]), int(ends[2]) + 1)
            if len(numbers) > MOST_RUNS:
                raise forms.ValidationError(f"A batch may have {MOST_RUNS:,} runs at most.")
            texts += map(str, numbers)
        else:
            texts.append(part)
    return texts


def _as_submitted(field: forms.Field, text: str) -> Any:
    if not isinstance(field, forms.ChoiceField):
        return text
    choices: dict[str, str] = dict(field.choices)  # type: ignore[arg-type]
    keys = {str(word).lower(): key for key, label in choices.items() for word in (label, key)}
    several = isinstance(field, forms.MultipleChoiceField)
    words = [word.strip().lower() for word in (text.split(",") if several else [text])]
    if unknown := [word for word in words if word not in keys]:
        offered = ", ".join(key for key in choices if key)
        raise forms.ValidationError(f"{quoted(unknown[0])} is not one of {offered}.")
    return [keys[word] for word in words] if several else keys[words[0]]


class ExperimentForm(GridForm):
    spec: Spec

    def __init__(
        self,
        dataset: Dataset,
        start: Spec,
        data: QueryDict | None,
        test: Dataset | None = None,
        grid: dict[str, str] | None = None,
    ) -> None:
        initial = setting_values(start) | {"test_dataset": test} | (grid or {})
        super().__init__(data, initial=initial)
        self._dataset, mapping = dataset, dataset.tier_mapping()
        self.fields |= setting_fields()
        available = sources(mapping.speaker) if mapping else {}
        self.fields["experts"].choices = {  # type: ignore[attr-defined]
            name: expert.title if name in available else f"{expert.title} (no tiers here)"
            for name, expert in EXPERTS.items()
        }
        others = (
            dataset.project.datasets.exclude(pk=dataset.pk)
            .exclude(session_count=0)
            .exclude(archived=True)
            .order_by("name")
        )
        self.fields["test_dataset"] = forms.ModelChoiceField(
            others, required=False, empty_label="–", help_text="For testing on another dataset."
        )
        self.fields["datasets"] = forms.ModelMultipleChoiceField(
            others,
            label="Also on",
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )

    def groups(self) -> Iterator[dict[str, Any]]:
        for title, names in self._groups():
            fields = [self[name] for name in names]
            if "protocol" in names:
                fields.append(self["test_dataset"])
            yield {"title": title, "fields": fields, "open": any(field.errors for field in fields)}

    def starts(self) -> list[StartingPoint]:
        datasets = [self._dataset, *self.cleaned_data["datasets"]]
        test = self.cleaned_data["test_dataset"]
        return [
            StartingPoint(dataset, self.spec, test, str(dataset) if len(datasets) > 1 else "")
            for dataset in datasets
        ]

    def clean(self) -> None:
        super().clean()
        if has_changed_since_shown(self.data, "mapping", self._dataset.mapping):
            self.add_error(None, NEWER_MAPPING)
        values: dict[str, Any] = {"encodings": {}, "cues": {}}
        for path in self._settings.keys() & self.cleaned_data.keys():
            group, _, name = path.rpartition(".")
            holder = values[group] if group else values
            holder[name] = self.cleaned_data[path]
        if self.cleaned_data.get("test_dataset") and values.get("protocol") == "auto":
            values["protocol"] = "transfer"
        try:
            self.spec = Spec(**values)
            check_record(self.spec)
        except InputError as error:
            self.add_error(None, f"Too large: {error}.")
        except ValidationError as error:
            self._add_errors_of(error)

    def _add_errors_of(self, error: ValidationError) -> None:
        """Each at its setting's field, in a form's words."""
        for problem in error.errors():
            place = [str(part) for part in problem["loc"]]
            candidates = [".".join(place[:2]), *place[:1]]
            path = next((name for name in candidates if name in self.fields), "")
            message = problem["msg"].replace("Input should", "Must").replace("Tuple", "It")
            message = message.removeprefix("Value error, ")
            if path not in self.errors:
                self.add_error(path or None, f"{message[0].upper()}{message[1:]}.")
