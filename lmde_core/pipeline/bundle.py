"""Arrays plus JSON in one file: the form of step outputs and model files. Never a pickle."""

import json
import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmde_core.checksums import CHECKSUM_BYTES, append_checksum

_FACTS = "facts"


@dataclass
class Bundle:
    facts: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)

    def put_list(self, name: str, arrays: Sequence[NDArray[Any]]) -> None:
        """Store arrays of different lengths as one, which is far quicker than a member each."""
        self.arrays[name] = np.concatenate(arrays) if arrays else np.zeros(0)
        self.arrays[f"{name}.ends"] = np.cumsum([len(array) for array in arrays], dtype=np.int64)

    def get_list(self, name: str) -> list[NDArray[Any]]:
        return np.split(self.arrays[name], self.arrays[f"{name}.ends"])[:-1]

    def put_bundle(self, name: str, other: "Bundle") -> None:
        self.facts[name] = other.facts
        self.arrays.update((f"{name}/{key}", array) for key, array in other.arrays.items())

    def get_bundle(self, name: str) -> "Bundle":
        inside = {k: a for k, a in self.arrays.items() if k.startswith(f"{name}/")}
        return Bundle(self.facts[name], {k[len(name) + 1 :]: a for k, a in inside.items()})

    def save(self, path: Path, compressed: bool = False) -> None:
        """Write the whole file or nothing."""
        path.parent.mkdir(parents=True, exist_ok=True)
        facts = np.frombuffer(json.dumps(self.facts, allow_nan=False).encode(), np.uint8)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
            partial = Path(scratch, path.name)
            with partial.open("wb") as stream:
                save = np.savez_compressed if compressed else np.savez
                save(stream, allow_pickle=False, **{_FACTS: facts}, **self.arrays)
                # A ZIP file ends in the length of its comment, and the checksum is that comment.
                stream.seek(-2, os.SEEK_END)
                stream.write(CHECKSUM_BYTES.to_bytes(2, "little"))
                stream.flush()
                append_checksum(partial)
                os.fsync(stream.fileno())
            partial.replace(path)

    @classmethod
    def load(cls, path: Path, *prefixes: str) -> "Bundle":
        """With `prefixes`, only the arrays whose names start with one of them."""
        with np.load(path, allow_pickle=False) as archive:
            wanted = (*prefixes, _FACTS) if prefixes else ""
            arrays = {name: archive[name] for name in archive.files if name.startswith(wanted)}
        return cls(json.loads(arrays.pop(_FACTS).tobytes()), arrays)
