import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmde_core.annotations.elan import write_elan
from lmde_core.annotations.readers import READERS, read_document, suffix
from lmde_core.annotations.textgrid import write_textgrid
from lmde_core.annotations.tiers import Annotation
from lmde_core.errors import InputError
from tests.support import FORMATS, PUBLIC

CAUSES = {
    "eaf_truncated.eaf": "line 9: the XML is incomplete",
    "eaf30_internal_entity.eaf": "entity declarations",
    "tg_truncated.TextGrid": "cut off",
}
# Praat never groups thousands, so these commas are unambiguous and are read, not refused.
OUR_CHOICES = {
    "tg_decimal_commas.TextGrid": {"tiers": {"A": [[0.5, 1.5, "hello"]], "B": [[2, 3, "yes"]]}}
}
CASES = [
    pytest.param(folder / name, OUR_CHOICES.get(name, expected), id=name)
    for folder in (FORMATS, FORMATS / "policy", PUBLIC)
    if folder.exists()
    for name, expected in json.loads((folder / "expected.json").read_text("utf-8")).items()
    if suffix(name) in READERS
]


def tiers_of(path):
    return {name: tier.annotations for name, tier in read_document(path).tiers.items()}


@pytest.mark.parametrize(("path", "expected"), CASES)
def test_sample_files(path, expected):
    if "error" in expected:
        with pytest.raises(InputError, match=CAUSES[path.name]):
            read_document(path)
    elif "counts" in expected:
        assert {name: len(tier) for name, tier in tiers_of(path).items()} == expected["counts"]
    else:
        assert tiers_of(path) == {
            name: [pytest.approx(tuple(row), abs=1e-6) for row in rows]
            for name, rows in expected["tiers"].items()
        }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("extension", ["eaf", "TEXTGRID"])
def test_any_encoding_and_line_ending(tmp_path, encoding, newline, extension):
    tiers = {"tête": [Annotation(0.5, 1.5, 'très "bien" – ça')], "empty": []}
    path = tmp_path / f"a.{extension}"
    write_elan(path, tiers) if extension == "eaf" else write_textgrid(path, tiers, 4)
    path.write_text(path.read_text("utf-8"), encoding, newline=newline)
    assert tiers_of(path) == tiers


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("xmax = 1.5", "xmax = 0.25", "ends before it starts"),
        ("xmax = 1.5", "xmax = 1e9", "past the limit of 12 hours"),
        ("xmax = 1.5", "xmax = 1.5.2", r"line \d+: expected a number, found “1.5.2”"),
        ("size = 3 \nitem", "size = 2 \nitem", "more follows than the declared sizes"),
    ],
)
def test_damaged_textgrids_name_the_cause(tmp_path, old, new, cause):
    text = (FORMATS / "tg_utf8bom_points.TextGrid").read_text("utf-8")
    assert old in text
    (tmp_path / "a.TextGrid").write_text(text.replace(old, new), "utf-8")
    with pytest.raises(InputError, match=cause):
        read_document(tmp_path / "a.TextGrid")


SAMPLES = sorted(path for path in FORMATS.rglob("*") if suffix(path.name) in READERS)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
@given(place=st.floats(0, 1), length=st.integers(0, 30), junk=st.binary(max_size=4))
def test_damage_is_read_or_refused_but_never_crashes(tmp_path_factory, sample, place, length, junk):
    data = sample.read_bytes()
    at = int(place * len(data))
    path = tmp_path_factory.getbasetemp() / sample.name
    path.write_bytes(data[:at] + junk + data[at + length :])
    try:
        tiers = tiers_of(path)
    except InputError:
        return
    assert all(start <= end for tier in tiers.values() for start, end, _ in tier)
