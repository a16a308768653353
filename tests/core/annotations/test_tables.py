import openpyxl
import pytest

from lmde_core.annotations.formats.json_tiers import as_json
from lmde_core.annotations.readers import read_document
from lmde_core.annotations.tables.columns import TableLayout
from lmde_core.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **layout):
        (tmp_path / "a.csv").write_bytes(text.encode(encoding))
        return as_json(read_document(tmp_path / "a.csv", layout=TableLayout(**layout)))

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "tier,start,end,label,\nhead,0.5,1.25,très,\nhead,61.5,62,nod,\nTotal,62,63.25,,",
        "Tier;Onset;Offset;Value\r\nhead;0,5;1,25;très\r\n;;;\r\nhead;61,5;62;nod\r\n",
        "Our coding\n\ntier\tBegin (ms)\tEnd (ms)\tlabel\n"
        "head\t500\t1250\ttrès\nhead\t61500\t62000\tnod",
        "tier|start|duration|label\nhead|0:00.5|0.75|très\nhead|00:01:01.500|0.5 s|nod",
        "head\t\t0.5\t1.25\t0.75\ttrès\nhead\t\t61.5\t62.0\t0.5\tnod\n",
    ],
)
def test_intervals_as_people_save_them(read, text, encoding):
    assert read(text, encoding) == {"tiers": {"head": [(0.5, 1.25, "très"), (61.5, 62, "nod")]}}


def test_frames_give_runs_and_tracks(read):
    text = (
        "time,nod,gaze,f0\n0,0,away,100.5\n0.5,yes,AWAY,\n1,1,partner,120\n1.5,0,partner,0\n9,1,,0"
    )
    assert read(text) == {
        "tiers": {
            "nod": [(0.5, 1.5, "1"), (9, 9.5, "1")],
            "gaze": [(0, 1, "away"), (1, 2, "partner")],
        },
        "series": {"f0": [[0, 100.5], [0.5, None], [1, 120], [1.5, 0], [9, 0]]},
    }


def test_one_table_may_hold_every_session(read):
    text = "session,speaker,start,end,word,act\nd1,A,0,1,so,\nd1,B,1,2,mm,ack\nd2,a,3,4,well,"
    tiers = read(text)["tiers"]
    assert tiers["d1 B act"] == [(1, 2, "ack")]
    assert tiers["d2 A"] == [(3, 4, "well")]


@pytest.mark.parametrize(
    ("text", "question", "answer", "start"),
    [
        ("start,onset,end,label\n1,2,3,a", "“start” and “onset”", {"start": "onset"}, 2),
        ("start,end,label\n500,900,a", "seconds or milliseconds", {"unit": "ms"}, 0.5),
        ("frame,label\n50,a\n51,a", "frame rate", {"frame_rate": 25}, 2),
    ],
)
def test_what_is_unclear_is_a_question(read, text, question, answer, start):
    with pytest.raises(InputError, match=question):
        read(text)
    assert read(text, **answer)["tiers"]["label"][0].start == start


def test_a_workbook_reads_like_its_csv(tmp_path, read):
    book = openpyxl.Workbook()
    for row in [["Study"], [], ["start", "end", "label"], [0.5, 1, "nod"]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert as_json(read_document(tmp_path / "a.xlsx")) == read("start,end,label\n0.5,1,nod")
    book.create_sheet("notes").append(["more"])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="which sheet"):
        read_document(tmp_path / "a.xlsx")


def test_a_zero_in_a_column_of_flags_is_no_event(read):
    tiers = read("start,end,nod,word\n0,1,0,no\n1,2,1,yes")["tiers"]
    assert tiers == {"nod": [(1, 2, "1")], "word": [(0, 1, "no"), (1, 2, "yes")]}
