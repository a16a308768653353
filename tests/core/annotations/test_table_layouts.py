"""The tables that programs write, the rows that are in no tier, and the guesses that are asked."""

import datetime
import json

import openpyxl
import pytest

from lmde_core.annotations.formats.json_tiers import as_json
from lmde_core.annotations.readers import TABLES, read_document
from lmde_core.annotations.tables.columns import TableLayout
from lmde_core.corpus.survey import survey_file
from lmde_core.errors import InputError, NotAnnotations
from tests.support import FORMATS

FIELD = FORMATS / "field"
EXPECTED = {
    name: expected["tiers"]
    for name, expected in json.loads((FIELD / "expected.json").read_text("utf-8")).items()
    if name.endswith(TABLES) and "tiers" in expected
}


@pytest.fixture
def document(tmp_path):
    def document(text, **layout):
        (tmp_path / "a.txt").write_text(text, "utf-8")
        return read_document(tmp_path / "a.txt", layout=TableLayout(**layout))

    return document


def tiers(document):
    return {
        name: [[round(start, 6), round(end, 6), label] for start, end, label in tier]
        for name, tier in as_json(document)["tiers"].items()
    }


@pytest.mark.parametrize("name", EXPECTED)
def test_field_tables_are_read_unaided_and_again_as_stored(name):
    found = tiers(read_document(FIELD / name))
    assert {n: tier for n, tier in found.items() if n != "nod comment"} == EXPECTED[name]
    taken = survey_file(name, (FIELD / name).absolute).table.taken
    assert taken.names_every_column
    stored = TableLayout.model_validate_json(taken.model_dump_json(exclude_defaults=True))
    assert tiers(read_document(FIELD / name, layout=stored)) == found


def test_openface_without_times_asks_for_the_frame_rate():
    path = FIELD / "openface_all_times_zero.csv"
    with pytest.raises(InputError, match=r"every timestamp is 0.*frame rate"):
        read_document(path)
    track = read_document(path, layout=TableLayout(frame_rate=25)).series["AU12_r"]
    assert (track.times[2], track.values[2]) == (0.08, 2.5)


@pytest.mark.parametrize("layout", [{}, {"time": "frameTimes"}])
def test_frame_times_are_seconds(layout):
    path = FORMATS.parent / "corpora/frame-times/a.csv"
    rows = [line.split(",") for line in path.read_text().splitlines()[1:]]
    first_off = next(float(time) for time, nod, _ in rows if nod == "0")
    nods = read_document(path, layout=TableLayout(**layout)).tiers["nod"].annotations
    assert nods[0] == (0, first_off, "1")


