import re

import pytest

from lmde_core.features.settings import CueSettings
from lmde_core.study.spec import Spec
from tests.support import ROOT

EXAMPLES = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page in sorted((ROOT / "docs").glob("*.md"))
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_the_manuals_examples_run(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "assert " in code
    exec(code, {})


def test_the_manual_lists_every_setting():
    page = (ROOT / "docs/experiments.md").read_text("utf-8")
    page += (ROOT / "docs/cues.md").read_text("utf-8")
    assert [
        name for name in Spec.model_fields | CueSettings.model_fields if f"`{name}`" not in page
    ] == []


def test_the_developers_guide_names_files_that_exist():
    guide = (ROOT / "docs/development.md").read_text("utf-8")
    files = [path.as_posix() for top in ("lmde_core", "webapp") for path in (ROOT / top).rglob("*")]
    named = re.findall(r"`([\w/]+\.py|(?:lmde_core|webapp)/[\w/]+?)/?`", guide)
    assert len(named) > 20
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []
