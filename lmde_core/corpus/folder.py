"""A corpus on the local disk: a folder, a ZIP file or a single file."""

import hashlib
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lmde_core.annotations.readers import suffix
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.storage import Store
from lmde_core.corpus.survey import (
    needs_other_columns,
    survey_again,
    survey_archive,
    survey_file,
)
from lmde_core.errors import InputError


@contextmanager
def open_corpus(location: Path) -> Iterator[tuple[Corpus, Store]]:
    """The corpus, and the store of its files, which lasts inside the block."""
    if not location.exists():
        raise InputError(f"{location}: no such folder or file")
    paths: dict[str, Path] = {}
    with tempfile.TemporaryDirectory(prefix="lmde-") as scratch:
        store = Store(paths.__getitem__, Path(scratch, "cache"))

        def keep(chunks: Iterable[bytes]) -> Path:
            digest = hashlib.sha256()
            with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as copy:
                for chunk in chunks:
                    digest.update(chunk)
                    copy.write(chunk)
            return paths.setdefault(digest.hexdigest(), Path(copy.name))

        if location.is_file() and suffix(location.name) == ".zip":
            entries = list(survey_archive(location.name, location, keep, store))
        else:
            entries = []
            for name, path in _files(location).items():
                entry = survey_file(name, path.absolute, store)
                paths[entry.digest] = path.absolute()
                entries.append(entry)
        corpus = Corpus(entries)
        arrangement = corpus.arrangement
        if any(needs_other_columns(entry, arrangement) for entry in entries):
            corpus = Corpus(
                survey_again(e, arrangement, store) if needs_other_columns(e, arrangement) else e
                for e in entries
            )
        yield corpus, store


def _files(location: Path) -> dict[str, Path]:
    """By their names within the corpus."""
    if not location.is_dir():
        return {location.name: location}
    paths = (path for path in location.rglob("*") if path.is_file())
    return {path.relative_to(location).as_posix(): path for path in paths}
