"""Which files a name in `dataset.toml`, `sessions.csv` or `offsets.csv` refers to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeVar

from lmde_core.annotations.tiers import normalise

T = TypeVar("T")


def tails(name: str) -> list[str]:
    """The ways to refer to a file: its normalised path, less none, some or all of its folders."""
    parts = normalise(name).split("/")
    return ["/".join(parts[first:]) for first in range(len(parts))]


class References:
    """A reference may leave out leading folders. It means the files for which it leaves out the
    fewest, so `a.csv` is not also `words/a.csv`."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_tail: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        for name in dict.fromkeys(names):
            for left_out, tail in enumerate(tails(name)):
                self._by_tail[tail][left_out].append(name)

    def files(self, reference: str) -> list[str]:
        found = self._by_tail.get(normalise(reference).replace("\\", "/").removeprefix("./"))
        return found[min(found)] if found else []

    def keys(self, reference: str) -> list[str]:
        """Like `files`, but also for one session's share of a file, such as `coding.csv#d1`."""
        file, _, session = reference.rpartition("#")
        return self.files(reference) or [f"{name}#{session}" for name in self.files(file)]

    def resolve(self, values: Mapping[str, T]) -> dict[str, T]:
        """The values under their files' full names. The longest reference to a file counts."""
        return {
            key: values[reference]
            for reference in sorted(values, key=len)
            for key in self.keys(reference)
        }
