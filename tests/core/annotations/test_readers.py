import json

import numpy as np
import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmde_core.annotations.formats.elan import write_elan
from lmde_core.annotations.formats.json_tiers import as_json
from lmde_core.annotations.formats.textgrid import write_textgrid
from lmde_core.annotations.readers import is_readable, read_document
from lmde_core.annotations.tiers import Annotation
from lmde_core.errors import InputError
from tests.samples import CASES, CAUSES
from tests.sounds import RATE, voiced
from tests.support import FORMATS


def tiers_of(path):
    return {name: tier.annotations for name, tier in read_document(path).tiers.items()}


@pytest.mark.parametrize(("path", "expected"), CASES)
def test_sample_files(path, expected):
    if "error" in expected:
        with pytest.raises(InputError, match=CAUSES[path.name]):
            read_document(path)
        return
    found = json.loads(json.dumps(as_json(read_document(path))))
    if "counts" in expected:
        assert {name: len(tier) for name, tier in found["tiers"].items()} == expected["counts"]
    elif "rows" in expected:
        track = found["series"]["AU12_r"]
        assert (len(track), track[-1][0]) == (expected["rows"], expected["last_timestamp"])
    elif "series" in expected:
        assert found["series"].items() >= expected["series"].items()
    else:
        assert found["tiers"] == {
            name: [pytest.approx(row, abs=1e-6) for row in rows]
            for name, rows in expected["tiers"].items()
        }


def test_whisperx_speakers_get_tiers_of_their_own(tmp_path):
    words = [
        {"word": "so", "start": 0, "end": 1},
        {"word": "yeah", "start": 1, "end": 2, "speaker": "B"},
    ]
    segment = {"start": 0, "end": 2, "text": "so yeah", "speaker": "A", "words": words}
    (tmp_path / "a.json").write_text(json.dumps({"segments": [segment]}))
    tiers = tiers_of(tmp_path / "a.json")
    assert (tiers["A words"], tiers["B words"]) == ([(0, 1, "so")], [(1, 2, "yeah")])


@pytest.mark.parametrize("analysis", ["to_pitch", "to_intensity"])
def test_praats_own_tracks(tmp_path, analysis):
    track = getattr(parselmouth.Sound(voiced(np.full(RATE, 200.0)), RATE), analysis)()
    name = analysis.removeprefix("to_")
    for save in (track.save_as_text_file, track.save_as_short_text_file):
        save(str(tmp_path / f"a.{name}"))
        series = read_document(tmp_path / f"a.{name}").series[name]
        values = track.selected_array["frequency"] if name == "pitch" else track.values[0]
        assert series.times == pytest.approx(track.xs())
        assert series.values == pytest.approx(values)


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


SAMPLES = sorted(p for p in FORMATS.rglob("*") if is_readable(p.name) and p.stem != "expected")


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