NOD = {"ann": [[1.2, 1.8, "nod"]]}
EXPORTS = {
    "BORIS 8 events, with modifiers and a point": (
        "Observation id,Observation duration,Time offset (s),FPS,Subject,Behavior,Modifier #1,"
        "Behavior type,Time,Image index,Comment\n"
        "d1,9,0,25,ann,gaze,up,START,1,25,\nd1,9,0,25,ann,gaze,left,START,2,50,\n"
        "d1,9,0,25,ann,gaze,up,STOP,3,75,unsure\nd1,9,0,25,ann,blink,,POINT,3.5,87,\n"
        "d1,9,0,25,ann,gaze,left,STOP,4,100,",
        {
            "ann": [[1, 3, "gaze"], [2, 4, "gaze"], [3.5, 3.5, "blink"]],
            "ann Modifier #1": [[1, 3, "up"], [2, 4, "left"]],
            "ann Comment": [[1, 3, "unsure"]],
        },
    ),
    "BORIS 7 events, with the status under no name": (
        "Start time\tnoon\t\t\t\t\nTime\tSubject\tBehavior\tComment\tStatus\t\n"
        "1.2\tann\tnod\t\t\tSTART\n1.8\tann\tnod\t\t\tSTOP",
        NOD,
    ),
    "BORIS with no subject": (
        "Time,Media file path,Behavior,Status\n1.2,a.mp4,nod,START\n1.8,a.mp4,nod,STOP",
        {"Behavior": NOD["ann"]},
    ),
    "BORIS aggregated, of two observations": (
        "Observation id,Start time,Duration,Subject,Behavior,Behavior type,Start (s),Stop (s),"
        "Duration (s)\nd1,10:00,5,ann,nod,STATE,1.2,1.8,0.6\nd2,11:00,5,ann,blink,POINT,3,NA,NA",
        {"d1 ann": NOD["ann"], "d2 ann": [[3, 3, "blink"]]},
    ),
    "The Observer": (
        '"Time_Absolute_hms";"Time_Relative_hmsf";"Time_Relative_f";"Time_Relative_sf";'
        '"Duration_sf";"Observation";"Event_Log";"Subject";"Behavior";"Event_Type"\n'
        "10:00:01;00:00:01.200;200;1,2;0,6;d1;log;ann;nod;State start\n"
        "10:00:01;00:00:01.800;800;1,8;0;d1;log;ann;nod;State stop",
        NOD,
    ),
    "The Observer without its stops": (
        "Time_Relative_sf,Duration_sf,Subject,Behavior,Event_Type\n1.2,0.6,ann,nod,State start",
        NOD,
    ),
    "any log of starts and stops": (
        "time,code,event\n1.2,nod,start\n1.8,nod,end",
        {"code": NOD["ann"]},
    ),
    "Datavyu, with columns side by side": (
        "head.ordinal,head.onset,head.offset,head.code,eye_gaze.ordinal,eye_gaze.onset,"
        "eye_gaze.offset,eye_gaze.at,\n1,1200,1800,nod,1,0,900,face,\n,,,,2,900,2500,away,",
        {"head.code": NOD["ann"], "eye_gaze.at": [[0, 0.9, "face"], [0.9, 2.5, "away"]]},
    ),
    "Datavyu's clock": (
        "ordinal,onset,offset,code\n1,00:00:01:200,00:00:01:800,nod",
        {"code": NOD["ann"]},
    ),
    "Montreal Forced Aligner": (
        "Begin,End,Label,Type,Speaker\n0.5,1,so,words,A\n0.5,0.7,S,phones,A",
        {"A words": [[0.5, 1, "so"]], "A phones": [[0.5, 0.7, "S"]]},
    ),
    "Whisper": (
        'start\tend\ttext\n0\t2200\t"Well, yes.\n2500\t9000\tGo on.',
        {"text": [[0, 2.2, '"Well, yes.'], [2.5, 9, "Go on."]]},
    ),
    "Praat": ("line\ttmin\ttier\ttext\ttmax\n1\t1.2\tann\tnod\t1.8", NOD),
    "CANDOR's Audiophile": (
        "turn_id,speaker,start,stop,utterance,interval,delta,questions,end_question,overlap,"
        "n_words\n0,p1,0.5,2,Are you there?,,1.5,1,True,False,3",
        {"p1 utterance": [[0.5, 2, "Are you there?"]]},
    ),
    "Switchboard's utterances": (
        'sw9001A-ms98-a-0001 0.0 0.8 so\nsw9001A-ms98-a-0002\t0.8   3.0\twe said "no to it\n'
        "sw9001A-ms98-a-0003 3.0 4.0 and then we all left",
        {"labels": [[0, 0.8, "so"], [0.8, 3, 'we said "no to it'], [3, 4, "and then we all left"]]},
    ),
    "a speaker, text and remarks without a header": (
        "0.5,2,A,we left,quiet\n2,2.5,B,oh,",
        {
            "A": [[0.5, 2, "we left"]],
            "A labels": [[0.5, 2, "quiet"]],
            "B": [[2, 2.5, "oh"]],
            "B labels": [],
        },
    ),
    "spaces everywhere": (
        "0.5 2 A we left\n2 2.5 B oh\n3 5 A at ten or so",
        {"A": [[0.5, 2, "we left"], [3, 5, "at ten or so"]], "B": [[2, 2.5, "oh"]]},
    ),
    "RTTM of two recordings": (
        ";; made up\nSPKR-INFO d1 1 <NA> <NA> <NA> unknown ann <NA>\n"
        "SPEAKER d1 1 1 2 <NA> <NA> ann <NA>\nSPEAKER d2 1 3 1 <NA> <NA> ann <NA>",
        {"d1 ann": [[1, 3, ""]], "d2 ann": [[3, 4, ""]]},
    ),
    "numbered rows without a header": (
        "1,1.2,1.8,nod\n2,3.5,4,nod",
        {"labels": [[1.2, 1.8, "nod"], [3.5, 4, "nod"]]},
    ),
    "ELAN's milliseconds and timecodes": (
        "ann\t\t1200\t00:00:01:05\t1800\t00:00:01:20\tnod",
        NOD,
    ),
    "ELAN's start and duration": (
        "ann\t\t1.2\t0.6\tnod\nann\t\t3.0\t0.5\tnod",
        {"ann": [[1.2, 1.8, "nod"], [3, 3.5, "nod"]]},
    ),
    "ELAN's end and duration": ("End Time - msec\tDuration - msec\tann\n1800\t600\tnod", NOD),
    "ELAN's PAL alone": (
        "Begin Time - PAL\tEnd Time - PAL\tann\n00:00:01:05\t00:00:01:20\tnod",
        NOD,
    ),
    "ELAN's PAL-50 alone": (
        "Begin Time - PAL-50\tDuration - PAL-50\tann\n00:00:01:10\t00:00:00:30\tnod",
        NOD,
    ),
    "ELAN's NTSC alone, which drops frames": (
        "Begin Time - NTSC\tEnd Time - NTSC\tann\n00:01:00:02\t00:10:00:00\ttalk",
        {"ann": [[round(1800 / 29.97, 6), round(17982 / 29.97, 6), "talk"]]},
    ),
    "ELAN's export of several files": (
        "ann\t\t1.2\t1.8\tnod\td1.eaf\t/x/d1.eaf\nann\t\t1.2\t1.8\tnod\td2.eaf\t/x/d2.eaf",
        {"d1.eaf ann": NOD["ann"], "d2.eaf ann": NOD["ann"]},
    ),
    "labels under name": ("start,end,name\n1.2,1.8,nod", {"name": NOD["ann"]}),
    "a unit on the end alone": ("start,end_ms,ann\n1200,1800,nod", NOD),
    "thousands set apart": ("onset_ms,dur,ann\n1\u202f200,600,nod", NOD),
    "two units": ("onset_ms,dur,ann\n1200,0.6,nod", NOD),
    "a last word that is no total": (
        "word,start,end\nthe,1,1.5\ntotal,1.5,2",
        {"word": [[1, 1.5, "the"], [1.5, 2, "total"]]},
    ),
    "an hour in phases": (
        "start,end,phase\n0,1800,story\n1800,3600,debate",
        {"phase": [[0, 1800, "story"], [1800, 3600, "debate"]]},
    ),
    "an hour by the clock": (
        "start,end,phase\n00:05:00,00:30:00,story\n00:35:00,01:10:00,debate",
        {"phase": [[300, 1800, "story"], [2100, 4200, "debate"]]},
    ),
}


