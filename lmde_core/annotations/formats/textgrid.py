"""Praat TextGrids: long, short, chronological and binary.

All forms are the same stream of numbers and strings, so one grammar reads them from two sources.
"""

import re
import struct
from collections.abc import Mapping, Sequence
from itertools import compress
from pathlib import Path

from lmde_core.annotations.text import decode
from lmde_core.annotations.tiers import Annotation, Document, annotations_of
from lmde_core.errors import InputError
from lmde_core.wording import quoted

_BINARY_MAGIC = b"ooBinaryFile\x08TextGrid"
_CHRONOLOGICAL = "Praat chronological TextGrid text file"
_TIER_KINDS = ("IntervalTier", "TextTier")
# Skips blanks, comments, [indices] and words such as `xmin =`, then takes a string, a flag or a
# number. It always matches, with nothing at the end of the text, so no text is scanned twice.
_TOKEN = re.compile(
    r"""(?:\s++|[^\s"<!\[\d.+−-][^\s"=]*+|![^\r\n]*+|\[[^\]\s]*+\]?)*+
    ("[^"]*+(?:""[^"]*+)*+"?|[^\s"]*+)""",
    re.VERBOSE,
)
_PLAIN_STRING = re.compile(r'"(?:[^"]|"")*+"')


def _unquoted(token: str) -> str:
    return token[1:-1].replace('""', '"').replace("\r\n", "\n")


class TextValues:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: list[str] = list(filter(None, _TOKEN.findall(text)))
        self._next = 0

    def more(self) -> bool:
        return self._next < len(self._tokens)

    def _take(self) -> str:
        self._next += 1
        return self._tokens[self._next - 1]

    def refusal(self, cause: str) -> InputError:
        starts = [match.start(1) for match in _TOKEN.finditer(self._text)]
        return InputError(
            f"line {len(self._text[: starts[self._next - 1] + 1].splitlines())}: {cause}"
        )

    def time(self) -> float:
        token = self._take()
        try:
            # Praat never groups thousands, so a comma can only be a script's decimal comma.
            return float(token.replace(",", "."))
        except ValueError:
            raise self.refusal(f"expected a number, found {quoted(token)}") from None

    def count(self) -> int:
        value = self.time()
        if value < 0 or not value.is_integer():
            raise self.refusal(f"expected a count, found {value:g}")
        return int(value)

    def string(self) -> str:
        token = self._take()
        if token[0] != '"':
            raise self.refusal(f"expected text in quotes, found {quoted(token)}")
        if token.count('"') % 2:
            raise self.refusal("a quote is never closed")
        return _unquoted(token)

    kind = string

    def plain_intervals(self, count: int) -> list[Annotation] | None:
        """The next `count` intervals in one go, or None if they need a closer look."""
        tokens = self._tokens[self._next : self._next + 3 * count]
        try:
            starts, ends = (list(map(float, tokens[first::3])) for first in (0, 1))
        except ValueError:
            return None
        labels = {token: _unquoted(token) for token in set(tokens[2::3])}
        if len(tokens) < 3 * count or not all(map(_PLAIN_STRING.fullmatch, labels)):
            return None
        self._next += len(tokens)
        texts = list(map(labels.__getitem__, tokens[2::3]))
        return annotations_of(
            compress(zip(starts, ends, texts, strict=True), map(str.strip, texts))
        )

    def exists(self) -> bool:
        return self._take().lower() != "<absent>"


class _BinaryValues:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._next = len(_BINARY_MAGIC)

    def more(self) -> bool:
        return self._next < len(self._data)

    def _take(self, size: int) -> bytes:
        self._next += size
        if self._next > len(self._data):
            raise IndexError
        return self._data[self._next - size : self._next]

    def refusal(self, cause: str) -> InputError:
        return InputError(f"byte {self._next}: {cause}")

    def time(self) -> float:
        return float(struct.unpack(">d", self._take(8))[0])

    def count(self) -> int:
        return int.from_bytes(self._take(4))

    def string(self) -> str:
        length = int.from_bytes(self._take(2))
        if length != 0xFFFF:
            return self._take(length).decode("latin-1")
        units = bytearray()
        for _ in range(int.from_bytes(self._take(2))):  # characters, not UTF-16 units
            units += self._take(2)
            if 0xD8 <= units[-2] <= 0xDB:
                units += self._take(2)
        return units.decode("utf-16-be", "replace")

    def kind(self) -> str:
        return self._take(self._take(1)[0]).decode("latin-1")

    def exists(self) -> bool:
        return self._take(1) != b"\0"


_Values = TextValues | _BinaryValues


def read_textgrid(path: Path) -> Document:
    """Read every tier. Empty intervals are left out."""
    data = path.read_bytes()
    try:
        if data.startswith(_BINARY_MAGIC):
            return _read_by_tier(_BinaryValues(data))
        text = decode(data)
        values = TextValues(text)
        if _CHRONOLOGICAL in text[:200] and values.string() == _CHRONOLOGICAL:
            return _read_by_time(values)
        if "ooTextFile" in text[:200] and values.string() and values.string() == "TextGrid":
            return _read_by_tier(values)
    except IndexError:
        raise InputError("the file ends before its last tier does; it may be cut off") from None
    raise InputError("not a Praat TextGrid")


def _read_by_tier(values: _Values) -> Document:
    values.time()
    document = Document(end=values.time())
    for _ in range(values.count() if values.exists() else 0):
        name, intervals = _tier_head(values)
        count = values.count()
        items = None
        if intervals and isinstance(values, TextValues):
            items = values.plain_intervals(count)
        if items is None:
            read = (_item(values, intervals) for _ in range(count))
            items = [item for item in read if item]
        document.add(name, items)
    if values.more():
        values.exists()
        raise values.refusal("more follows than the declared sizes allow for")
    return document


def _read_by_time(values: TextValues) -> Document:
    values.time()
    document = Document(end=values.time())
    heads = [_tier_head(values) for _ in range(values.count())]
    tiers: list[list[Annotation]] = [[] for _ in heads]
    while values.more():
        number = values.count()
        if not 1 <= number <= len(heads):
            raise values.refusal(f"there is no tier {number}")
        if item := _item(values, heads[number - 1][1]):
            tiers[number - 1].append(item)
    for (name, _), annotations in zip(heads, tiers, strict=True):
        document.add(name, annotations)
    return document


def _tier_head(values: _Values) -> tuple[str, bool]:
    kind = values.kind()
    if kind not in _TIER_KINDS:
        raise values.refusal(f"expected a tier, found {quoted(kind)}")
    name = values.string()
    values.time()
    values.time()
    return name, kind == "IntervalTier"


def _item(values: _Values, interval: bool) -> Annotation | None:
    start = values.time()
    end = values.time() if interval else start
    label = values.string()
    return Annotation(start, end, label) if label.strip() or not interval else None


def write_textgrid(path: Path, tiers: Mapping[str, Sequence[Annotation]], end: float) -> None:
    """Write sorted, non-overlapping intervals in Praat's short text form."""

    def string(text: str) -> str:
        return '"' + text.replace('"', '""') + '"'

    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, end, "<exists>"]
    lines.append(len(tiers))
    for name, annotations in tiers.items():
        filled, reached = [], 0.0
        for annotation in [*annotations, Annotation(end, end, "")]:
            filled += [Annotation(reached, annotation.start, ""), annotation]
            reached = annotation.end
        filled = [interval for interval in filled if interval.end > interval.start]
        lines += ['"IntervalTier"', string(name), 0, end, len(filled)]
        lines += [part for start, stop, label in filled for part in (start, stop, string(label))]
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
