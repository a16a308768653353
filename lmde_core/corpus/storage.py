"""Where files are, and the copies in which they need not be parsed a second time."""

import hashlib
import json
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lmde_core.annotations.readers import read_document, suffix
from lmde_core.annotations.tables.columns import TableLayout
from lmde_core.annotations.tiers import Document, Series, Tier, annotations_of
from lmde_core.checksums import CHECKSUM_BYTES, append_checksum, is_intact
from lmde_core.corpus.sessions import Source
from lmde_core.pipeline.workspace import Workspace
from lmde_core.version import code_used_by


@dataclass(frozen=True)
class Store(Workspace):
    """A workspace from which files are read as tiers."""

    @classmethod
    def of(cls, workspace: Workspace) -> "Store":
        return cls(workspace.locate, workspace.cache)

    def _copy(self, name: str, digest: str, layout: TableLayout | None, part: str) -> Path:
        key = json.dumps([code_used_by(__name__), digest, suffix(name), repr(layout), part])
        return self.cache / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.tiers"

    def remember(self, name: str, digest: str, layout: TableLayout | None, whole: Document) -> None:
        """A copy for each session, so that reading one never costs a table that holds them all."""
        self.cache.mkdir(parents=True, exist_ok=True)
        for part, document in (whole.parts or {"": whole}).items():
            partial = self.cache / f".partial-{uuid.uuid4().hex}"
            partial.write_bytes(_as_bytes(document))
            append_checksum(partial)
            partial.replace(self._copy(name, digest, layout, part))

    def document(self, source: Source) -> Document:
        """The tiers and tracks that the source's file has for the source's session."""
        file = source.file
        copy = self._copy(file.name, file.digest, file.table, source.part)
        with suppress(FileNotFoundError):  # the cache may be trimmed at any moment
            if is_intact(copy):
                return _from_bytes(copy.read_bytes()[:-CHECKSUM_BYTES])
        whole = read_document(self.locate(file.digest), file.name, file.table)
        self.remember(file.name, file.digest, file.table, whole)
        return whole.parts.get(source.part, whole)


def _as_bytes(document: Document) -> bytes:
    """A line of JSON, then every time and value as a double."""
    tiers, numbers = {}, [np.zeros(0)]
    for name, tier in document.tiers.items():
        starts, ends, labels = (
            zip(*tier.annotations, strict=True) if tier.annotations else ((), (), ())
        )
        tiers[name] = (labels, tier.participant, tier.estimated, tier.share, tier.uncoded)
        numbers.append(np.array(starts + ends, float))
    numbers += [row for track in document.series.values() for row in (track.times, track.values)]
    sizes = {name: len(track.times) for name, track in document.series.items()}
    return (
        json.dumps([tiers, sizes, document.end]).encode()
        + b"\n"
        + np.concatenate(numbers).tobytes()
    )


def _from_bytes(data: bytes) -> Document:
    line, _, rest = data.partition(b"\n")
    tiers, sizes, end = json.loads(line)
    numbers, taken = np.frombuffer(rest), 0

    def two_rows(size: int) -> Any:
        nonlocal taken
        taken += 2 * size
        return numbers[taken - 2 * size : taken].reshape(2, size)

    document = Document(end=end)
    for name, (labels, participant, estimated, share, uncoded) in tiers.items():
        rows = zip(*two_rows(len(labels)).tolist(), labels, strict=True)
        document.tiers[name] = Tier(
            annotations_of(rows), participant, estimated, share, [(a, b) for a, b in uncoded]
        )
    document.series = {name: Series(*two_rows(size)) for name, size in sizes.items()}
    return document
