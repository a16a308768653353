import json
import random
import time
from argparse import Namespace

import pytest

from lmde_cli.inspection import inspect
from lmde_core.annotations.formats.json_tiers import as_json
from lmde_core.annotations.readers import read_document
from lmde_core.errors import InputError, NotAnnotations
from tests.support import FORMATS, corpus_at, write_files

FIELD = FORMATS / "field"
EXPECTED = json.loads((FIELD / "expected.json").read_text("utf-8"))
TRANSCRIPTS = [
    name for name in EXPECTED if name.endswith((".vtt", ".srt", ".cha", ".rttm", ".json"))
]


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        if isinstance(content, dict | list):
            content = json.dumps(content)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_document(tmp_path / name)

    return read


def tiers(document):
    return {name: tier.annotations for name, tier in document.tiers.items()}


def labels(document):
    return {name: [a.label for a in rows] for name, rows in tiers(document).items()}


def srt(*texts):
    return "".join(
        f"{n + 1}\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\n{text}\n\n"
        for n, text in enumerate(texts)
    )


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


TEAMS = """WEBVTT - a title

STYLE
::cue { color: red }

NOTE Confidence: 0.8
on two lines

3fa8-41d5/15-0
00:04.963 --> 00:08.571 align:start
<v Vos, Ria>Salt &amp; <i>pepper</i>,
&lt;laugh&gt; <unk> R&notes</v>

NOTE between

3fa8-41d5/16-0
00:05.000 --> 00:05.400
Good.

3fa8-41d5/17-0
01:00:09.000 --> 01:00:10.000
<v.loud Tom Ode>Plan: eat.</v> <v Vos, Ria>Yes.</v>
"""


def test_teams(read):
    document = read("a.vtt", TEAMS)
    assert tiers(document) == {
        "Vos, Ria": [(4.963, 8.571, "Salt & pepper, <laugh> <unk> R&notes"), (3609, 3610, "Yes.")],
        "unknown": [(5, 5.4, "Good.")],
        "Tom Ode": [(3609, 3610, "Plan: eat.")],
    }
    assert [note.split(": ")[-1] for note in document.notes] == ["line 17.", "line 21."]


def test_older_teams_pads_no_milliseconds(read):
    document = read("a.vtt", "WEBVTT\n\n0:0:5.320 --> 0:0:9.70\n<v Ria>So.</v>\n")
    assert tiers(document) == {"Ria": [(5.32, 9.07, "So.")]}


def test_webex(read):
    text = 'WEBVTT\n\n1 "Ria Vos" (81)\n00:01.000 --> 00:02.000\nGo.\n'
    assert tiers(read("a.vtt", text)) == {"Ria Vos": [(1, 2, "Go.")]}


YOUTUBE = "\n".join(
    [
        "WEBVTT\nKind: captions\nLanguage: en\n",
        "00:00:01.000 --> 00:00:02.490 align:start position:0%",
        " \nwe<00:00:01.500><c> left</c>\n",
        "00:00:02.490 --> 00:00:02.500\nwe left\n \n",
        "00:00:02.500 --> 00:00:03.000\nwe left\nyeah\n",
        "00:00:03.000 --> 00:00:03.010\nyeah\n \n",
        "00:00:03.010 --> 00:00:04.000\nyeah\nyeah\n",
        "00:00:04.000 --> 00:00:06.000\nyeah\n \n",
        "00:00:06.000 --> 00:00:07.000\n \nyeah\n",
    ]
)


def test_youtubes_rolling_lines_count_once(read):
    document = read("a.vtt", YOUTUBE)
    yeahs = [(2.5, 3, "yeah"), (3.01, 4, "yeah"), (6, 7, "yeah")]
    assert tiers(document) == {
        "segments": [(1, 2.49, "we left"), *yeahs],
        "words": [(1, 1.5, "we"), (1.5, 2.49, "left"), *yeahs],
    }
    assert document.tiers["words"].estimated


