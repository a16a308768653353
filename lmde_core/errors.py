"""The one error that users are meant to read."""

from pydantic import ValidationError


class InputError(ValueError):
    """The data or settings cannot be used. The message names the place and the cause, on a line."""

    def __init__(self, message: str) -> None:
        super().__init__(" ".join(message.split()))


def explain(error: ValidationError, with_place: bool = True) -> str:
    """The first of pydantic's complaints, in plain words."""
    first = error.errors()[0]
    place = ".".join(str(part) for part in first["loc"])
    cause = {"extra_forbidden": "unknown key", "missing": "is missing"}.get(
        first["type"], first["msg"].removeprefix("Value error, ")
    )
    return f"{place}: {cause}" if place and with_place else cause


class NotAnnotations(InputError):
    """A readable file that holds no times, such as notes or a list of participants."""
