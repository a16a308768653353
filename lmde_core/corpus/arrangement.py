"""How a dataset's files fit together, and `dataset.toml`, which stores that and the mapping."""

import re
import tomllib
from collections.abc import Collection
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

import tomli_w
from pydantic import Field, ValidationError, field_validator

from lmde_core import limits
from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.naming import matches
from lmde_core.annotations.tables.columns import TableLayout
from lmde_core.annotations.text import decode
from lmde_core.annotations.tiers import normalise
from lmde_core.bounds import check_bounds
from lmde_core.corpus.references import References, tails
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


Settings = TypeVar("Settings", FileSettings, SessionSettings)


class TableRule(Record):
    """The columns of the tables that `files` names, in full or by a pattern with `*`."""

    files: Names = ("*",)
    columns: TableLayout

    @cached_property
    def _names(self) -> set[str]:
        return set(map(normalise, self.files))

    @cached_property
    def _patterns(self) -> list[str]:
        return [name for name in self._names if "*" in name]

    def covers(self, name: str) -> bool:
        return normalise(name) in self._names or any(
            matches(tail, pattern) for pattern in self._patterns for tail in tails(name)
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

    def resolved(self, references: References) -> "Arrangement":
        """With files under their full names. What refers to no file stays as it is."""
        absent = {key: value for key, value in self.files.items() if not references.keys(key)}
        tables = []
        for rule in self.tables:
            names = []
            for reference in rule.files:
                names += references.files(reference) or [reference]
            tables.append(TableRule(files=tuple(names), columns=rule.columns))
        files = absent | references.resolve(self.files)
        return self.model_copy(update={"files": files, "tables": tuple(tables)})

    def only_for(self, names: Collection[str]) -> "Arrangement":
        """Without the settings of any other file."""
        files = {
            key: settings
            for key, settings in self.files.items()
            if key in names or key.rpartition("#")[0] in names
        }
        others = {name for rule in self.tables for name in rule.files if name not in names}
        return self.with_columns(others, None).model_copy(update={"files": files})

    def with_columns(self, names: Collection[str], columns: TableLayout | None) -> "Arrangement":
        """With these tables read by `columns`, or by no rule."""
        rules = [TableRule(files=tuple(sorted(names)), columns=columns)] if columns else []
        chosen = set(names)
        for rule in self.tables:
            if files := tuple(name for name in rule.files if name not in chosen):
                rules.append(TableRule(files=files, columns=rule.columns))
        return self.model_copy(update={"tables": tuple(rules)})

    def split_by(self, other: "Arrangement") -> tuple["Arrangement", "Arrangement"]:
        """What `other` leaves alone or agrees with, and what it contradicts."""
        files, other_files = _split(self.files, other.files)
        sessions, other_sessions = _split(self.sessions, other.sessions)
        tables = {name: rule.columns for rule in reversed(self.tables) for name in rule.files}
        disputed = {
            name
            for name, columns in tables.items()
            if other.table_layout(name) not in (columns, TableLayout())
        }
        same_pattern = other.pattern in ("", self.pattern)
        agreed = Arrangement(
            pattern=self.pattern if same_pattern else "",
            files=files,
            sessions=sessions,
            tables=self.with_columns(disputed, None).tables,
        )
        contradicted = Arrangement(
            pattern="" if same_pattern else self.pattern,
            files=other_files,
            sessions=other_sessions,
            tables=self.only_for(disputed).tables,
        )
        return agreed, contradicted

    def inside(self, folder: str) -> "Arrangement":
        """With its files named from within `folder`, which ends in a slash."""
        tables = (
            TableRule(files=tuple(f.removeprefix(folder) for f in rule.files), columns=rule.columns)
            for rule in self.tables
        )
        files = {name.removeprefix(folder): settings for name, settings in self.files.items()}
        return self.model_copy(update={"files": files, "tables": tuple(tables)})

    def table_layout(self, name: str) -> TableLayout:
        for rule in self.tables:
            if rule.covers(name):
                return rule.columns
        return TableLayout()

    def session_in(self, name: str) -> str:
        return self.name_parts(name).get("session") or PurePosixPath(name).stem

    def name_parts(self, name: str) -> dict[str, str]:
        """The session, person and kind that the pattern finds in a file's name."""
        bare = name.removesuffix(PurePosixPath(name).suffix)
        last = "/".join(bare.split("/")[-1 - self.pattern.count("/") :])
        if not self.pattern or len(last) >= 200:
            return {}
        match = _compiled(self.pattern).fullmatch(last)
        return match.groupdict() if match else {}


def _split(
    mine: dict[str, Settings], theirs: dict[str, Settings]
) -> tuple[dict[str, Settings], dict[str, Settings]]:
    """Field by field: those of `mine` that `theirs` does not contradict, and those that it does."""
    stated = {
        normalise(name): value.model_dump(exclude_none=True) for name, value in theirs.items()
    }
    agreed, contradicted = {}, {}
    for name, settings in mine.items():
        other = stated.get(normalise(name), {})
        values = settings.model_dump(exclude_none=True)
        disputed = {key: value for key, value in values.items() if other.get(key, value) != value}
        agreed[name] = settings.model_copy(update=dict.fromkeys(disputed))
        if disputed:
            contradicted[name] = type(settings)(**disputed)
    return agreed, contradicted


@lru_cache(maxsize=64)
def _compiled(pattern: str) -> re.Pattern[str]:
    bare = re.sub(r"\.(csv|tsv|txt|eaf|textgrid|wav)$", "", pattern.lower())
    folders, slash, name = bare.rpartition("/")
    # In a file's name a dot ends the person or the kind. In a folder's it is a letter like others.
    return re.compile(_expression(folders + slash, "/") + _expression(name, "/."), re.IGNORECASE)


def _expression(pattern: str, stops: str) -> str:
    wild = {"*": "[^/]*", "{session}": "(?P<session>[^/]+)"}
    wild |= {"{person}": f"(?P<person>[^{stops}]+)", "{kind}": f"(?P<kind>[^{stops}]+)"}
    pieces = re.split(r"(\{\w+\}|\*)", pattern)
    return "".join(wild.get(piece, re.escape(piece)) for piece in pieces)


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
        values = _with_normalised_keys(tomllib.loads(text))
        language = normalise(str(values.pop("language", "")))
        mapping = {key: values.pop(key) for key in TierMapping.model_fields if key in values}
        arrangement = {key: values.pop(key) for key in Arrangement.model_fields if key in values}
        check_bounds(values | mapping | {"language": language})
        check_bounds(arrangement, limits.TIERS_PER_TABLE)  # it may name every session of a table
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


def _with_normalised_keys(table: dict[str, Any]) -> dict[str, Any]:
    normalised = {}
    for key, value in table.items():
        if isinstance(value, dict) and normalise(key) not in _NAME_TABLES:
            value = _with_normalised_keys(value)
        normalised[normalise(key)] = value
    return normalised
