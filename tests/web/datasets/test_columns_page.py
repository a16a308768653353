import pytest
from django.urls import reverse

from tests.core.annotations.test_table_layouts import EXPECTED, EXPORTS, FIELD, workbook
from tests.web.conftest import initial


@pytest.fixture
def answer(client, broker):
    """Save the columns page of a dataset's one table, and give the entry that results."""

    def answer(dataset, **changes):
        url = reverse("table", args=[dataset.pk, entry_of(dataset).digest])
        sent = initial(client.get(url).context["form"]) | changes
        assert client.post(url, sent).status_code == 302
        broker.drain()
        return entry_of(dataset)

    return answer


def entry_of(dataset):
    dataset.refresh_from_db()
    (entry,) = (entry for entry in dataset.corpus().entries if entry.table)
    return entry


def test_saving_the_page_untouched_changes_nothing(upload, answer):
    contents = [(FIELD / name).read_bytes() for name in EXPECTED]
    contents.append(b"speaker,start,end,code\nA,1.5,2,nod\n,3.5,4,nod\nB,5.5,6,nod\n,7.5,8,nod")
    for content in contents + [text.encode() for text, _ in EXPORTS.values()]:
        dataset = upload({"d.txt": content})
        before = entry_of(dataset)
        after = answer(dataset)
        assert after.table.given.names_every_column
        assert (after.problem, after.parts) == ("", before.parts), content


def test_a_workbook_keeps_its_sheet_through_further_questions(client, upload, answer, tmp_path):
    sheets = {"key": [["a"]], "nods": [["start", "onset", "end", "code"], [1, 500, 900, "a"]]}
    dataset = upload({"d.xlsx": workbook(tmp_path / "d.xlsx", sheets).read_bytes()})
    page = client.get(reverse("table", args=[dataset.pk, entry_of(dataset).digest])).text
    assert '<option value="nods">' in page
    assert "which is it?" in answer(dataset, sheet="nods").problem
    assert "milliseconds" in answer(dataset, **{"column-1": "start"}).problem
    entry = answer(dataset, unit="ms")
    assert (entry.problem, entry.table.taken.sheet, entry.parts[""].last_end) == ("", "nods", 0.9)
    assert answer(dataset, sheet="key").table.header == ("column 1",)


def test_openface_is_given_its_frame_rate_on_the_page_or_in_the_toml(upload, answer):
    files = {"d.csv": (FIELD / "openface_all_times_zero.csv").read_bytes()}
    dataset = upload(files)
    assert "frame rate" in entry_of(dataset).problem
    assert answer(dataset, frame_rate=25).parts[""].last_end == 0.2
    assert answer(dataset).parts[""].last_end == 0.2
    dataset = upload(files | {"dataset.toml": b"[[tables]]\ncolumns.frame_rate = 10"})
    assert entry_of(dataset).parts[""].last_end == 0.5


def test_a_table_without_a_known_time_column_can_be_answered(upload, answer):
    dataset = upload({"d.csv": b"wann;was\n1,5;nod"})
    assert entry_of(dataset).kind == "skipped"
    assert answer(dataset, **{"column-0": "start"}).parts[""].last_end == 1.5
