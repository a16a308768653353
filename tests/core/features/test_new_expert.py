"""The manual's expert, dropped into a copy of the core."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from lmde_core.errors import InputError
from lmde_core.features.experts import EXPERTS
from lmde_core.study.predictor import Predictor
from lmde_core.study.recipes import changed
from lmde_core.study.spec import Spec
from lmde_core.version import files_used_by
from tests.support import QUICK_SETTINGS, ROOT

PROGRAM = """
import json, sys
from pathlib import Path
from lmde_cli.main import main
from lmde_core.study.predictor import Predictor

corpus = sys.argv[1]
sys.argv[1:] = ["run", corpus, "--spec", "spec.json", "--out", "out", "--workers", "1"]
main()
sys.argv[1:] = ["predict", "out/model.lmde", corpus, "--out", "predicted"]
main()
spaces = [each.space for each in Predictor.load(Path("out/model.lmde")).models.values()]
blocks = [block for space in spaces if space for block in space.blocks]
cues = {block.cues for block in blocks if block.design.name == "tempo"}
Path("cues.json").write_text(json.dumps(sorted(cues)))
"""


def test_the_manuals_expert_is_trained_reported_and_applied(tmp_path, small_corpus):
    manual = (ROOT / "docs/programming.md").read_text("utf-8")
    code = re.search(r"## Adding an expert\n.*?```python\n(.*?)```", manual, re.S)[1]
    shutil.copytree(ROOT / "lmde_core", tmp_path / "core/lmde_core")
    (tmp_path / "core/lmde_core/features/experts/tempo.py").write_text(code, "utf-8")
    settings = {
        "models": ["lmde", "lmde-live", "experts"],
        "experts": ["visual", "tempo"],
        "protocol": "held-out",
    }
    (tmp_path / "spec.json").write_text(json.dumps(QUICK_SETTINGS | settings))
    subprocess.run(
        [sys.executable, "-c", PROGRAM, str(small_corpus)],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path / "core"), str(ROOT)])},
        check=True,
    )

    results = json.loads((tmp_path / "out/results.json").read_text("utf-8"))
    assert results["models"]["tempo"]["scores"]["upa"] > 0
    assert "acceleration" in {feature["cue"] for feature in results["rankings"]["tempo"]["top"]}
    report = (tmp_path / "out/report.html").read_text("utf-8")
    assert "Cues in how fast the speaker talks." in report
    assert "visual and tempo cues" in report
    offline, live = ["acceleration", "acceleration (no value)", "long word"], ["long word"]
    cues = json.loads((tmp_path / "cues.json").read_text())
    assert offline in cues
    assert live in cues
    assert len(list((tmp_path / "predicted").glob("*.csv"))) == 8

    with pytest.raises(InputError, match=r"model\.lmde: the expert “tempo” is not installed"):
        Predictor.load(tmp_path / "out/model.lmde")


@pytest.mark.parametrize("settings", [{"experts": ["gone"]}, {"encodings": {"gone": "binary"}}])
def test_a_spec_cannot_name_an_expert_that_is_not_installed(settings):
    with pytest.raises(InputError, match="the expert “gone” is not installed; there are prosody"):
        changed(Spec(), settings)


def test_the_key_of_an_extraction_covers_every_experts_file():
    used = files_used_by("lmde_core.study.steps.extract")
    for expert in EXPERTS.values():
        assert ROOT.joinpath(*expert.cues.__module__.split(".")).with_suffix(".py") in used
