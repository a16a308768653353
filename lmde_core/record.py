"""The base of everything that is stored or sent as JSON."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Validated and immutable. A misspelt key is an error, never a silent default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
