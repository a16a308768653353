"""`lmde predict` says what it could not use, and how much it predicted."""

import csv
import unicodedata
from argparse import Namespace

import numpy as np
import pytest

from lmde_cli import experiment
from lmde_cli.prediction import predict
from lmde_core.annotations.formats.elan import read_elan, write_elan
from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.tiers import Annotation
from lmde_core.applying.export import file_stems
from lmde_core.applying.inputs import likely_names, model_inputs
from lmde_core.errors import InputError
from lmde_core.study.recipes import changed
from tests.support import QUICK, Study, corpus_at, write_files

SETTINGS = 'language = "xx"\ntarget.tier = "head"\nspeaker = {words = "words", visual = "face"}'
WORDS = [first + second for first in "bdgkl" for second in ("a", "e", "i", "o", "u", "ay", "oo")]


def session(seed, words=WORDS, label="wink"):
    """A minute, with a nod after each of ten winks."""
    random = np.random.default_rng(seed)
    winks = np.arange(2, 60, 6) + 2 * random.random(10)
    said = [Annotation(t, t + 0.5, str(random.choice(words))) for t in np.arange(0, 60, 0.5)]
    return {
        "words": said,
        "face": [Annotation(t, t + 0.2, label) for t in winks],
        "head": [Annotation(t + 0.6, t + 0.9, "nod") for t in winks],
    }


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("trained"), {"dataset.toml": SETTINGS})
    for number in range(4):
        write_elan(folder / f"s{number}.eaf", session(number))
    study = Study(folder, models=["logistic"], experts=["visual", "lexical"], protocol="held-out")
    study.collected.get_bundle("model").save(path := folder.parent / "trained.lmde")
    return path


@pytest.fixture
def run(model, tmp_path, capsys):
    def run(sessions, files=(), expressiveness=1.0):
        (corpus := tmp_path / "corpus").mkdir()
        for name, tiers in sessions.items():
            write_elan(corpus / f"{name}.eaf", tiers)
        write_files(corpus, dict(files))
        options = {"live": False, "skip_bad_files": False, "expressiveness": expressiveness}
        predict(Namespace(model=model, corpus=corpus, out=tmp_path / "out", **options))
        return capsys.readouterr()

    return run


def test_counts_stand_beside_the_rate_in_training(run):
    out, err = run({"new": session(9)})
    assert "new: 10 predicted, 10.0 per minute\n" in out
    assert "10 backchannels in 1 session: 10.0 per minute, against 10.0 per minute in" in out
    assert err == ""


def test_each_kind_of_gap_is_named(run, tmp_path):
    sessions = {
        "dutch": session(1, ["dus", "het", "een"]),
        "empty": session(2) | {"words": []},
        "lacking": {"words": session(3)["words"]},
        "recoded": session(4, label="knipoog"),
        "strange": session(5, ["dus"], "knipoog"),
    }
    out, err = run(sessions, {"sessions.csv": "session,language\ndutch,nl"})
    assert "In dutch, the language is “nl”, but the model was trained on “xx”." in err
    assert "In dutch, strange, the model knows few of the words" in err
    assert "(dutch: 0 of 120 are known)" in err
    assert "In empty, “words” is empty." in err
    assert "In lacking, “face” is missing." in err
    assert "“face” has labels that the model does not know (recoded: “knipoog”, on 10 of 10" in err
    assert "strange: skipped" in out
    assert "in 4 of 5 sessions" in out
    assert not (tmp_path / "out/strange.csv").exists()


@pytest.mark.parametrize(
    ("tiers", "cause"),
    [
        (session(5, ["dus"], "knipoog"), "another language"),
        (session(5) | {"words": [], "face": []}, "“words” is empty"),
    ],
)
def test_nothing_known_is_refused(run, tmp_path, tiers, cause):
    with pytest.raises(InputError, match=f"no session has anything that the model knows.*{cause}"):
        run({"new": tiers})
    assert not (tmp_path / "out").exists()


def test_no_nods_is_no_success(run):
    with pytest.raises(InputError, match=r"No backchannel was predicted in 1 session, against 10"):
        run({"new": session(9)}, expressiveness=0.001)


def test_tracks_do_not_stand_in_for_audio(tmp_path):
    rows = "".join(f"{n / 100},{100 + n % 50}\n" for n in range(300))
    corpus = corpus_at(write_files(tmp_path, {"a.csv": f"time,pitch\n{rows}"}))
    trained = TierMapping(target={"tier": "head"}, speaker={"audio": "audio"})
    with pytest.raises(InputError, match="trained on audio, and cannot use numeric tracks"):
        model_inputs(corpus, trained, None, likely_names(trained, None))
    with pytest.raises(InputError, match="holds a numeric track, but the model’s “audio” needs"):
        model_inputs(corpus, trained, None, {"audio": "pitch"})


def test_elan_predictions_are_on_the_files_own_clock(run, tmp_path):
    run({"new": session(9)}, {"offsets.csv": "file,offset\nnew.eaf,1.5"})
    with (tmp_path / "out/new.csv").open() as stream:
        times = [float(row["time"]) for row in csv.DictReader(stream) if row["predicted"] == "1"]
    [tier] = read_elan(tmp_path / "out/new.eaf").tiers.values()
    assert [nod.start - 1.5 for nod in tier.annotations] == pytest.approx(times, abs=1e-3)
    assert len(times) == 10


def test_sessions_do_not_overwrite_each_other(run, tmp_path):
    rows = [
        f"{name},{tier},{start},{end},{label}"
        for seed, name in enumerate(["a/b", "a_b"])
        for tier, annotations in session(seed).items()
        for start, end, label in annotations
    ]
    out, _ = run({}, {"all.csv": "\n".join(["session,tier,start,end,label", *rows])})
    assert {path.name for path in (tmp_path / "out").glob("*.csv")} == {"a_b.csv", "a_b (2).csv"}
    assert "a/b: 10 predicted, 10.0 per minute; written as a_b (2)" in out


def test_file_names_differ_on_any_file_system():
    names = ["a/b", "a_b", "a_b (2)", "A_B", "a:b", "é", "e\u0301", ".", "..", "", "x", "x"]
    names += ["語" * 200 + end for end in "12"]
    stems = file_stems(names)
    compared = {unicodedata.normalize("NFC", s).lower().replace(":", "_") for s in stems}
    assert len(compared) == len(names)
    assert stems[1:3] == ["a_b", "a_b (2)"]
    assert all(len(f"{s}.TextGrid".encode()) <= 255 and s[0] != "." for s in stems)


def test_training_names_a_skipped_file_once(tmp_path, capsys):
    spec = changed(QUICK, {"models": ["logistic"], "experts": ["visual"], "protocol": "held-out"})
    (tmp_path / "spec.json").write_text(spec.model_dump_json())
    (corpus := tmp_path / "corpus").mkdir()
    write_files(corpus, {"dataset.toml": SETTINGS, "photo.xyz": "?"})
    for number in range(4):
        write_elan(corpus / f"s{number}.eaf", session(number))
    options = {"recipe": "default", "test": None, "skip_bad_files": False, "workers": 1}
    experiment.run(Namespace(corpus=corpus, spec=tmp_path / "spec.json", out=tmp_path, **options))
    told = [line for line in capsys.readouterr().err.splitlines() if "photo.xyz" in line]
    assert told == ["Skipped photo.xyz: not a known format"]
    assert "photo.xyz" in (tmp_path / "report.html").read_text()
