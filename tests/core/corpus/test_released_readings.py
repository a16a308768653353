"""A dataset stores the names of the tiers in its files, and experiments ask for them by those."""

import pytest

from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.entries import FileEntry
from lmde_core.corpus.storage import Store
from lmde_core.media.sound import sound
from tests.support import FORMATS, ROOT

ENTRIES = [
    pytest.param(entry, id=f"{path.parent.name}-{entry.name}")
    for path in sorted((ROOT / "tests/data/releases").glob("*/entries.jsonl"))
    for entry in map(FileEntry.model_validate_json, path.read_bytes().splitlines())
    if entry.parts
]


@pytest.mark.parametrize("entry", ENTRIES)
def test_every_stream_that_a_release_found_still_loads(entry, tmp_path):
    path = FORMATS / entry.name
    store = Store(lambda _: path, tmp_path)
    sources = [s.source() for session in Corpus([entry]).sessions for s in session.streams]
    assert sources
    for source in sources:
        if source.kind == "audio":
            assert sum(map(len, sound(path, source.channel))) > 0
        elif source.kind == "face":
            assert store.document(source).series
        else:
            document = store.document(source)
            assert source.name in (document.tiers if source.kind == "tier" else document.series)