def test_a_word_said_twice_stays_twice(read):
    text = "1\n00:00:01,000 --> 00:00:01,200\nthe\n\n2\n00:00:01,200 --> 00:00:01,220\nthe\n"
    assert labels(read("a.srt", text)) == {"segments": ["the", "the"]}


def test_highlighted_words_do_not_repeat_their_cue(read):
    text = srt("<u>We</u> left", "We left", "We <u>left</u>", "<u>Yes</u>", "<u>Yes</u>")
    assert tiers(read("a.srt", text)) == {
        "segments": [(0, 3, "We left"), (3, 4, "Yes"), (4, 5, "Yes")]
    }


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            ["[SPEAKER_00]: So.", "[SPEAKER_01]: Mm."],
            {"SPEAKER_00": ["So."], "SPEAKER_01": ["Mm."]},
        ),
        (["(speaker 0) So.", "(speaker ?) Mm."], {"speaker 0": ["So."], "unknown": ["Mm."]}),
        (
            ["Ria: Look: a cat.", "tom's iPad: Oh."],
            {"Ria": ["Look: a cat."], "tom's iPad": ["Oh."]},
        ),
        (["Ria (she/her): So.", "王明：嗯"], {"Ria (she/her)": ["So."], "王明": ["嗯"]}),
        (["- Ria: So.\n- Tom: Mm."], {"Ria": ["So."], "Tom": ["Mm."]}),
        (["(Ria Vos)\nSo.\n-\n \n(Tom)\nMm."], {"Ria Vos": ["So."], "Tom": ["Mm."]}),
        (["Ria: We need\nthe following: salt."], {"Ria": ["We need the following: salt."]}),
        (
            ["Ria: So.", "Ria: Well.", "Note: late"],
            {"Ria": ["So.", "Well."], "unknown": ["Note: late"]},
        ),
        (
            ["RIA: So.", "Well.", "TOM: Mm.", "RIA: And", "then", "home."],
            {"RIA": ["So.", "Well.", "And", "then", "home."], "TOM": ["Mm."]},
        ),
    ],
)
def test_speakers_before_the_text(read, texts, expected):
    assert labels(read("a.srt", srt(*texts))) == expected


@pytest.mark.parametrize(
    "texts",
    [
        ["Note: it rained."],
        ["At 6:30 we left.", "6:30 is early.", "10: a number"],
        ["Listen: it rained.", "We left."],
        ["She said: go.", "He said: no.", "So we stayed."],
        ["[Music]", "[Applause]"],
        ["See https://example.org", "from a --> b", "42"],
    ],
)
def test_what_is_no_speaker(read, texts):
    assert labels(read("a.srt", srt(*texts))) == {"segments": texts}


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("\n", " \n"),
        lambda text: text.replace(",", "."),
        lambda text: text.replace(",", ":"),
        lambda text: text.replace(" --> ", "->"),
        lambda text: text.replace("We", '{\\an8}<font color="red">We</font>'),
        lambda text: text.replace("1\n", "").replace("2\n", ""),
    ],
)
def test_untidy_subtitles(read, change):
    text = (FIELD / "subtitles.srt").read_text("utf-8")
    document = read("a.srt", change(text))
    assert (tiers(document), document.notes) == (tiers(read("a.srt", text)), [])


def test_a_cue_without_times_is_reported(read):
    document = read("a.srt", srt("One.") + "2\nTwo.\n")
    assert labels(document) == {"segments": ["One."]}
    assert document.notes == ["Text outside any cue is not read: lines 5, 6."]


CHAT = """@UTF8
@Begin
@Media:\ttake 2, video
*AAA:\twell , the gate . \x15500_2100\x15
%wor:\twell \x15500_900\x15 , the gate \x151500_2100\x15 .
%mor:\tco|well
\tn|gate .
*BBB:\tmhm .
%gpx:\tnods
*AAA:\tso 9_11 \x153000_3500\x15 it ran \x154000_4400\x15 . [+ bch]
*BBB:\tbye .
@End
"""


