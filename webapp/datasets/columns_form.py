"""The form that says which columns a table has."""

from typing import Any

from django import forms
from django.http import QueryDict

from lmde_core.annotations.formats.openface import OPENFACE
from lmde_core.annotations.tables.columns import LISTS, ROLES, TableLayout
from lmde_core.annotations.tables.delimited import EVERY_SHEET
from lmde_core.corpus.entries import TablePreview
from webapp.common.forms import Form

_OPTIONS = ("sheet", "unit", "frame_rate", "text_column")


class ColumnsForm(Form):
    """What each column of a table is."""

    layout: TableLayout

    unit = forms.ChoiceField(
        label="Times are in",
        required=False,
        choices={
            "auto": "Whatever the table shows",
            "": "As named, else seconds",
            "s": "Seconds",
            "ms": "Milliseconds",
            "min": "Minutes",
            "frames": "Frames",
            "m:ss": "Minutes and seconds that Excel took for hours",
            "days": "Days, as Excel counts times",
        },
    )
    frame_rate = forms.FloatField(
        min_value=0.01,
        max_value=100_000,
        required=False,
        help_text="For frame numbers and timecodes.",
    )
    sheet = forms.ChoiceField(required=False)
    text_column = forms.IntegerField(
        label="Text starts in column",
        min_value=2,
        max_value=100,
        required=False,
        help_text="If spaces separate both the columns and the words.",
    )
    everywhere = forms.BooleanField(required=False, initial=True)

    _USES = {
        "": "Not used",
        "start": "Start",
        "end": "End",
        "duration": "Duration",
        "time": "Time of a frame",
        "status": "Start, stop or point",
        "session": "Session",
        "speaker": "Speaker",
        "tier": "Tier name",
        "main_label": "Main label",
        "labels": "Labels or codes",
        "series": "Numeric track",
        "other_events": "Part of another event",
    }

    def __init__(self, preview: TablePreview, data: QueryDict | None) -> None:
        self.shown = shown = preview.taken or preview.guess or preview.given
        initial = shown.model_dump()
        # An answer about the columns must not also settle a unit that nobody was asked about.
        if not shown.unit and (preview.given.unit or not preview.given.names_every_column):
            initial["unit"] = "auto"
        super().__init__(data, initial=initial)
        self._header = preview.header
        if shown.sheets or shown.sheet:
            del self.fields["text_column"]
            choices = {name: name for name in shown.sheets or [shown.sheet or ""]}
            choices[EVERY_SHEET] = "Every sheet"
            if not shown.sheet:
                choices = {"": "Not chosen"} | choices
            self.fields["sheet"] = forms.ChoiceField(choices=choices, required=False)
        else:
            del self.fields["sheet"]
        if shown.program == OPENFACE:
            self._header = ()
            del self.fields["unit"], self.fields["text_column"]
        uses = shown.uses()
        for number, name in enumerate(self._header):
            self.fields[f"column-{number}"] = forms.ChoiceField(
                choices=self._USES,
                initial=uses.get(name, ""),
                required=False,
                widget=forms.Select({"aria-label": f"Use of {name}"}),
            )

    def columns(self) -> list[tuple[str, forms.BoundField]]:
        return [(name, self[f"column-{number}"]) for number, name in enumerate(self._header)]

    def options(self) -> list[forms.BoundField]:
        return [self[name] for name in _OPTIONS if name in self.fields]

    def clean(self) -> None:
        values = self.cleaned_data
        options = {name: values.get(name) or None for name in _OPTIONS}
        # Another sheet, or another way to split the lines, has other columns than those shown.
        recut = any(options[name] != getattr(self.shown, name) for name in ("sheet", "text_column"))
        if recut or not self._header:
            self.layout = TableLayout.model_validate(options)
            return
        having = {
            use: [name for name, field in self.columns() if values.get(field.name) == use]
            for use in self._USES
        }
        for role in ROLES:
            if len(having[role]) > 1:
                raise forms.ValidationError(f"Only one column can be “{self._USES[role]}”.")
        columns: dict[str, Any] = {role: "".join(having[role]) for role in ROLES}
        columns |= {use: having[use] for use in LISTS}
        unasked = self.shown.model_dump(include={"program", "ditto", "merged"})
        layout = TableLayout.model_validate(options | columns | unasked)
        if (layout.start and layout.time) or not (layout.time_columns or layout.other_events):
            raise forms.ValidationError("Choose either a start column or a frame’s time.")
        self.layout = layout