@pytest.mark.parametrize(("text", "expected"), EXPORTS.values(), ids=EXPORTS)
def test_exports(document, text, expected):
    assert tiers(document(text)) == expected


WORDS = "".join(f"w{n},{n}.5,{n + 1}\n" for n in range(30))


@pytest.mark.parametrize(
    ("text", "question", "answer", "first"),
    [
        ("start,t2,code\n1,2,a\n1,3,b\n1,4,c", "every row of “start”", {"start": "t2"}, [2, 2]),
        (
            "start,end,code\n1500.5,2000.5,nod",
            "“nod” would usually last 500 s",
            {"unit": "ms"},
            [1.5005, 2.0005],
        ),
        ("start,end,code\n1.5,502,nod", "would usually last", {"unit": "s"}, [1.5, 502]),
        ("start,end,code\n50,60,a\n29000,29012,a", "or frames", {"frame_rate": 25}, [2, 2.4]),
        (
            "start,end,code\n0:12:00,0:13:00,a\n6:05:00,6:06:00,a",
            "Excel",
            {"unit": "m:ss"},
            [12, 13],
        ),
        ("start,end,code\n0.0001,0.00011,a", "days", {"unit": "days"}, [8.64, 9.504]),
        ("start,end,code\n10:00:01,10:00:02,a", "times of day", {"unit": "s"}, [36001, 36002]),
        (
            "a\t\t00:00:01:05\t00:00:01:20\tx",
            "timecode; what is the frame rate",
            {"frame_rate": 25},
            [1.2, 1.8],
        ),
        ("time,code\n1.2,nod\n5,nod\n19.5,nod", "unevenly spaced", {"start": "time"}, [1.2, 1.2]),
        ("tier,start,end\n" + WORDS, "30 tiers of 30 rows", {"labels": "tier"}, [0.5, 1]),
        ("tier,start,end\n" + WORDS, "30 tiers of 30 rows", {"tier": "tier"}, [0.5, 1]),
        ("von,bis,code\n1,2,a\n3,4,a", "“von” and “bis”", {"start": "von", "end": "bis"}, [1, 2]),
        (
            "".join(f"0.{n},{n % 2}.0,a\n" for n in range(9)),
            "evenly spaced; is each the time of a frame",
            {"time": "column 1"},
            [0.1, 0.2],
        ),
        (
            "start,end,code\n" + "".join(f"{n}00,{n}12,nod\n" for n in range(1, 6)),
            "usually last 12 s",
            {"frame_rate": 25},
            [4, 4.48],
        ),
        ("start_ms;end_ms\n1.500;2.000", "thousands separator", {"unit": "s"}, [1.5, 2]),
        ("wann,code\n1,a", "no column of times", {"start": "wann"}, [1, 1]),
    ],
)
def test_nonsense_is_a_question_that_an_answer_settles(document, text, question, answer, first):
    with pytest.raises(InputError, match=question):
        document(text)
    assert next(iter(tiers(document(text, **answer)).values()))[0][:2] == first


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("0.1,0.2,nod\nstart,end,code\n1,2,nod", "line 1: not read, being above"),
        ("start,end,code\n# 0.1,0.2,nod\n1,2,nod", "line 2: not read, being a comment"),
        ("start,end,code\n1,2,a\nstart,end,code\n1,2,b", "line 3: the header is repeated"),
        ("code,start,end\na,1,2\nTotal,,1", "line 3: not read, being a total"),
        ("start,end,head,gaze\n1,2,nod,\n3,4,,\n5,6,,", "lines 3, 4: in no tier"),
        ("1\t2\tnod\n\\\t100\t900", "line 2: not read, being a frequency range"),
        ("time,code,status\n1,a,START\n2,a,START\n3,a,STOP", "line 2: a start that never stops"),
        ("time,code,status\n1,a,START\n2,a,STOP\n3,a,STOP", "line 4: not read, being a stop"),
    ],
)
def test_a_row_that_is_in_no_tier_is_noted(document, text, note):
    (found,) = document(text).notes
    assert found.startswith(note)


