import json
import random
import time
from argparse import Namespace

import pytest

from lmde_cli.inspection import inspect
from lmde_core.annotations.formats.json_tiers import as_json
from lmde_core.annotations.readers import read_document
from lmde_core.errors import InputError
from tests.core.annotations.test_chat import CHAT
from tests.core.annotations.test_recogniser_json import API_WORDS, CPP, SERVICES, timed
from tests.core.annotations.test_rttm import RTTM
from tests.core.annotations.test_subtitles import TEAMS, YOUTUBE
from tests.core.annotations.transcripts import FIELD, srt
from tests.support import FORMATS

EXPECTED = json.loads((FIELD / "expected.json").read_text("utf-8"))
TRANSCRIPTS = [
    name for name in EXPECTED if name.endswith((".vtt", ".srt", ".cha", ".rttm", ".json"))
]


@pytest.mark.parametrize("name", TRANSCRIPTS)
@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("cp1252", "\r\r\n")],
)
def test_field_files(read, name, encoding, newline):
    text = (FIELD / name).read_text("utf-8").replace("\n", newline)
    assert json.loads(json.dumps(as_json(read(name, text.encode(encoding))))) == EXPECTED[name]


@pytest.mark.parametrize(
    ("name", "participants"),
    [
        ("zoom_names.vtt", ["Ria Vos", "Tom Ode"]),
        ("chat_bullets.cha", ["AAA", "BBB"]),
        ("rttm_two_speakers.rttm", ["anna", "ben"]),
        ("aws_transcribe.json", ["", "spk_0", "spk_1"]),
        ("whisper_chunks_speakers.json", ["", "SPEAKER_00", "SPEAKER_01"]),
    ],
)
def test_tiers_know_whose_they_are(name, participants):
    whole = read_document(FIELD / name)
    (document,) = whole.parts.values() or [whole]
    assert [tier.participant for tier in document.tiers.values()] == participants


def test_transcribers_events_are_reported():
    assert "Events and comments" in read_document(FORMATS / "policy/trs_events.trs").notes[0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.srt", srt("a", "b").replace("01,000 -->", "0x,000 -->"), "line 6: .* not two times"),
        ("a.srt", srt("a", "b").replace("01,000 -->", "01,000 -"), "line 6: .* not two times"),
        ("a.srt", srt("a", "b").replace("02,000", "72,000"), "line 6: .* not two times"),
        ("a.srt", srt("a") + "2\n00:00:01,000 --> 00:", "line 6: .* not two times"),
        ("a.srt", srt("a", "b").replace("02,000", "00,500"), "line 6: the end is before"),
        ("a.vtt", "Minutes of the meeting", "no cue"),
        ("a.cha", "@Begin\n*A:\thi .\n", "no utterance has a time bullet"),
        ("a.cha", CHAT.replace("3000_3500", "3500_3000"), "line 10: a bullet ends before"),
        ("a.cha", CHAT.replace("3000_3500", "3x00_3500"), "line 10: a bullet is not two times"),
        ("a.rttm", "\nSPEAKER a 1 x 2 <NA> <NA> b", "line 2: expected type"),
        ("a.rttm", "SPEAKER take 2 1 0.5 2 <NA> <NA> b <NA> <NA>", "line 1: a field too many"),
        ("a.json", {"monologues": [{"elements": [{"value": "hi"}]}]}, "none of the words has a"),
        ("a.json", {"result": API_WORDS}, "unknown layout; expected “segments”"),
        ("a.json", [{"text": "hi", "start": 1, "duration": 2}], "unknown layout"),
        ("a.json", {"words": [timed("word", "hi", 500, 900)]}, "milliseconds"),
    ],
)
def test_refusals_name_the_cause(read, name, content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(name, content)
    assert refusal.type is InputError


def test_inspect_prints_the_notes_apart(capsys):
    inspect(Namespace(file=FIELD / "chat_bullets.cha", json=True))
    printed = capsys.readouterr()
    assert json.loads(printed.out) == EXPECTED["chat_bullets.cha"]
    assert printed.err.endswith("not read: %com.\n")


DAMAGED = [
    ("teams.vtt", TEAMS),
    ("youtube.vtt", YOUTUBE),
    ("names.srt", srt("- Ria: So.\n- Tom: Mm.", "[SPEAKER_00]: <u>a</u>", "(Ria Vos)\nSo.")),
    ("a.cha", CHAT),
    ("a.rttm", RTTM),
    *((f"{name}.json", json.dumps(value)) for name, value in (SERVICES | {"cpp": CPP}).items()),
]
JUNK = [*'\n\t\x15 <>:_-"[(9²', "", "null", "[]", "{}", "NaN", "1e999", "\\ud800", "9" * 5000]


@pytest.mark.parametrize(("name", "text"), DAMAGED, ids=[name for name, _ in DAMAGED])
def test_damage_is_read_or_refused(read, name, text):
    chance = random.Random(0)
    for _ in range(400):
        at = chance.randrange(len(text))
        damaged = text[:at] + chance.choice(JUNK) + text[at + chance.choice([0, 1, 3, 20]) :]
        try:
            document = read(name, damaged)
        except InputError:
            continue
        json.dumps(as_json(document), ensure_ascii=False, allow_nan=False).encode()


@pytest.mark.parametrize(
    "piece", ["<v ", "<font ", "{\\", " ", "1:", "[", '"', "1_", "&a", "\r", "1_2 "]
)
def test_long_runs_take_linear_time(read, piece):
    began = time.process_time()
    read("a.srt", srt("a" + piece * 50_000))
    read("a.cha", f"*A:\ta 1_2\n%wor:\ta 1_2 {piece * 50_000}\n")
    assert time.process_time() - began < 3
