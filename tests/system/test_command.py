import csv
import json
import os
import shutil
import subprocess
import sys
import urllib.request

import pytest

from lmde_core.annotations.formats.elan import read_elan
from tests.support import FORMATS, QUICK, ROOT
from tests.system.processes import LMDE, Site


def lmde(*arguments):
    return subprocess.run([*LMDE, *arguments], capture_output=True, text=True)


def test_inspect_prints_json():
    printed = lmde("inspect", FORMATS / "tg_latin1.TextGrid", "--json").stdout
    assert json.loads(printed) == {"tiers": {"A": [[0.5, 1.5, "très bien, señor"]]}}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["inspect", FORMATS / "eaf_truncated.eaf"], "eaf_truncated.eaf: line 9: the XML"),
        (["inspect", "absent.eaf"], "absent.eaf: No such file"),
        (["run", "absent", "--out", "o"], "absent: no such folder"),
        (["run", FORMATS, "--out", "o"], "--skip-bad-files"),
        (["run", FORMATS / "tg_latin1.TextGrid", "--out", "o"], "dataset.toml must say"),
        (["run", FORMATS, "--out", "o", "--recipe", "soup"], "no recipe is named"),
        (["run", FORMATS, "--out", "o", "--spec", FORMATS / "expected.json"], "unknown key"),
        (["predict", FORMATS / "README.md", FORMATS, "--out", "o"], "not an LMDE model"),
    ],
)
def test_a_refusal_is_one_line(arguments, cause):
    result = lmde(*arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert cause in result.stderr


def test_reading_and_serving_never_import_numba():
    script = (
        "import sys, django, lmde_core; assert 'numpy' not in sys.modules; django.setup();"
        "import lmde_cli.inspection, webapp.urls, workers.tasks, workers.__main__ as worker;"
        "assert 'numba' not in sys.modules; worker.load_solvers(); assert 'numba' in sys.modules"
    )
    environment = {**os.environ, "DJANGO_SETTINGS_MODULE": "webapp.settings"}
    assert subprocess.run([sys.executable, "-c", script], env=environment).returncode == 0


def test_a_built_wheel_runs_predicts_and_serves(tmp_path, small_corpus):
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info")
    )
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run(build, cwd=source, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "installed", "zip")
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "installed")}

    def installed(*arguments, check=True):
        return subprocess.run([*LMDE, *arguments], env=environment, cwd=tmp_path, check=check)

    (tmp_path / "spec.json").write_text(QUICK.model_dump_json())
    installed("run", small_corpus, "--spec", "spec.json", "--out", "run")
    assert list((tmp_path / "installed").rglob("*.nbi")), "the checkout ran instead of the wheel"
    installed("predict", "run/model.lmde", small_corpus, "--out", "nods")
    with (tmp_path / "nods/story01.csv").open() as stream:
        times = [float(row["time"]) for row in csv.DictReader(stream) if row["predicted"] == "1"]
    [tier] = read_elan(tmp_path / "nods/story01.eaf").tiers.values()
    assert times
    assert [nod.start for nod in tier.annotations] == pytest.approx(times, abs=1e-3)

    before = (small_corpus / "story01.eaf").read_bytes()
    assert installed(
        "predict", "run/model.lmde", small_corpus, "--out", small_corpus, check=False
    ).returncode
    assert (small_corpus / "story01.eaf").read_bytes() == before

    with Site(tmp_path, environment) as site:
        for path in ("sign-in/", "static/lmde.css", "static/upload.js", "static/icon.svg"):
            assert urllib.request.urlopen(f"{site.url}/{path}").status == 200


def test_live_predictions_have_a_row_a_frame(tmp_path):
    release = ROOT / "tests/data/releases/0.1.0"
    arguments = [release / "corpus.zip", "--out", tmp_path, "--live"]
    assert "no live model" in lmde("predict", release / "paper.lmde", *arguments).stderr
    assert "Wrote live predictions" in lmde("predict", release / "default.lmde", *arguments).stdout
    with (tmp_path / "story01.csv").open() as stream:
        nods = [n for n, row in enumerate(csv.DictReader(stream)) if row["predicted"] == "1"]
    assert nods == json.loads((release / "expected.json").read_text())["live"]
