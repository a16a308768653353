"""How a dataset's files fit together, and `dataset.toml`, which stores that and the mapping."""

import re
import tomllib
from collections.abc import Collection
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

import tomli_w
from pydantic import Field, ValidationError, field_validator

from lmde_core import limits
from lmde_core.annotations.columns import TableLayout
from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.naming import matches
from lmde_core.annotations.text import decode
from lmde_core.annotations.tiers import fold
from lmde_core.errors import InputError, explain
from lmde_core.record import Names, Record

_PLACEHOLDERS = ("{session}", "{person}", "{kind}")
_MOST_WILDCARDS = 5  # each multiplies the time that matching may take
# Tables whose keys are the user's own names, which keep their case.
_NAME_TABLES = ("counterparts", "files", "sessions")


class FileSettings(Record):
    """`offset` is the time in the file at which its session starts."""

    session: str | None = Field(None, max_length=200)
    person: str | None = Field(None, max_length=200)
    offset: float | None = Field(None, ge=-limits.SESSION_SECONDS, le=limits.SESSION_SECONDS)


class SessionSettings(Record):
    exclude: bool | None = None
    swap: bool | None = None


class TableRule(Record):
    """The columns of the tables whose names match one of `files`."""

    files: Names = ("*",)
    columns: TableLayout

    @cached_property
    def _names(self) -> set[str]:
        return set(map(fold, self.files))

    @cached_property
    def _patterns(self) -> list[str]:
        return [name for name in self._names if "*" in name]

    def covers(self, name: str) -> bool:
        return any(
            tail in self._names or any(matches(tail, pattern) for pattern in self._patterns)
            for tail in tails(name)
        )


class Arrangement(Record):
    pattern: str = Field("", max_length=200)
    files: dict[str, FileSettings] = {}
    sessions: dict[str, SessionSettings] = {}
    tables: tuple[TableRule, ...] = ()

    @field_validator("pattern")
    @classmethod
    def _is_a_pattern(cls, pattern: str) -> str:
        found = re.findall(r"\{[^}]*\}", pattern.lower())
        valid = "{session}" in found and len(found) == len(set(found) & set(_PLACEHOLDERS))
        if pattern and not (valid and len(found) + pattern.count("*") <= _MOST_WILDCARDS):
            raise ValueError("needs {session} once, and may have {person}, {kind} and two *")
        return pattern

    def under(self, other: "Arrangement") -> "Arrangement":
        """This arrangement, except where `other` says otherwise."""

        def merged(mine: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
            both = {
                name: mine[name].model_copy(update=theirs[name].model_dump(exclude_none=True))
                for name in mine.keys() & theirs.keys()
            }
            return mine | theirs | both

        return Arrangement(
            pattern=other.pattern or self.pattern,
            files=merged(self.files, other.files),
            sessions=merged(self.sessions, other.sessions),
            tables=other.tables + self.tables,
        )

    def without(self, files: Collection[str], sessions: Collection[str] = ()) -> "Arrangement":
        return self.model_copy(
            update={
                "files": {
                    key: settings
                    for key, settings in self.files.items()
                    if key not in files and key.rpartition("#")[0] not in files
                },
                "sessions": {n: s for n, s in self.sessions.items() if n not in sessions},
            }
        )

    def inside(self, folder: str) -> "Arrangement":
        """With its files named from within `folder`, which ends in a slash."""
        tables = (
            rule.model_copy(update={"files": tuple(f.removeprefix(folder) for f in rule.files)})
            for rule in self.tables
        )
        files = {name.removeprefix(folder): settings for name, settings in self.files.items()}
        return self.model_copy(update={"files": files, "tables": tuple(tables)})

    def table_layout(self, name: str) -> TableLayout:
        for rule in self.tables:
            if rule.covers(name):
                return rule.columns
        return TableLayout()

    def name_parts(self, name: str) -> dict[str, str]:
        """The session, person and kind that the pattern finds in a file's name."""
        bare = str(PurePosixPath(name).with_suffix(""))
        last = "/".join(bare.split("/")[-1 - self.pattern.count("/") :])
        match = (
            _compiled(self.pattern).fullmatch(last) if self.pattern and len(last) < 200 else None
        )
        return match.groupdict() if match else {}


@lru_cache(maxsize=64)
def _compiled(pattern: str) -> re.Pattern[str]:
    pieces = re.split(
        r"(\{\w+\}|\*)", re.sub(r"\.(csv|tsv|txt|eaf|textgrid|wav)$", "", pattern.lower())
    )
    wild = {"*": "[^/]*", "{session}": "(?P<session>[^/]+)"}
    wild |= {"{person}": "(?P<person>[^/.]+)", "{kind}": "(?P<kind>[^/.]+)"}
    return re.compile("".join(wild.get(piece, re.escape(piece)) for piece in pieces), re.IGNORECASE)


def tails(name: str) -> list[str]:
    """The ways to refer to a file: its folded path, less none, some or all of its folders."""
    parts = fold(name).split("/")
    return ["/".join(parts[first:]) for first in range(len(parts))]


class DatasetSettings(Record):
    """The content of `dataset.toml`."""

    name: str = ""
    language: str = ""
    simulated: bool = False
    mapping: TierMapping | None = None
    arrangement: Arrangement = Arrangement()

    def as_toml(self) -> str:
        values = self.model_dump(mode="json", exclude_defaults=True)
        nested = values.pop("mapping", {}) | values.pop("arrangement", {})
        return tomli_w.dumps(values | nested)


def read_dataset_settings(path: Path) -> DatasetSettings:
    try:
        text = "\n".join(decode(path.read_bytes()).replace("\xa0", " ").splitlines())
        values = _folded_keys(tomllib.loads(text))
        language = fold(str(values.pop("language", "")))
        mapping = {key: values.pop(key) for key in TierMapping.model_fields if key in values}
        arrangement = {key: values.pop(key) for key in Arrangement.model_fields if key in values}
        return DatasetSettings(
            **values,
            language=language,
            mapping=TierMapping(**mapping, language=language) if mapping else None,
            arrangement=Arrangement(**arrangement),
        )
    except ValidationError as error:
        raise InputError(explain(error)) from None
    except (tomllib.TOMLDecodeError, RecursionError, TypeError) as error:
        raise InputError(f"not valid TOML: {error}") from None


def _folded_keys(table: dict[str, Any]) -> dict[str, Any]:
    return {
        fold(key): _folded_keys(value)
        if isinstance(value, dict) and fold(key) not in _NAME_TABLES
        else value
        for key, value in table.items()
    }
