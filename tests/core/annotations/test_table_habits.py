"""Tables as people keep them by hand: many sessions, dittos, units and ranges."""

import openpyxl
import pytest

from lmde_core.annotations.readers import read_document
from lmde_core.annotations.tables.columns import TableLayout
from lmde_core.corpus.arrangement import Arrangement
from lmde_core.corpus.pairing import Assignments, pair_files
from lmde_core.corpus.survey import survey_file
from lmde_core.errors import InputError
from tests.core.annotations.test_table_layouts import tiers

TWO = "{},start,end,code\np1,1,1.5,nod\np1,30,30.5,nod\np2,1.2,1.5,nod\np2,20,20.5,nod"
DITTO = "speaker,start,end,label\nA,1,1.5,nod\n,3,3.5,nod\nB,4,4.5,nod"
FILLED = {"A": [[1, 1.5, "nod"], [3, 3.5, "nod"]], "B": [[4, 4.5, "nod"]]}
STORED = dict.fromkeys(("duration", "time", "session", "tier"), "") | {"series": ()}
STORED |= {"start": "start", "end": "end", "speaker": "speaker", "labels": ("label",)}


@pytest.fixture
def read(tmp_path):
    def read(text, **layout):
        (tmp_path / "a.csv").write_text(text, "utf-8")
        return read_document(tmp_path / "a.csv", layout=TableLayout(**layout))

    return read


def save(path, text, sheet="Sheet1", merge=None):
    book = openpyxl.Workbook()
    book.active.title = sheet
    for line in text.splitlines():
        book.active.append(line.split(","))
    if merge:
        book.active.merge_cells(merge)
    book.save(path)
    return path


@pytest.mark.parametrize("name", ["Video ID", "pair", "interview_no"])
def test_other_names_for_the_session(read, name):
    assert list(read(TWO.format(name)).parts) == ["p1", "p2"]


def test_a_column_that_changes_where_times_restart_is_asked_about(read):
    with pytest.raises(InputError, match="start again where “take” changes"):
        read(TWO.format("take"))
    assert list(read(TWO.format("take"), session="take").parts) == ["p1", "p2"]
    assert list(read(TWO.format("take"), labels=("take", "code")).tiers) == ["take", "code"]


@pytest.mark.parametrize("header", ["behaviour,start,end,side", "tier,start,end,code"])
def test_sorted_tables_are_not_asked_about(read, header):
    assert len(read(header + TWO[TWO.index("\n") :]).tiers) == 2


def test_videos_shown_in_turn_are_labels(read):
    assert list(read("video,start,end\na,1,2\na,3,4\nb,5,6").tiers) == ["video"]


def test_blank_for_ditto(read):
    assert tiers(read(DITTO)) == FILLED
    assert read(DITTO).notes == ["line 3: “speaker” is blank, and was taken from the row above"]
    for unfilled in read(DITTO, **STORED), read(DITTO, ditto=()), read(DITTO.replace("B", "A")):
        assert tiers(unfilled)["label"] == [[3, 3.5, "nod"]]
        assert "tier of its own" in unfilled.notes[0]


def test_merged_cells(tmp_path):
    path = save(tmp_path / "a.xlsx", DITTO, merge="A2:A3")
    assert (tiers(read_document(path)), read_document(path).notes) == (FILLED, [])
    taken = survey_file("a.xlsx", path.absolute).table.taken
    assert tiers(read_document(path, layout=taken)) == FILLED
    assert "label" in read_document(path, layout=TableLayout(**STORED)).tiers


@pytest.mark.parametrize(("sheet", "session"), [("d4", "d4"), ("Sheet1", "c")])
def test_a_lone_sheet_names_its_session(tmp_path, sheet, session):
    path = save(tmp_path / "c.xlsx", "start,end,label\n1,2,nod", sheet)
    entry = survey_file("c.xlsx", path.absolute, layout=TableLayout(sheet="*"))
    assert entry.stream_names == ["label"]
    assert list(pair_files([entry], Assignments(Arrangement(), {}, {}))) == [session]


@pytest.mark.parametrize(
    "text",
    [
        "start,end,label\nms,ms,\n1000,3000,nod",
        "start,end,label\n[s],[msec],text\n1,3000,nod",
        "time,label\n0:01-0:03,nod",
        "interval,label\n1000 – 3000 ms,nod",
        '"","start","end","label"\n"7",1,3,"nod"',
    ],
)
def test_units_ranges_and_row_numbers(read, text):
    assert tiers(read(text)) == tiers(read(text, start="start")) == {"label": [[1, 3, "nod"]]}


@pytest.mark.parametrize("layout", [{}, {"start": "start", "end": "end"}])
def test_dates_are_refused_with_the_way_out(read, layout):
    with pytest.raises(InputError, match=r"line 2: .* is a date .* Subtract"):
        read("start,end,label\n2024-03-01 14:02:01.5,2024-03-01 14:02:02,nod", **layout)
