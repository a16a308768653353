import shutil

import pytest

from lmde_core.annotations.formats.elan import write_elan
from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.tiers import Annotation
from lmde_core.corpus.arrangement import read_dataset_settings
from lmde_core.corpus.directions import usable_directions
from lmde_core.corpus.pairing import suggest_pattern
from lmde_core.corpus.suggest import suggest_counterparts
from lmde_core.errors import InputError
from lmde_core.evaluation.splits import Splitter
from lmde_core.features.backchannels import scored_spans
from lmde_core.features.settings import CueSettings
from tests.support import CORPORA, ROOT, corpus_at, recordings_at, write_files

TWO_PEOPLE = """
pattern = "{session}.{person}"
[target]
tier = "right nod"
[speaker]
visual = "left gaze"
[counterparts]
"right nod" = "left nod"
"left gaze" = "right gaze"
"""


def starts(recording):
    return {name: tier.annotations[0].start for name, tier in recording.tiers.items()}


@pytest.fixture
def dyads(tmp_path):
    for session in ("d1", "d2", "d3"):
        for person, at in (("left", 1), ("right", 2)):
            files = {
                f"visual/{session}.{person}.csv": f"start,end,gaze\n{at},9,away",
                f"head/{session}.{person}.csv": f"start,end,nod\n{at + 4},9,yes",
            }
            write_files(tmp_path, files)
    return write_files(tmp_path, {"dataset.toml": TWO_PEOPLE})


def test_a_pattern_gives_session_and_person_and_roles_can_be_swapped(dyads):
    assert suggest_pattern([path.name for path in dyads.rglob("*.csv")]) == "{session}.{person}"
    write_files(dyads, {"sessions.csv": "session,swap,exclude\nd1,,\nd2,yes,\nd3,,x"})
    assert {name: starts(r) for name, r in recordings_at(dyads).items()} == {
        "d1": {"left gaze": 1, "right nod": 6},
        "d2": {"left gaze": 2, "right nod": 5},
    }


def test_both_directions_stay_in_one_group(dyads):
    corpus = corpus_at(write_files(dyads, {"dataset.toml": "both_directions = true" + TWO_PEOPLE}))
    assert starts(recordings_at(dyads)["d1 (reversed)"]) == {"left gaze": 2, "right nod": 5}
    directions = usable_directions(corpus, corpus.settings.mapping, [])
    assert sorted(Splitter(directions, 2, 0).groups()) == [[0, 1], [2, 3], [4, 5]]


def test_the_listeners_tiers_are_inputs_only_on_request(dyads):
    settings = TWO_PEOPLE.replace('visual = "left', 'visual = "right')
    with pytest.raises(InputError, match="belongs to the listener"):
        recordings_at(write_files(dyads, {"dataset.toml": settings}))
    assert recordings_at(
        write_files(dyads, {"dataset.toml": "allow_listener_inputs = true" + settings})
    )


def test_settings_survive_their_own_file(dyads):
    extra = '[files."d1.left.csv"]\noffset = -1.5\n[[tables]]\nfiles = "head/*"\ncolumns.unit = "s"'
    path = (
        write_files(dyads, {"dataset.toml": 'language = "nl"' + TWO_PEOPLE + extra})
        / "dataset.toml"
    )
    settings = read_dataset_settings(path)
    path.write_text(settings.as_toml())
    assert read_dataset_settings(path) == settings


def test_tier_names_may_differ_in_case_spacing_and_ids(tmp_path):
    for number, (head, gaze) in enumerate(
        [("P07_head", "Speaker Gaze"), ("p12 Head", "speaker_gaze")]
    ):
        tiers = {head: [Annotation(number, 5, "nod")], gaze: [Annotation(3, 4, "away")]}
        write_elan(tmp_path / f"s{number}.eaf", tiers)
    assert [tier.name for tier in corpus_at(tmp_path).tiers.values()] == ["P#_head", "Speaker Gaze"]
    write_files(
        tmp_path, {"dataset.toml": 'target.tier = "P#_head"\nspeaker.visual = "speaker gaze"'}
    )
    assert [starts(r)["P#_head"] for r in recordings_at(tmp_path).values()] == [0, 1]


def test_sessions_csv_pairs_files_and_offsets_shift_them(tmp_path):
    files = {
        "coding.csv": "start,end,nod\n5,6,yes",
        "take2.csv": "start,end,gaze\n5,6,away",
        "sessions.csv": "session,files\nfirst,coding.csv; TAKE2.csv",
        "offsets.csv": "File;Offset\ncoding.csv;1,5\ntake2.csv;-2",
        "dataset.toml": 'target.tier = "nod"\nspeaker.visual = "gaze"',
    }
    assert starts(recordings_at(write_files(tmp_path, files))["first"]) == {"gaze": 7, "nod": 3.5}


