"""The sample files, each with its expected result."""

import json

import pytest

from tests.support import FORMATS, PUBLIC

CAUSES = {
    "csv_end_before_start.csv": r"line \d: the end is before the start",
    "eaf_truncated.eaf": "line 9: the XML is incomplete",
    "eaf30_internal_entity.eaf": "entity declarations",
    "openface_decimal_commas.csv": "line 2: .* decimal commas",
    "tg_truncated.TextGrid": "cut off",
}
# Praat never groups thousands, so these commas are unambiguous and are read, not refused.
_OUR_CHOICES = {
    "tg_decimal_commas.TextGrid": {"tiers": {"A": [[0.5, 1.5, "hello"]], "B": [[2, 3, "yes"]]}}
}
CASES = [
    pytest.param(folder / name, _OUR_CHOICES.get(name, expected), id=name)
    for folder in (FORMATS, FORMATS / "policy", PUBLIC)
    if folder.exists()
    for name, expected in json.loads((folder / "expected.json").read_text("utf-8")).items()
]
