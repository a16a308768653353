"""Which tier plays which part, and `dataset.toml`, which stores the answer."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ValidationError, model_validator

from lmde_core.annotations.text import decode
from lmde_core.annotations.tiers import fold
from lmde_core.errors import InputError, explain
from lmde_core.record import Record
from lmde_core.wording import quoted


def _as_names(value: Any) -> Any:
    items = value if isinstance(value, list | tuple) else [value]
    return [str(item) if isinstance(item, int) else item for item in items]


Names = Annotated[tuple[str, ...], BeforeValidator(_as_names)]


class Target(Record):
    """The listener's backchannels: the annotations of `tier` with one of `values`, or with any."""

    tier: str
    values: Names = ()


class SpeakerTiers(Record):
    words: str | None = None
    prosody: Names = ()
    visual: Names = ()
    pos: Names = ()
    syntax: Names = ()

    def parts(self) -> dict[str, tuple[str, ...]]:
        """The tiers of each part."""
        return {**dict(self), "words": () if self.words is None else (self.words,)}

    def tiers(self) -> list[str]:
        return [tier for tiers in self.parts().values() for tier in tiers]


class TierMapping(Record):
    target: Target
    speaker: SpeakerTiers

    @model_validator(mode="after")
    def _has_honest_inputs(self) -> Self:
        inputs = [fold(tier) for tier in self.speaker.tiers()]
        if not inputs:
            raise ValueError("no tier of the speaker is given to predict from")
        if fold(self.target.tier) in inputs:
            raise ValueError(f"the target tier {quoted(self.target.tier)} cannot also be an input")
        return self


class DatasetSettings(Record):
    """The content of `dataset.toml`."""

    name: str = ""
    language: str = ""
    simulated: bool = False
    mapping: TierMapping | None = None


def read_dataset_settings(path: Path) -> DatasetSettings:
    try:
        values = _folded_keys(tomllib.loads("\n".join(decode(path.read_bytes()).splitlines())))
        parts = {key: values.pop(key) for key in TierMapping.model_fields if key in values}
        return DatasetSettings(**values, mapping=TierMapping(**parts) if parts else None)
    except ValidationError as error:
        raise InputError(explain(error)) from None
    except (tomllib.TOMLDecodeError, RecursionError, TypeError) as error:
        raise InputError(f"not valid TOML: {error}") from None


def _folded_keys(table: dict[str, Any]) -> dict[str, Any]:
    return {fold(k): _folded_keys(v) if isinstance(v, dict) else v for k, v in table.items()}