if (CORPORA / "ifadv").exists():

    def test_a_real_dyad_gives_both_directions_and_guards_the_listeners_gaze(tmp_path):
        shutil.copy(CORPORA / "ifadv/DVA13U.eaf", tmp_path)
        corpus = corpus_at(tmp_path)
        gaze1, gaze2, words1, words2 = sorted(tier.name for tier in corpus.tiers.values())
        pairs = suggest_counterparts(corpus.tiers.values())
        mapping = TierMapping(
            target={"tier": words2, "words": "ja"},
            speaker={"words": words1, "visual": gaze1},
            counterparts={name: pairs[name] for name in (words1, gaze1)},
            both_directions=True,
        )
        notes = []
        _, reverse = usable_directions(corpus, mapping, notes)
        assert [reverse.sources[name].name for name in (words2, gaze1)] == [words1, gaze2]
        assert notes == ["Word times are estimated in 1 session."]
        leaky = TierMapping(target=mapping.target, speaker={"visual": gaze2})
        with pytest.raises(InputError, match="belongs to the listener"):
            usable_directions(corpus, leaky, [])


@pytest.mark.parametrize(
    ("table", "target", "inputs"),
    [
        ("tier,start,end\nA_nod,1,2\nA_smile,1,2", "A_nod", 'visual = "A_smile"'),
        (
            "tier,start,end\nAnn nod,1,2\nAnn gaze,1,2\nBo gaze,1,2",
            "Ann nod",
            'visual = "Ann gaze"',
        ),
        ("speaker,time,nod,tilt\nP 1,0,1,0.5\nP 1,1,0,0.7", "P 1 nod", 'pitch = "P 1 tilt"'),
    ],
)
def test_the_listener_is_known_by_a_tiers_name_or_speaker_column(tmp_path, table, target, inputs):
    files = {"a.csv": table, "dataset.toml": f'target.tier = "{target}"\nspeaker.{inputs}'}
    with pytest.raises(InputError, match="belongs to the listener"):
        recordings_at(write_files(tmp_path, files))


def test_time_that_was_not_coded_is_not_scored(tmp_path):
    files = {
        "a.csv": "time,nod\n0,0\n1,1\n2,NA\n3,NA\n4,0\n5,0",
        "a.tsv": "start,end,gaze\n0,10,away",
        "dataset.toml": 'target.tier = "nod"\nspeaker.visual = "gaze"\nfiles."a.csv".offset = -2',
    }
    recording = recordings_at(write_files(tmp_path, files))["a"]
    mapping = corpus_at(tmp_path).settings.mapping
    assert scored_spans(recording, mapping, [], CueSettings()) == [(2, 4), (6, 8)]


def test_each_session_of_one_table_has_its_own_offset_and_an_overhang_is_noted(tmp_path):
    files = {
        "all.csv": "session,start,end,nod,gaze\nd1,5,6,y,a\nd2,5,60,y,a",
        "offsets.csv": "file,offset\nall.csv#d2,2",
        "sessions.csv": "session,duration\nd1,20\nd2,20",
        "dataset.toml": 'target.tier = "nod"\nspeaker.visual = "gaze"',
    }
    assert [starts(r)["nod"] for r in recordings_at(write_files(tmp_path, files)).values()] == [
        5,
        3,
    ]
    [note] = corpus_at(tmp_path).notes
    assert note.startswith("d2 lasts 20 s, but its annotations go on to 58 s")


def test_a_dot_in_a_folders_name_does_not_split_its_sessions():
    corpus = corpus_at(ROOT / "tests/data/corpora/dotted-folder")
    tiers = ["f 0.05 code", "f gaze code", "g head nod"]
    assert {s.name: sorted(stream.name for stream in s.streams) for s in corpus.sessions} == {
        "a": tiers,
        "b": tiers,
        "c": tiers,
    }


def test_a_setting_for_a_file_is_not_also_for_its_namesake_in_a_folder(tmp_path):
    files = {
        "study/a.csv": "start,end,nod\n5,6,y",
        "study/eyes/a.csv": "start,end,gaze\n5,6,away",
        "study/offsets.csv": "file,offset\na.csv,2",
    }
    [session] = corpus_at(write_files(tmp_path, files)).sessions
    offsets = {file.entry.name: file.offset for file in session.files}
    assert offsets == {"study/a.csv": 2, "study/eyes/a.csv": 0}
