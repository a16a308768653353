import zipfile

import pytest

from lmde_core import limits
from lmde_core.annotations.formats.elan import write_elan
from lmde_core.annotations.formats.textgrid import write_textgrid
from lmde_core.annotations.readers import read_document
from lmde_core.annotations.tiers import Annotation
from lmde_core.corpus.folder import open_corpus
from lmde_core.errors import InputError
from tests.support import corpus_at

NOD = [Annotation(1, 2, "nod")]


def tiers_in(session):
    return tuple(sorted(stream.name for stream in session.streams))


def test_files_pair_by_name_and_the_rest_is_listed(tmp_path):
    (tmp_path / "praat").mkdir()
    for name in "abc":
        write_elan(tmp_path / f"{name}.eaf", {"head": NOD})
    for name in "AB":
        write_textgrid(tmp_path / f"praat/{name}.TextGrid", {"words": NOD}, 9)
    for name in ["README.md", "._a.eaf", "a.eaf.001", "d.eaf"]:
        (tmp_path / name).write_text("<oops")
    (tmp_path / "sessions.csv").write_text("session,duration\na.eaf,20\nb,\nc,")
    corpus = corpus_at(tmp_path)
    assert [(s.name, s.duration, tiers_in(s)) for s in corpus.sessions] == [
        ("a", 20, ("head", "words")),
        ("b", 9, ("head", "words")),
        ("c", 2, ("head",)),
    ]
    assert [entry.name for entry in corpus.bad] == ["d.eaf"]
    assert [entry.name for entry in corpus.skipped] == ["._a.eaf", "README.md", "a.eaf.001"]


def test_a_tier_in_two_files_is_reported_and_not_merged(tmp_path):
    write_elan(tmp_path / "a.eaf", {"Head": NOD, "gaze": NOD})
    write_textgrid(tmp_path / "a.TextGrid", {"head": NOD}, 9)
    corpus = corpus_at(tmp_path)
    assert tiers_in(corpus.sessions[0]) == ("gaze",)
    assert "a.TextGrid and a.eaf each have a tier “head”" in corpus.notes[0]


@pytest.mark.parametrize("table", ["session,group\n1,x", "group\nx"])
def test_a_table_that_would_lose_its_groups_blocks_training(tmp_path, table):
    write_elan(tmp_path / "001.eaf", {"head": NOD})
    (tmp_path / "sessions.csv").write_text(table)
    with pytest.raises(InputError, match=r"sessions\.csv"):
        corpus_at(tmp_path).check_usable()


def test_a_zip_reads_like_its_folder(tmp_path, small_corpus):
    with zipfile.ZipFile(tmp_path / "c.ZIP", "w") as archive:
        for path in sorted(small_corpus.iterdir(), reverse=True):
            archive.write(path, path.name)
    assert corpus_at(tmp_path / "c.ZIP").sessions == corpus_at(small_corpus).sessions


def test_zip_bombs_and_crowds_are_refused(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in "ab":
            archive.writestr(f"{name}.eaf", bytes(40 * limits.MEGABYTE))
    assert "200 times its size" in corpus_at(tmp_path / "bomb.zip").bad[0].problem
    monkeypatch.setattr(limits, "ZIP_MEMBERS", 1)
    assert "more than 1 files" in corpus_at(tmp_path / "bomb.zip").bad[0].problem


def test_a_lost_or_damaged_copy_is_read_again_from_the_original(small_corpus):
    with open_corpus(small_corpus) as (corpus, store):
        sources = [stream.source() for stream in corpus.sessions[0].streams]
        expected = [read_document(small_corpus / s.file.name).tiers for s in sources]
        assert [store.document(source).tiers for source in sources] == expected
        for copy in store.cache.iterdir():
            copy.write_bytes(copy.read_bytes()[:-16])
        assert [store.document(source).tiers for source in sources] == expected
