"""The forms that say where files belong."""

from collections.abc import Iterator, Sequence
from typing import Any

from django import forms
from django.http import QueryDict
from pydantic import ValidationError

from lmde_core import limits
from lmde_core.annotations.tables.numbers import read_numbers
from lmde_core.corpus.arrangement import Arrangement, FileSettings
from lmde_core.corpus.sessions import PlacedFile, Session
from lmde_core.errors import InputError, explain
from webapp.common.forms import Form, field_code


class PatternForm(Form):
    pattern = forms.CharField(label="Name pattern", required=False)

    def clean_pattern(self) -> str:
        try:
            return Arrangement(pattern=self.cleaned_data["pattern"]).pattern
        except ValidationError as error:
            raise forms.ValidationError(f"The {explain(error).replace(':', '', 1)}.") from None


class OffsetField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return f"{value:.9g}" if isinstance(value, float) else value

    def to_python(self, value: Any) -> Any:
        text = super().to_python(value)
        if not text:
            return None
        try:
            seconds = float(read_numbers([text], [1], ";", 1.0)[0])
        except InputError:
            seconds = float("nan")
        if not abs(seconds) <= limits.SESSION_SECONDS:
            raise forms.ValidationError("Give seconds, such as 2.5, -0.4 or 1:02.5.")
        return seconds


class FilesForm(Form):
    """Stores only what was changed, so that the rest goes on following names and tables."""

    def __init__(self, files: Sequence[tuple[Session, PlacedFile]], data: QueryDict | None) -> None:
        super().__init__(data)
        self._files = {field_code(file.entry.name): (session, file) for session, file in files}
        for code, (session, file) in self._files.items():
            fields = {
                "session": forms.CharField(initial=session.name, max_length=200),
                "person": forms.CharField(initial=file.person, max_length=200),
                "offset": OffsetField(initial=file.offset),
            }
            for key, field in fields.items():
                field.required = False
                field.widget.attrs["aria-label"] = f"{key.capitalize()} of {file.entry.name}"
                self.fields[f"{key}-{code}"] = field

    def rows(self) -> Iterator[dict[str, Any]]:
        for code, (session, file) in self._files.items():
            fields = {key: self[f"{key}-{code}"] for key in FileSettings.model_fields}
            yield {"entry": file.entry, "in": session, **fields}

    def clean(self) -> None:
        offsets = {
            file.key: self.cleaned_data.get(f"offset-{code}")
            for code, (_, file) in self._files.items()
        }
        for code, (session, file) in self._files.items():
            name, offset = f"offset-{code}", offsets[file.key]
            if offset is None or name not in self.changed_data:
                continue
            ends = [
                other.length - (offsets.get(other.key) or other.offset)
                for other in session.files
                if other is not file
            ]
            end = max(ends, default=0.0)
            if 0 < file.length <= offset:
                self.add_error(name, f"The file ends at {file.length:.6g} s, before that time.")
            elif 0 < end <= -offset:
                self.add_error(name, f"The file would start after the others end, at {end:.6g} s.")

    def apply(self, edits: Arrangement) -> Arrangement:
        """An emptied field goes back to what the file's name and the tables say."""
        files = dict(edits.files)
        for name in set(self.changed_data) & set(self.data):
            key, code = name.split("-")
            placed, value = self._files[code][1], self.cleaned_data[name]
            file = placed.key if key == "offset" else placed.entry.name
            earlier = files.get(file, FileSettings())
            files[file] = earlier.model_copy(update={key: None if value == "" else value})
        return edits.model_copy(update={"files": files})
