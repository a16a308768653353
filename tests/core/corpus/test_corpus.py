import zipfile

import pytest

from lmde_core import limits
from lmde_core.annotations.formats.elan import write_elan
from lmde_core.annotations.formats.textgrid import write_textgrid
from lmde_core.annotations.readers import read_document
from lmde_core.annotations.tiers import Annotation
from lmde_core.corpus.arrangement import read_dataset_settings
from lmde_core.corpus.folder import open_corpus
from lmde_core.corpus.session_table import SessionRow, read_session_table
from lmde_core.corpus.suggest import suggest_parts
from lmde_core.errors import InputError
from tests.support import corpus_at

NOD = [Annotation(1, 2, "nod")]


def tiers_in(session):
    return tuple(sorted(stream.name for stream in session.streams))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "session,listener,duration\na,Zoë,93.5\nb,,\n",
        "Session;Listener;Duration\r\na;Zoë;93,5\r\n;;\r\nb;NA;\r\n",
        "Our study, 2024\n\n SESSION \tlistener\tDuration (s)\na\t Zoë \t1:33.5\nb\n",
        'sep=,\n"session_id","listener","duration_ms",\n"a","Zoë","93500",\nb,,,\n',
    ],
)
def test_sessions_csv_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "sessions.csv").write_bytes(text.encode(encoding))
    assert read_session_table(tmp_path / "sessions.csv") == [
        SessionRow(name="a", duration=93.5, columns={"listener": "Zoë"}),
        SessionRow(name="b"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,group\na,1", "column named “session”"),
        ("session,duration\na,long", "line 2: “long” is not a time"),
        ('session,duration\na,"1,234"', "line 2: the comma .* decimals or thousands"),
        ("session,duration\na,93,5", "line 2: 3 values under 2"),
        ("session,duration\na,93500", "line 2: a duration of 93500 s"),
        ("session,group\na,1\nA,2", "line 3: a second, different row"),
        ('session,group\na,"1\nb,2\n', "line 2: a quote is never closed"),
    ],
)
def test_unclear_sessions_csv_names_the_cause(tmp_path, text, cause):
    (tmp_path / "sessions.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_session_table(tmp_path / "sessions.csv")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[target]\ntier = "a"\n[speaker]\nvisuals = ["b"]', "speaker.visuals: unknown key"),
        ('[target]\ntier = "a"\n[speaker]\nvisual = "A "', "cannot also be an input"),
        ("[target]\ntier = a", "line 2"),
    ],
)
def test_bad_dataset_toml_names_the_cause(tmp_path, text, cause):
    (tmp_path / "dataset.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_dataset_settings(tmp_path / "dataset.toml")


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


def test_suggestions_find_the_demos_own_mapping(small_corpus):
    corpus = corpus_at(small_corpus)
    mapping = corpus.settings.mapping
    parts = {tier: part for part, tiers in mapping.speaker.parts().items() for tier in tiers}
    assert suggest_parts(corpus.tiers.values()) == (parts | {"listener head": "target"}, ["nod"])


def test_the_listeners_other_tiers_are_never_suggested(tmp_path):
    tiers = ["follower nods", "follower words", "Listener_Gaze", "giver words"]
    write_elan(tmp_path / "a.eaf", {name: [Annotation(1, 2, "x")] for name in tiers})
    parts, _ = suggest_parts(corpus_at(tmp_path).tiers.values())
    assert parts == {"follower nods": "target", "giver words": "words"}


def test_a_lost_or_damaged_copy_is_read_again_from_the_original(small_corpus):
    with open_corpus(small_corpus) as (corpus, store):
        sources = [stream.source() for stream in corpus.sessions[0].streams]
        expected = [read_document(small_corpus / s.file.name).tiers for s in sources]
        assert [store.document(source).tiers for source in sources] == expected
        for copy in store.cache.iterdir():
            copy.write_bytes(copy.read_bytes()[:-16])
        assert [store.document(source).tiers for source in sources] == expected
