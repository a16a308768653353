import json

import pytest

from lmde_core.annotations.formats.elan import write_elan
from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.naming import role_name
from lmde_core.annotations.tiers import Annotation
from lmde_core.corpus.directions import usable_directions
from lmde_core.corpus.suggest import suggest_counterparts, suggest_parts
from tests.support import corpus_at, write_files

TALK = [(0, "Thanks for the feedback."), (1, "Mm-hmm."), (0, "We left early."), (1, "Yeah.")]


def zoom(*people):
    cues = [
        f"00:0{n}.000 --> 00:0{n}.900\n{people[who]}: {text}" for n, (who, text) in enumerate(TALK)
    ]
    return "\n\n".join(["WEBVTT", *cues])


def diarised():
    return json.dumps(
        {
            "segments": [
                {"start": n, "end": n + 1, "text": text, "speaker": f"SPEAKER_0{who}"}
                for n, (who, text) in enumerate(TALK)
            ]
        }
    )


def suggestions(folder, files):
    tiers = corpus_at(write_files(folder, files)).tiers.values()
    return *suggest_parts(tiers), suggest_counterparts(tiers)


def test_neither_a_mixed_nor_an_empty_tier_is_suggested(tmp_path):
    parts, values, pairs = suggestions(tmp_path, {"a.json": diarised()})
    assert parts == {"SPEAKER_01 segments": "target", "SPEAKER_00 segments": "words"}
    assert values == ["mm-hmm.", "yeah."]
    assert pairs["SPEAKER_00 segments"] == "SPEAKER_01 segments"
    assert "segments" not in pairs


def test_segments_are_the_words_where_there_are_no_word_times(tmp_path):
    text = json.dumps({"segments": [{"start": 0, "end": 1, "text": "We left."}]})
    assert suggestions(tmp_path, {"a.json": text})[0] == {"segments": "words"}


def test_no_words_are_suggested_if_either_person_may_be_the_one_who_nods(tmp_path):
    files = {"a.json": diarised(), "a.csv": "start,end,listener head\n1,2,nod\n"}
    assert suggestions(tmp_path, files)[0] == {"listener head": "target"}


def test_a_name_is_no_sign_of_a_tiers_part(tmp_path):
    parts, _, pairs = suggestions(tmp_path, {"a.vtt": zoom("Ria Brown", "Tom Whitehead")})
    assert parts == {"Tom Whitehead": "target", "Ria Brown": "words"}
    assert pairs["Ria Brown"] == "Tom Whitehead"


def test_a_word_list_of_two_speakers(tmp_path):
    rows = [f"A,{n}.0,{n}.5,w{n}" for n in range(30)] + ["B,1.5,2.0,yeah", "B,4.5,5.0,so"]
    files = {"a.csv": "\n".join(["speaker,start,end,word", *rows])}
    parts, values, pairs = suggestions(tmp_path, files)
    assert (parts, values, pairs["A"]) == ({"B": "target", "A": "words"}, ["yeah"], "B")


def test_meetings_of_different_people_are_mapped_by_role(tmp_path):
    files = {
        "s1.vtt": zoom("Ria Vos (she/her)", "Tom Ode"),
        "s2.vtt": zoom("Kim Lee", "Jose\u0301 Paz"),
        "sessions.csv": "session,speaker,listener\ns1,ria vos,Tom_Ode\ns2,Kim Lee,José Paz\n",
    }
    parts, values, pairs = suggestions(tmp_path, files)
    assert parts == {"[listener]": "target", "[speaker]": "words"}
    mapping = TierMapping(
        target={"tier": "[listener]", "values": values},
        speaker={"words": "[speaker]"},
        counterparts={"[speaker]": pairs["[speaker]"]},
        both_directions=True,
    )
    directions = usable_directions(corpus_at(tmp_path), mapping, [])
    speakers = [direction.sources["[speaker]"].name for direction in directions]
    assert speakers == ["Ria Vos (she/her)", "Tom Ode", "Kim Lee", "Jose\u0301 Paz"]


@pytest.mark.parametrize(
    ("name", "speaker", "listener", "expected"),
    [
        ("Ann Lee words", "Ann", "Ann Lee", "[listener] words"),
        ("Ann words", "Ann", "Ann Lee", "[speaker] words"),
        ("Joanna", "Ann", "Jo", "Joanna"),
        ("Ann", "Ann", "Speaker", "[speaker]"),
    ],
)
def test_one_name_within_another(name, speaker, listener, expected):
    assert role_name(name, {"speaker": speaker, "listener": listener}) == expected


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
