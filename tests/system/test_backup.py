import json
import os
import shutil
import zipfile

import pytest

from lmde_core import Listener
from lmde_core.live.listener import predict_live
from lmde_core.study.predictor import Predictor
from tests.support import QUICK_SETTINGS, ROOT, recordings_at
from tests.system.client import User
from tests.system.processes import Site

# What each release stored. Add to these; never change them.
RELEASES = sorted((ROOT / "tests/data/releases").glob("*/"))


def tables(backup):
    with zipfile.ZipFile(backup) as archive:
        return {
            name: [json.loads(line) for line in archive.read(name).splitlines()]
            for name in archive.namelist()
            if name.startswith("tables/") and not name.endswith(("Run.jsonl", "Job.jsonl"))
        }


def test_backup_wipe_restore_check(tmp_path, services, archive, undisturbed):
    """From SQLite, into SQLite and into PostgreSQL."""
    backup, again = tmp_path / "backup.zip", tmp_path / "again.zip"
    with Site(tmp_path / "old") as old:
        user = User(old.url, old.link)
        dataset = user.upload(archive)
        [finished] = user.queue(dataset, settings=QUICK_SETTINGS)
        user.scores(finished)
    with Site(tmp_path / "old", workers=0) as old:
        user.url = old.url
        [waiting] = user.queue(dataset, settings=QUICK_SETTINGS)
        assert old.lmde("backup", backup).returncode == 0
        assert "in use" in old.lmde("restore", backup).stderr
        assert "is not a backup" in old.lmde("backup", archive).stderr
    assert backup.stat().st_mode & 0o077 == 0
    shutil.rmtree(old.data)

    new = Site(tmp_path / "new", services)
    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-100])
    assert "damaged" in new.lmde("restore", tmp_path / "cut.zip").stderr
    assert new.lmde("restore", backup).returncode == 0
    assert "0 missing, 0 corrupt, 0 orphaned" in new.lmde("check").stdout
    new.lmde("backup", again)
    assert tables(again) == tables(backup)
    with new:
        user.url = new.url
        assert user.scores(finished) == user.scores(waiting) == undisturbed
        assert user.upload(archive) > dataset

    gone, changed, *_ = sorted(new.data.glob("storage/projects/*/files/*"))
    gone.rename(orphan := gone.with_name("0" * 64))
    changed.write_text("x")
    (foreign := new.data / "storage/projects/99").mkdir()
    for path in (orphan, foreign):
        os.utime(path, (0, 0))
    found = new.lmde("check", "--clean")
    expected = {
        f"missing: {gone}",
        f"corrupt: {changed}",
        f"orphaned: {orphan}",
        f"orphaned: {foreign}",
    }
    assert (found.returncode, set(found.stdout.splitlines())) == (1, expected)
    whole = again.read_bytes()
    assert "again.zip.incomplete" in new.lmde("backup", again).stderr
    assert again.read_bytes() == whole
    shutil.copy(orphan, gone)
    new.lmde("check", "--clean")
    assert (orphan.exists(), foreign.exists()) == (False, True)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
@pytest.mark.parametrize("form", ["backup", "data"])
def test_a_released_installation_opens(tmp_path, release, form):
    site = Site(tmp_path, workers=1)
    if form == "backup":
        assert site.lmde("restore", release / "backup.zip").returncode == 0
    else:
        shutil.unpack_archive(release / "data.zip", site.data)
    with site:
        user = User(site.url, site.link)
        expected = json.loads((release / "expected.json").read_text())
        assert user.scores(1)["lmde"]["scores"]["upa"] == expected["upa"]
        pages = ["", "timeline/", "timeline/?rows", "apply/", "files/report.html"]
        for path in [*(f"/experiments/1/{page}" for page in pages), "/datasets/1/run/?like=1"]:
            assert user.get(path).status_code == 200, path
        assert "lmde" in user.scores(*user.queue(1, settings=QUICK_SETTINGS))
    assert site.lmde("check").returncode == 0


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_model_predicts_as_it_did(release):
    expected = json.loads((release / "expected.json").read_text())
    recording = recordings_at(release / "corpus.zip")["story01"]
    for name in ("default", "paper"):
        predictor = Predictor.load(release / f"{name}.lmde")
        assert predictor.predict(recording).frames.tolist() == expected[name] != []
    predictor = Predictor.load(release / "default.lmde")
    assert predict_live(predictor, recording).frames.tolist() == expected["live"] != []
    assert len(Listener(release / "default.lmde").advance(1.0)) == 24
