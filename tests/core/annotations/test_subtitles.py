import pytest

from tests.core.annotations.transcripts import FIELD, labels, srt, tiers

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


def test_highlighted_words_do_not_repeat_their_subtitle(read):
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


def test_a_subtitle_without_times_is_reported(read):
    document = read("a.srt", srt("One.") + "2\nTwo.\n")
    assert labels(document) == {"segments": ["One."]}
    assert document.notes == ["Text outside any cue is not read: lines 5, 6."]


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
