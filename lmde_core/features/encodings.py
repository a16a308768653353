"""How an event's influence is spread over time."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Literal, NamedTuple

from pydantic import Field, field_validator

from lmde_core.arrays import Floats
from lmde_core.errors import InputError
from lmde_core.record import Record
from lmde_core.wording import quoted


class Shape(NamedTuple):
    """`curve` gives the value at a share, from 0 to 1, of the width. Without one it is 1."""

    adjective: str
    curve: Callable[[Floats], Floats] | None = None


SHAPES = {"binary": Shape(""), "step": Shape(""), "ramp": Shape("fading ", lambda share: 1 - share)}


class Encoding(Record):
    """`binary` is on while the event lasts. Other shapes last `width` seconds, from `delay`
    seconds after the event's start or end. A negative delay looks ahead."""

    shape: str = "binary"
    width: float = Field(0.5, gt=0, le=10)
    delay: float = Field(0.0, ge=-10, le=10)
    anchor: Literal["start", "end"] = "start"

    @field_validator("shape")
    @classmethod
    def _is_known(cls, shape: str) -> str:
        if shape not in SHAPES:
            raise ValueError(f"the shape must be one of {', '.join(SHAPES)}")
        return shape

    @property
    def looks_ahead(self) -> bool:
        return self.shape != "binary" and self.delay < 0

    def spans(self, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
        if self.shape == "binary":
            return starts, ends
        onsets = (starts if self.anchor == "start" else ends) + self.delay
        return onsets, onsets + self.width

    def describe(self) -> str:
        if self.shape == "binary":
            return "while it lasts"
        verb = "starts" if self.anchor == "start" else "ends"
        first, last = self.delay, round(self.delay + self.width, 6)
        if not self.looks_ahead:
            seconds = f"{first:g}–{last:g} s after"
        elif last <= 0:
            seconds = f"{abs(last):g}–{-first:g} s before"
        else:
            seconds = f"{-first:g} s before to {last:g} s after"
        return f"{SHAPES[self.shape].adjective}{seconds} it {verb}"

    def __str__(self) -> str:
        if self.shape == "binary":
            return "binary"
        return f"{self.shape} {self.width:g} {self.delay:g}{' end' if self.anchor == 'end' else ''}"


def _all(shape: str, *sizes: tuple[float, float]) -> list[Encoding]:
    return [Encoding(shape=shape, width=width, delay=delay) for width, delay in sizes]


TEMPLATES = (
    Encoding(),
    *_all("step", (0.5, 0), (1, 0), (0.5, 0.5), (1, 0.5), (0.5, 1), (1, 1)),
    *_all("ramp", (0.5, 0), (1, 0), (2, 0), (0.5, 1), (1, 1), (2, 1)),
)


def steps(anchor: Literal["start", "end"], *edges: float) -> tuple[Encoding, ...]:
    """A step between each two neighbouring edges, in seconds from the anchor."""
    return tuple(
        Encoding(shape="step", anchor=anchor, delay=first, width=round(last - first, 6))
        for first, last in pairwise(edges)
    )


AFTER_CHANGES = (Encoding(), *steps("start", 0, 0.25, 0.5, 1), *steps("end", 0, 0.25, 0.5, 1))
AFTER_WORDS = (Encoding(), *steps("end", 0, 0.5), *steps("end", 0, 1.5))


def read_encodings(text: str) -> list[Encoding]:
    """From a list such as `binary, ramp 2 1, step 0.5 0 end`. `templates` stands for all 13."""
    encodings: list[Encoding] = []
    for item in map(str.strip, re.split(r"[;\n]|,(?!\d)", text.lower())):
        if not item:
            continue
        words = item.replace(",", ".").replace("−", "-").split()
        anchor = words.pop() if words[-1] in ("start", "end") and len(words) > 1 else "start"
        try:
            sizes = dict(zip(("width", "delay"), words[1:], strict=len(words) > 3))
            if item == "templates":
                encodings += TEMPLATES
            else:
                encodings.append(
                    Encoding.model_validate(sizes | {"shape": words[0], "anchor": anchor})
                )
        except ValueError:
            raise InputError(
                f"{quoted(item)} must be a shape ({', '.join(SHAPES)}), a width and a delay of up "
                "to 10 s, and perhaps “end”"
            ) from None
    return list(dict.fromkeys(encodings))


def write_encodings(encodings: tuple[Encoding, ...]) -> str:
    return ", ".join(map(str, encodings)).replace(", ".join(map(str, TEMPLATES)), "templates")
