"""What the commands that read a corpus share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.folder import open_corpus
from lmde_core.corpus.storage import Store
from lmde_core.errors import InputError
from lmde_core.wording import counted


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def checked_corpus(location: Path, skip_bad_files: bool) -> Iterator[tuple[Corpus, Store]]:
    """Nobody watches a script's output, so an unreadable file stops it unless it is told not to."""
    with open_corpus(location) as (corpus, store):
        if corpus.bad and not skip_bad_files:
            first, others = corpus.bad[0], len(corpus.bad) - 1
            more = f" (and {counted(others, 'more bad file')})" if others else ""
            optional = first.kind in ("annotations", "media")
            advice = "; to leave bad files out, add --skip-bad-files" if optional else ""
            raise InputError(f"{first.name}: {first.problem}{more}{advice}")
        try:
            corpus.check_usable()
            yield corpus, store
        except InputError as error:
            # What was left out is often the reason, as when too few sessions remain.
            unused = "".join(f" {note}" for note in corpus.unused_notes())
            cause = f"{str(error).removesuffix('.')}.{unused}" if unused else error
            raise InputError(f"{location}: {cause}") from None


def tell_unused(corpus: Corpus) -> None:
    for entry in [*corpus.bad, *corpus.skipped]:
        tell(f"Skipped {entry.name}: {entry.problem}")
    if any(entry.table for entry in corpus.skipped):
        tell("To use a skipped table, name its columns under [[tables]] in dataset.toml.")