def test_a_word_that_is_also_a_columns_name_heads_nothing(document):
    found = document(",start,end,word\n0,1,1.5,we\n1,1.5,2,start", start="start")
    assert tiers(found)["word"] == [[1, 1.5, "we"], [1.5, 2, "start"]]


def test_a_time_too_large_to_count_with_is_named(document):
    with pytest.raises(InputError, match="line 2: “1e999” is not a time"):
        document("start,end,code\n1,1e999,a")


def test_numbers_that_are_no_times_do_not_stop_a_table_being_skipped(document):
    with pytest.raises(NotAnnotations):
        document('who,age,pay\nann,30,"1,200"\nben,41,900')


def test_a_title_needs_no_note(document):
    assert document("Coding of 2024\n\nstart,end,code\n1,2,nod").notes == []


def workbook(path, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_no_sheet_is_lost_in_silence(tmp_path):
    header = ["start", "end", "code"]
    sheets = {"d1": [header, ["0:01", 2, "a"]], "d2": [header, ["0:03", 4, "b"]], "key": [["a"]]}
    path = workbook(tmp_path / "a.xlsx", sheets)
    one = read_document(path, layout=TableLayout(sheet="d2"))
    assert tiers(one) == {"code": [[3, 4, "b"]]}
    assert one.notes == ["sheets that were not read: “d1”, “key”"]
    every = read_document(path, layout=TableLayout(sheet="*"))
    assert tiers(every) == {"d1 code": [[1, 2, "a"]], "d2 code": [[3, 4, "b"]]}
    assert every.notes == ["sheets that were not read: “key”"]


def test_minutes_that_excel_took_for_hours_may_pass_a_day(tmp_path):
    late = [datetime.timedelta(hours=25, minutes=10), datetime.datetime(1900, 1, 1, 1, 12), "a"]
    rows = [["start", "end", "code"], [datetime.time(6, 5), datetime.time(6, 7), "a"], late]
    path = workbook(tmp_path / "a.xlsx", {"d": rows})
    with pytest.raises(InputError, match="Excel"):
        read_document(path)
    assert tiers(read_document(path, layout=TableLayout(unit="m:ss"))) == {
        "code": [[365, 367, "a"], [1510, 1512, "a"]]
    }