def test_chat(read):
    document = read("a.cha", CHAT)
    later = [(3, 3.5, "so 9_11"), (4, 4.4, "it ran . [+ bch]")]
    assert tiers(document) == {
        "AAA": [(0.5, 2.1, "well , the gate ."), *later],
        "BBB": [(2.1, 3, "mhm .")],
        "AAA words": [(0.5, 0.9, "well ,"), (0.9, 1.5, "the"), (1.5, 2.1, "gate ."), *later],
        "BBB words": [(2.1, 3, "mhm .")],
        "BBB %gpx": [(2.1, 3, "nods")],
    }
    assert (document.tiers["AAA"].estimated, document.tiers["BBB"].estimated) == (False, True)
    assert [note.split(": ")[-1] for note in document.notes] == ["%mor.", "line 8.", "line 11."]


@pytest.mark.parametrize(
    "bullet",
    [
        "500_2100",
        "•500_2100•",
        "\x15500_2100-\x15",
        '\x15%snd:"talk"_500_2100\x15',
        '%mov:"talk_2"_500_2100',
        '\n\t\x15%snd:"talk"_500_2100\x15',
        '\n%snd:\t"talk" 500 2100',
        "\n%wor:\thi 500_2100 .",
    ],
)
def test_chat_bullets(read, bullet):
    assert tiers(read("a.cha", f"*AAA:\thi . {bullet}\n"))["AAA"] == [(0.5, 2.1, "hi .")]


def test_chats_recording_joins_its_session(tmp_path):
    write_files(tmp_path, {"s1.cha": CHAT})
    (tmp_path / "take 2.wav").write_bytes((FIELD / "plain_16bit.wav").read_bytes())
    (session,) = corpus_at(tmp_path).sessions
    assert (session.name, len(session.files)) == ("s1", 2)


RTTM = """;; a comment
SPKR-INFO one 1 <NA> <NA> <NA> unknown anna <NA>
SPEAKER one 1 0,1 0,2 <NA> <NA> anna <NA>
LEXEME one 1 0.1 0.2 hi lex anna <NA>
NOSCORE one 1 4 1 <NA> <NA> <NA> <NA>
SPEAKER\ttwo\t1\t1\t2\t<NA>\t<NA>\tBen Ode\t<NA>\t<NA>
"""


def test_rttm_of_two_recordings(read):
    document = read("a.rttm", RTTM)
    assert {name: tiers(part) for name, part in document.parts.items()} == {
        "one": {"anna": [(0.1, 0.3, "")], "anna words": [(0.1, 0.3, "hi")]},
        "two": {"Ben Ode": [(1, 3, "")]},
    }
    assert document.notes[0].endswith("line 5.")


def cpp(text, start, end, **more):
    return {"text": text, "offsets": {"from": start, "to": end}, **more}


CPP_TOKENS = [
    cpp("[_BEG_]", 0, 0),
    cpp(" We", 100, 300),
    cpp(" wa", 300, 500),
    cpp("lked", 500, 800),
    cpp(".", 800, 1900),
    cpp("[_TT_100]", 2000, 2000),
]
CPP_SILENCE = [cpp(" [", 3000, 3100), cpp(" Silence", 3100, 3900), cpp(" ]", 3900, 4000)]
CPP = {
    "transcription": [
        cpp(" We walked.", 0, 2000, tokens=CPP_TOKENS, speaker="0"),
        cpp(" Oh.", 2000, 3000, tokens=[{"text": " Oh"}, {"text": "."}], speaker="1"),
        cpp(" [ Silence ]", 3000, 4000, tokens=CPP_SILENCE, speaker="?"),
    ]
}


def test_whisper_cpps_tokens_become_words(read):
    found = tiers(read("a.json", CPP))
    assert found["speaker 0 words"] == [(0.1, 0.3, "We"), (0.3, 0.8, "walked.")]
    assert found["speaker 1 words"] == [(2, 3, "Oh.")]
    assert found["unknown words"] == [(3.1, 3.9, "[ Silence ]")]


def test_whisper_cpp_with_a_segment_a_token(read):
    document = read("a.json", {"transcription": [cpp("", 0, 100), *CPP_TOKENS[1:5]]})
    assert tiers(document)["words"] == [(0.1, 0.3, "We"), (0.3, 0.8, "walked.")]


