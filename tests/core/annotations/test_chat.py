import pytest

from tests.core.annotations.transcripts import FIELD, tiers
from tests.support import corpus_at, write_files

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
