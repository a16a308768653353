import json

import pytest

from lmde_core.errors import NotAnnotations
from tests.core.annotations.transcripts import labels, tiers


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


def test_other_json_is_passed_over(read):
    with pytest.raises(NotAnnotations, match="without timed text"):
        read("a.json", {"text": "hello", "camera": {"fps": 25}})