def test_whisper_cpps_tokens_on_another_clock_are_not_used(read):
    document = read(
        "a.json", {"transcription": [cpp(" We walked.", 9000, 11000, tokens=CPP_TOKENS)]}
    )
    assert tiers(document)["words"] == [(9, 11, "We walked.")]
    assert "lie outside" in document.notes[-1]


def test_whisper_cpp_cuts_characters_in_two(read):
    tokens = [cpp("う", 0, 100), cpp("<", 100, 200), cpp(">", 200, 300), cpp("はい", 900, 1000)]
    text = json.dumps(
        {"transcription": [cpp("うんはい", 0, 1000, tokens=tokens)]}, ensure_ascii=False
    )
    data = text.encode().replace(b"<", "ん".encode()[:2]).replace(b">", "ん".encode()[2:])
    assert tiers(read("a.json", data))["words"] == [(0, 0.3, "うん"), (0.9, 1, "はい")]


def timed(key, text, start, end, **more):
    return {key: text, "start": start, "end": end, **more}


def amazon(text, start=None, end=None):
    times = {"start_time": str(start), "end_time": str(end)} if end else {}
    kind = "pronunciation" if end else "punctuation"
    return {"type": kind, "alternatives": [{"content": text}], **times}


def turn(speaker, start, end, **more):
    return {"speaker_label": speaker, "start_time": str(start), "end_time": str(end), **more}


SO, YEAH = [amazon("So", 0.5, 2), amazon(",")], [amazon("yeah", 1, 1.5)]
API_WORDS = [timed("word", "So,", 0.5, 2), timed("word", "yeah", 1, 1.5)]
SERVICES = {
    "api": {
        "segments": [
            timed("text", "So,", 0.5, 2, speaker="A"),
            timed("text", "yeah", 1, 1.5, speaker="B"),
        ],
        "words": API_WORDS,
    },
    "amazon turns": {
        "results": {
            "items": SO + YEAH,
            "speaker_labels": {
                "segments": [turn("A", 0, 3, items=[turn("A", 0.5, 2)]), turn("B", 0.9, 1.6)]
            },
        }
    },
    "amazon channels": {
        "results": {
            "items": SO + YEAH,
            "channel_labels": {
                "channels": [
                    {"channel_label": "A", "items": SO},
                    {"channel_label": "B", "items": YEAH},
                ]
            },
        }
    },
    "assembly": {
        "audio_url": "a.wav",
        "utterances": None,
        "words": [
            timed("text", "So,", 500, 2000, speaker="A"),
            timed("text", "yeah", 1000, 1500, speaker="B"),
        ],
    },
    "deepgram": {
        "results": {
            "channels": [
                {
                    "alternatives": [
                        {
                            "words": [
                                timed("word", "so", 0.5, 2, punctuated_word="So,", speaker=0),
                                timed("word", "yeah", 1, 1.5, speaker=1),
                            ]
                        }
                    ]
                }
            ]
        }
    },
    "rev": {
        "monologues": [
            {
                "speaker": 0,
                "elements": [
                    {"type": "text", "value": "So", "ts": 0.5, "end_ts": 2},
                    {"type": "punct", "value": ","},
                    {"type": "punct", "value": " "},
                ],
            },
            {"speaker": 1, "elements": [{"type": "text", "value": "yeah", "ts": 1, "end_ts": 1.5}]},
        ]
    },
    "elevenlabs": {
        "words": [
            timed("text", "So,", 0.5, 2, speaker_id="A"),
            timed("text", " ", 2, 2, speaker_id="A", type="spacing"),
            timed("text", "yeah", 1, 1.5, speaker_id="B"),
        ]
    },
}


@pytest.mark.parametrize("service", SERVICES)
def test_overlapping_speakers_are_kept_apart(read, service):
    found = read("a.json", SERVICES[service]).tiers
    one, other = ("speaker 0", "speaker 1") if service in ("deepgram", "rev") else "AB"
    assert found[f"{one} words"].annotations == [(0.5, 2, "So,")]
    assert found[f"{other} words"].annotations == [(1, 1.5, "yeah")]
    assert (found[f"{one} words"].participant, len(found["words"].annotations)) == (one, 2)


