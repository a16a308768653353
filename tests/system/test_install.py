"""The wheel outside the checkout, at both ends of the ranges that pyproject.toml declares."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest

from tests.support import QUICK, QUICK_SETTINGS, ROOT
from tests.system.client import User
from tests.system.processes import Site, free_port
from tests.talk import SETTINGS, write_recordings

pytestmark = pytest.mark.install

PACKAGES = ("lmde_cli", "lmde_core", "webapp", "workers")
UV = [sys.executable, "-m", "uv", "--quiet", "--no-python-downloads"]
NO_CHECKOUT = {"PYTHONPATH": "", "DJANGO_SETTINGS_MODULE": "webapp.settings"}


def claimed_pythons():
    claim = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    oldest, beyond = re.fullmatch(r">=3\.(\d+),<3\.(\d+)", claim).groups()
    return {"oldest": f"3.{oldest}", "newest": f"3.{int(beyond) - 1}"}


def run(*command, cwd):
    subprocess.run(command, cwd=cwd, env=os.environ | NO_CHECKOUT, check=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    leftovers = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build")
    source = shutil.copytree(ROOT, folder / "source", ignore=leftovers)
    run(*UV, "build", "--wheel", "--out-dir", folder, cwd=source)
    return next(folder.glob("*.whl"))


@pytest.fixture(
    scope="module",
    params=[pytest.param(end, marks=pytest.mark.xdist_group(end)) for end in ("newest", "oldest")],
)
def installed(request, wheel, tmp_path_factory):
    """The `bin` folder of a fresh environment, made without the pins and without a compiler."""
    folder, python = tmp_path_factory.mktemp(request.param), claimed_pythons()[request.param]
    if subprocess.run([*UV, "python", "find", python], cwd=folder).returncode:
        pytest.skip(f"Python {python} is not installed")
    run(*UV, "venv", "--python", python, cwd=folder)
    install = [*UV, "pip", "install", "--python", ".venv", "--only-binary", ":all:"]
    if request.param == "oldest":
        run(*install, "--resolution", "lowest-direct", "-r", ROOT / "pyproject.toml", cwd=folder)
    run(*install, wheel, "pytest", "pytest-django", "hypothesis", cwd=folder)
    return folder / ".venv/bin"


@pytest.fixture(scope="module")
def recordings(small_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings") / "talk"
    write_recordings(small_corpus, folder)
    (folder / "dataset.toml").write_text(f'language = "en"\n{SETTINGS}')
    return folder


def check_that_the_voice_predicts(models):
    assert models["prosody"]["scores"]["upa"] > 1.5 * models["chance"]["scores"]["upa"]


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    files = [path for package in PACKAGES for path in (ROOT / package).rglob("*") if path.is_file()]
    wanted = {str(path.relative_to(ROOT)) for path in files if "__pycache__" not in path.parts}
    with zipfile.ZipFile(wheel) as archive:
        assert wanted - set(archive.namelist()) == set()


def test_its_libraries_read_recordings_and_annotations(installed, tmp_path):
    shutil.copytree(ROOT / "tests", tmp_path / "tests")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    chosen = ["tests/core/media"]
    chosen += [f"tests/core/annotations/test_{name}.py" for name in ("readers", "tables")]
    run(installed / "pytest", "--quiet", "--ds", "tests.settings", *chosen, cwd=tmp_path)


def test_the_command_learns_from_audio(installed, recordings, tmp_path):
    (tmp_path / "spec.json").write_text(QUICK.model_dump_json())
    run(installed / "lmde", "run", recordings, "--spec", "spec.json", "--out", "out", cwd=tmp_path)
    check_that_the_voice_predicts(json.loads((tmp_path / "out/results.json").read_text())["models"])
    run(installed / "lmde", "predict", "out/model.lmde", recordings, "--out", "nods", cwd=tmp_path)
    assert (tmp_path / "nods/story01.eaf").exists()


def test_the_site_learns_from_audio(installed, recordings, services, tmp_path):
    archive = shutil.make_archive(tmp_path / "talk", "zip", recordings)
    command = [installed / "lmde", "up", "--workers", "1", "--port", str(free_port())]
    with Site(tmp_path, services | NO_CHECKOUT, command=command) as site:
        user = User(site.url, site.link)
        dataset = user.read(user.send(archive))
        assert (len(dataset["sessions"]), dataset["problems"]) == (8, {})
        [experiment] = user.queue(dataset["id"], settings=QUICK_SETTINGS)
        check_that_the_voice_predicts(user.scores(experiment, 240))

        for page in (f"/datasets/{dataset['id']}/", f"/experiments/{experiment}/"):
            response = user.get(page)
            assert response.status_code == 200
            for script in re.findall(r'(?:src|href)="(/static/.*?)"', response.text):
                assert user.get(script).status_code == 200
        wave = (recordings / "story01.wav").read_bytes()
        address = f"/datasets/{dataset['id']}/files/{hashlib.sha256(wave).hexdigest()}/?play"
        part = user.session.get(site.url + address, headers={"Range": "bytes=100-199"})
        assert (part.status_code, part.content) == (206, wave[100:200])
