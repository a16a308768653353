import pytest

from lmde_core.annotations.readers import read_document
from lmde_core.annotations.text import decode
from lmde_core.errors import InputError

WESTERN = ["één", "é", "ÄÖÜ", "“très”", "£5"]
WORLD = ["نعم صحيح", "हाँ ठीक", "ใช่ครับ", "うん", "对", "ʔm̩ˈhm̩", "👍", "да"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
@pytest.mark.parametrize(("plain", "foreign"), [(0, 1), (0, 8), (0, 9000), (30_000, 1)])
def test_any_script_decodes_wherever_in_the_file_it_is(encoding, plain, foreign):
    for word in WESTERN if encoding == "cp1252" else WESTERN + WORLD:
        text = "start,end,label\n" + "1,2,nod\n" * plain + f"1.5,2,{word}\n" * foreign
        assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["", "a", "*A:\thi \x151_2\x15\n", "1,2,a\n\x1a", "1,2,a\n\0\0\0"])
def test_control_characters_are_text_too(text):
    assert decode(text.encode()) == text


def test_what_is_no_text_is_refused():
    with pytest.raises(InputError, match="not text"):
        decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")


@pytest.mark.parametrize("shift", range(4))
def test_a_long_table_is_read_wherever_its_characters_fall(tmp_path, shift):
    rows = "".join(f"{n}.5,{n + 1},{'نعم' * 20}\n" for n in range(2000))
    (tmp_path / "a.csv").write_text(f"start,end,word{' ' * shift}\n{rows}", "utf-8")
    assert read_document(tmp_path / "a.csv").tiers["word"].annotations[-1].label == "نعم" * 20


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_openface_saved_again(tmp_path, encoding, end):
    lines = ["timestamp, confidence, success, AU12_r", "0.0, 1, 1, 0.5", "0.04, 1, 1,\xa02.5", ""]
    (tmp_path / "a.csv").write_bytes(end.join(lines).encode(encoding))
    document = read_document(tmp_path / "a.csv")
    assert document.face
    assert document.series["AU12_r"].values.tolist() == [0.5, 2.5]
