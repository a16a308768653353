"""A session that is present twice must never be tested after training on its copy."""

import shutil

import numpy as np
import pytest

from lmde_core.corpus.checks.copies import with_copies_marked, with_sketches
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.directions import usable_directions
from lmde_core.corpus.entries import FileEntry
from lmde_core.corpus.folder import open_corpus
from lmde_core.demo.files import write_demo
from lmde_core.errors import InputError
from lmde_core.study.planning import experiment as planning
from lmde_core.study.recipes import changed
from tests.support import CORPORA, QUICK, corpus_at, write_files

WORDS = 'target.tier = "head"\nspeaker = { words = "words", visual = "gaze" }'
NO_WORDS = 'target.tier = "head"\nspeaker.visual = "gaze"'


def session(seed):
    random = np.random.default_rng(seed)
    rows = []
    for tier, count, labels in [("words", 300, 90), ("gaze", 30, 2), ("head", 18, 1)]:
        starts = np.sort(random.uniform(0, 120, count))
        rows += [(tier, start, start + 0.2, f"x{random.integers(labels)}") for start in starts]
    return rows


def table(rows):
    return "tier,start,end,label\n" + "\n".join(f"{t},{a:.3f},{b:.3f},{x}" for t, a, b, x in rows)


def corpus_with(folder, twin, settings=WORDS, count=5):
    files = {f"s{n}.csv": table(session(n)) for n in range(count)}
    return corpus_at(
        write_files(folder, files | {"twin.csv": table(twin), "dataset.toml": settings})
    )


def setup_of(corpus, test=None, **settings):
    plan = planning.make_plan(corpus, changed(QUICK, settings), "", test)
    return [*plan.steps.values()][-1].step


def tied(corpus):
    """The sessions in the twin's group."""
    sessions = setup_of(corpus).setup.sessions
    return [each.name for each in sessions if each.group == sessions[-1].group]


CHANGES = {
    "the same": lambda rows: rows,
    "a word corrected": lambda rows: [*rows[:50], (*rows[50][:3], "other"), *rows[51:]],
    "a nod added": lambda rows: [*rows, ("head", 60.0, 60.5, "x0")],
    "shifted": lambda rows: [(t, a + 3.217, b + 3.217, x) for t, a, b, x in rows],
    "at 25 frames a second": lambda rows: [(t, round(a * 25) / 25, b, x) for t, a, b, x in rows],
    "its second half": lambda rows: [(t, a - 55, b - 55, x) for t, a, b, x in rows if a > 55],
    "coded again": lambda rows: [
        (t, a + error, b + error, x)
        for (t, a, b, x), error in zip(
            rows, np.random.default_rng(1).normal(0, 0.04, 999), strict=False
        )
    ],
    "relabelled": lambda rows: [(t, a, b, f"new {x}") for t, a, b, x in rows],
}


@pytest.mark.parametrize("settings", [WORDS, NO_WORDS], ids=["words", "no words"])
@pytest.mark.parametrize("change", CHANGES)
def test_a_near_copy_is_named_and_never_crosses_a_split(tmp_path, change, settings):
    collected = setup_of(corpus_with(tmp_path, CHANGES[change](session(0)), settings), folds=6)
    assert any("near-copies: s0 = twin." in note for note in collected.setup.notes)
    assert collected.setup.groups == 5
    for fold in collected.folds:
        assert all((0 in part) == (5 in part) for part in (fold.test, *fold.validation))


def test_the_same_words_timed_anew_for_another_listener_are_one_stimulus(tmp_path):
    random = np.random.default_rng(0)
    words = [row for row in session(0) if row[0] == "words"]
    starts = np.sort(random.uniform(0, 120, len(words)))
    twin = [("words", a, a + 0.2, row[3]) for a, row in zip(starts, words, strict=True)]
    corpus = corpus_with(tmp_path, twin + [row for row in session(9) if row[0] != "words"])
    assert tied(corpus) == ["s0", "twin"]
    notes = " ".join(setup_of(corpus).setup.notes)
    assert ("copies" in notes, "allows: (s0, twin)." in notes) == (False, True)


def test_copies_stay_together_when_everyone_shares_a_group(tmp_path):
    rows = "\n".join(f"{name},all,Ann" for name in ["s0", "s1", "s2", "s3", "s4", "twin"])
    write_files(tmp_path, {"sessions.csv": f"session,group,listener\n{rows}"})
    assert tied(corpus_with(tmp_path, CHANGES["shifted"](session(0)))) == ["s0", "twin"]


def test_copies_are_refused_where_they_cannot_stay_together(tmp_path):
    twin = CHANGES["a word corrected"](session(0))
    with pytest.raises(InputError, match="without the copies twin, only 2 sessions"):
        setup_of(corpus_with(tmp_path / "few", twin, count=2))
    corpus = corpus_with(tmp_path / "all", twin)
    with pytest.raises(InputError, match="s0, twin are copies, and the fixed split"):
        setup_of(corpus, protocol="fixed", test_on={"session": "twin"})
    (tmp_path / "all/twin.csv").unlink()
    other = corpus_at(
        write_files(tmp_path / "other", {"t.csv": table(twin), "dataset.toml": WORDS})
    )
    with pytest.raises(InputError, match="both datasets hold t,"):
        setup_of(corpus_at(tmp_path / "all"), planning.TestData(other, ""), protocol="transfer")


def test_regular_or_coarse_sessions_are_no_copies(tmp_path):
    random, files = np.random.default_rng(0), {"dataset.toml": NO_WORDS}
    for number in range(60):
        nods = np.cumsum(random.integers(4, 7, 8 + number))
        rows = [("head", t, t + 0.5, "nod") for t in nods]
        rows += [("gaze", t, t + 1.5, "away") for t in range(0, nods[-1], 4)]
        files[f"s{number}.csv"] = table(rows)
    assert setup_of(corpus_at(write_files(tmp_path, files))).setup.groups == 60


def test_sessions_with_one_grammar_are_no_copies(tmp_path):
    write_demo(tmp_path, sessions=45, seconds=40)
    assert setup_of(corpus_at(tmp_path)).setup.groups == 45


def test_files_that_a_release_read_get_their_sketches(tmp_path):
    corpus_with(tmp_path, CHANGES["a word corrected"](session(0)))
    with open_corpus(tmp_path) as (corpus, store):
        unknown = {"readers": True, "parts": {"__all__": {"streams": {"__all__": {"sketch"}}}}}
        stored = Corpus(FileEntry(**entry.model_dump(exclude=unknown)) for entry in corpus.entries)
        assert (tied(stored), tied(with_sketches(stored, store))) == (["twin"], ["s0", "twin"])


if (CORPORA / "maptask").exists():

    def test_real_dialogues_about_the_same_maps_are_no_copies(tmp_path):
        for path in (CORPORA / "maptask").iterdir():
            if path.name.startswith(("q1", "dataset")):
                shutil.copy(path, tmp_path)
        assert setup_of(corpus_at(tmp_path)).setup.groups == 16

    def test_real_gaze_ties_only_the_listeners_of_one_stretch():
        corpus = corpus_at(CORPORA / "ami")
        mapping = corpus.settings.mapping
        [directions] = with_copies_marked(
            [(corpus, usable_directions(corpus, mapping, []), mapping)], []
        )
        assert (
            len({(direction.speech, direction.columns["stimulus"]) for direction in directions})
            == 54
        )
        assert len({direction.speech for direction in directions}) == 54