def test_speakers_given_as_numbers(read):
    segments = [timed("text", "So.", n, n + 1, speaker=who) for n, who in enumerate([0, 1, None])]
    names = [name for name in read("a.json", {"segments": segments}).tiers if " segments" in name]
    assert names == ["speaker 0 segments", "speaker 1 segments", "unknown segments"]


def test_whisper_cpps_server_lists_tokens_as_words(read):
    words = [timed("word", " wa", 0, 1, t_dtw=-1), timed("word", "lked", 1, 2, t_dtw=-1)]
    document = read("a.json", {"segments": [timed("text", " walked", 0, 2, words=words)]})
    assert tiers(document)["words"] == [(0, 2, "walked")]


def test_transcribers_events_are_reported():
    assert "Events and comments" in read_document(FORMATS / "policy/trs_events.trs").notes[0]


def test_the_apis_words_without_segments(read):
    assert labels(read("a.json", {"text": "", "words": API_WORDS})) == {"words": ["So,", "yeah"]}


def test_a_chunk_that_diarisation_left_out_is_kept(read):
    chunks = [{"timestamp": [n, n + 1], "text": f" w{n}"} for n in range(3)]
    speakers = [chunks[0] | {"speaker": "A"}, chunks[1] | {"speaker": "B"}]
    found = labels(read("a.json", {"speakers": speakers, "chunks": chunks}))
    assert [found[f"{name} segments"] for name in ("A", "B", "unknown")] == [["w0"], ["w1"], ["w2"]]


def test_a_segment_that_was_not_aligned_is_among_the_words(read):
    segments = [timed("text", "So,", 0, 2, words=API_WORDS[:1]), timed("text", "in 1999", 3, 4)]
    words = read("a.json", segments).tiers["words"]
    assert (words.annotations, words.estimated) == ([(0.5, 2, "So,"), (3, 4, "in 1999")], True)


def test_an_empty_tier_of_words_is_explained(read):
    document = read("a.json", {"segments": [timed("text", "So.", 0, 1)]})
    assert "no word times" in document.notes[0]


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


def test_other_json_is_passed_over(read):
    with pytest.raises(NotAnnotations, match="without timed text"):
        read("a.json", {"text": "hello", "camera": {"fps": 25}})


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


@pytest.mark.parametrize(
    "names",
    [
        ["Ria Vos", "1043"] * 2,
        ["101", "102"] * 2,
        ["Ria Vos", "iPhone (2)", "7", "", "j.smith@uni.edu", "+31 6 1234", "tom"],
        ["Ria Vos", "Ria Vos", "", "", "iPhone (2)", "j.smith@uni.edu"],
    ],
)
def test_a_speaker_may_go_by_a_number_a_device_or_an_address(read, names):
    document = read("a.srt", srt(*(f"{name}: ok" if name else "ok" for name in names)))
    assert labels(document) == {name or "unknown": ["ok"] * names.count(name) for name in names}


@pytest.mark.parametrize("texts", [["1: eggs", "2: milk"], ["6:30 it is"] * 3, ["6：30 出发"] * 3])
def test_lists_and_times_are_no_speakers(read, texts):
    assert labels(read("a.srt", srt(*texts))) == {"segments": texts}


def test_interposed_words_reach_their_speaker(read):
    document = read(
        "a.cha",
        "*PAR:\tso we &*INV:mhm left [=! sighs] &*MOT:oh_yes . 1000_3000\n"
        "%wor:\tso 1000_1500 we 1500_2000 left 2000_3000 .\n*INV:\tyeah . 4000_4300\n",
    )
    found = tiers(document)
    assert found["INV"] == found["INV words"] == [(2, 2.3, "mhm"), (4, 4.3, "yeah .")]
    assert found["MOT"] == [(2.7, 3, "oh yes")]
    assert document.tiers["INV"].estimated
    assert not document.tiers["PAR"].estimated
