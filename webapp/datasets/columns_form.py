"""The form that says which columns a table has."""

from typing import Any

from django import forms
from django.http import QueryDict

from lmde_core.annotations.columns import ROLES, TableLayout
from lmde_core.annotations.entries import TablePreview


class ColumnsForm(forms.Form):
    """What each column of a table is."""

    layout: TableLayout

    unit = forms.ChoiceField(
        label="Times are in",
        required=False,
        choices={
            "": "As named, else seconds",
            "s": "Seconds",
            "ms": "Milliseconds",
            "min": "Minutes",
            "frames": "Frames",
        },
    )
    frame_rate = forms.FloatField(
        min_value=0.01, max_value=100_000, required=False, help_text="If times are frame numbers."
    )
    sheet = forms.CharField(
        max_length=100, required=False, help_text="For a workbook with several sheets."
    )
    everywhere = forms.BooleanField(required=False, initial=True)

    _USES = {
        "": "Not used",
        "start": "Start",
        "end": "End",
        "duration": "Duration",
        "time": "Time of a frame",
        "session": "Session",
        "speaker": "Speaker",
        "tier": "Tier name",
        "labels": "Labels or codes",
        "series": "Numeric track",
    }

    def __init__(self, preview: TablePreview, data: QueryDict | None) -> None:
        shown = preview.taken or preview.guess or preview.given
        super().__init__(data, initial=shown.model_dump(), label_suffix="")
        self._header = preview.header
        uses = {getattr(shown, role): role for role in ROLES}
        uses |= {name: use for use in ("labels", "series") for name in getattr(shown, use) or ()}
        for number, name in enumerate(self._header):
            self.fields[f"column-{number}"] = forms.ChoiceField(
                choices=self._USES,
                initial=uses.get(name, ""),
                required=False,
                widget=forms.Select({"aria-label": f"Use of {name}"}),
            )

    def columns(self) -> list[tuple[str, forms.BoundField]]:
        return [(name, self[f"column-{number}"]) for number, name in enumerate(self._header)]

    def clean(self) -> None:
        values = self.cleaned_data
        having = {
            use: [name for name, field in self.columns() if values.get(field.name) == use]
            for use in self._USES
        }
        for role in ROLES:
            if len(having[role]) > 1:
                raise forms.ValidationError(f"Only one column can be “{self._USES[role]}”.")
        if self._header and len(having["start"] + having["time"]) != 1:
            raise forms.ValidationError("Choose either a start column or a frame’s time.")
        columns: dict[str, Any] = {role: "".join(having[role]) for role in ROLES}
        columns |= {"labels": having["labels"], "series": having["series"]}
        options = {key: values.get(key) or None for key in ("unit", "frame_rate", "sheet")}
        self.layout = TableLayout.model_validate(options | (columns if self._header else {}))
