"""Each fault ends in the scores of an undisturbed run, or in a failure that says why."""

import os
import re
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

from tests.support import QUICK_SETTINGS
from tests.system.client import User
from tests.system.processes import Site, wait_until

rare = pytest.mark.rare
TIMEOUT = 3
STEP, STORED_FILE = ".npz", "draft"


class Lab:
    """A site with one uploaded corpus, whose workers can be made to wait or die in mid-step."""

    def __init__(self, folder, services, archive):
        self.folder, self._archive = folder, archive
        environment = {
            "LMDE_JOB_TIMEOUT": str(TIMEOUT),
            "LMDE_VISIBILITY_TIMEOUT": "1",
            "LMDE_LOG_LEVEL": "INFO",
            "PYTHONPATH": str(Path(__file__).parent / "saboteur"),
            "SABOTAGE": str(folder),
        }
        self.site = Site(folder, environment | services)

    def sign_in(self):
        self.user = User(self.site.url, self.site.link)
        self.dataset = self.user.upload(self._archive)

    def queue(self):
        return self.user.queue(self.dataset, settings=QUICK_SETTINGS)[0]

    @contextmanager
    def held(self, at=STEP, start=None):
        """Yields what was started, once a worker waits in the middle of it."""
        (self.folder / "hold").write_text(at)
        started = (start or self.queue)()
        wait_until(self.waiting)
        yield started
        (self.folder / "hold").unlink()

    def waiting(self):
        return [int(path.name.removeprefix("held-")) for path in self.folder.glob("held-*")]

    def django(self, code):
        script = f"from lmde_cli.server import set_up; set_up(False); {code}"
        return subprocess.check_output([sys.executable, "-c", script], env=self.site.environment)

    def starts(self):
        return Counter(re.findall(r"job (\d+) .* started", self.site.log.read_text()))

    def assert_sound(self):
        """No job is left under way, and no stored file is missing or half written."""
        left = "Job.objects.exclude(state__in=['done', 'dropped']).count()"
        assert int(self.django(f"from webapp.jobs.models import Job; print({left})")) == 0
        assert self.site.lmde("check").returncode == 0


@pytest.fixture
def lab(tmp_path, services, archive):
    lab = Lab(tmp_path, services, archive)
    with lab.site:
        lab.sign_in()
        yield lab
        lab.assert_sound()


def test_a_worker_is_killed_in_mid_step(lab, undisturbed):
    with lab.held() as experiment:
        os.kill(lab.waiting()[0], signal.SIGKILL)
    assert lab.user.scores(experiment) == undisturbed
    assert max(lab.starts().values()) == 2


def test_every_task_is_delivered_twice(lab, undisturbed):
    with lab.held() as experiment:
        lab.django(
            "from webapp.jobs.broker import app, TASK; from webapp.jobs.models import Job;"
            "[app.send_task(TASK, [job.pk]) for job in [*Job.objects.all()] * 2]"
        )
    assert lab.user.scores(experiment) == undisturbed
    assert max(lab.starts().values()) == 1


def test_the_site_is_stopped_and_started_again(lab, undisturbed):
    with lab.held() as experiment:
        lab.site.stop()
    lab.site.start()
    assert lab.user.scores(experiment) == undisturbed


@rare
def test_the_web_process_is_killed_in_mid_upload(lab, archive, undisturbed):
    with (
        lab.held(STORED_FILE, lambda: lab.user.send(archive)) as accepted,
        socket.create_connection(("127.0.0.1", int(lab.site.url.split(":")[-1]))) as cut_off,
    ):
        cut_off.sendall(
            f"POST /api/projects/{lab.user.project}/datasets HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            f"Authorization: {lab.user.session.headers['Authorization']}\r\n"
            "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: 9000000\r\n\r\n"
            '--b\r\nContent-Disposition: form-data; name="files"; filename="a.zip"\r\n\r\n'.encode()
            + bytes(2_000_000)
        )
        lab.site.stop(signal.SIGKILL)
    lab.site.start()
    assert len(lab.user.api("GET", f"projects/{lab.user.project}/datasets")) == 2
    lab.dataset = lab.user.read(accepted)["id"]
    assert lab.user.scores(lab.queue()) == undisturbed


@rare
def test_the_brokers_messages_are_flushed(lab, services, request, undisturbed):
    with lab.held() as experiment:
        time.sleep(1)  # for both workers to be held, with a message waiting behind them
        if services:
            request.getfixturevalue("servers").flush_redis()
        else:
            with closing(sqlite3.connect(lab.site.data / "broker.sqlite3")) as broker, broker:
                broker.execute("DELETE FROM kombu_message")
    assert lab.user.scores(experiment) == undisturbed


@rare
@pytest.mark.parametrize("part", ["redis", "postgres"])
def test_the_broker_or_the_database_is_away(lab, services, request, undisturbed, part):
    """SQLite has no server to restart, so there another program locks the file."""
    with lab.held() as experiment:
        if services:
            server = getattr(request.getfixturevalue("servers"), part)
            server.stop()
        else:
            name = "broker" if part == "redis" else "lmde"
            lock = sqlite3.connect(lab.site.data / f"{name}.sqlite3", isolation_level=None)
            lock.execute("BEGIN EXCLUSIVE")
    time.sleep(2 * TIMEOUT)
    server.start() if services else lock.close()
    assert lab.user.scores(experiment) == undisturbed


@rare
def test_a_step_outlasts_every_timeout(lab, undisturbed):
    with lab.held() as experiment:
        time.sleep(4 * TIMEOUT)
    assert lab.user.scores(experiment) == undisturbed
    assert max(lab.starts().values()) == 1


@rare
def test_a_step_always_kills_its_worker(lab, undisturbed):
    (lab.folder / "die").write_text(STEP)
    experiment = lab.queue()
    assert "stopped its worker 3 times" in lab.user.outcome(experiment)["error"]
    (lab.folder / "die").unlink()
    lab.user.post(f"/projects/{lab.user.project}/act/", action="retry", e=experiment)
    assert lab.user.scores(experiment) == undisturbed


@rare
@pytest.mark.parametrize("action", ["cancel", "delete"])
def test_cancel_or_delete_races_with_completion(lab, undisturbed, action):
    with lab.held(STORED_FILE) as experiment:
        lab.user.post(f"/projects/{lab.user.project}/act/", action=action, e=experiment)
    assert lab.user.scores(lab.queue()) == undisturbed
    assert lab.user.get(f"/api/experiments/{experiment}/results").status_code == 404
    listed = lab.user.api("GET", f"projects/{lab.user.project}/experiments")
    assert [each["state"] for each in listed] == ["cancelled"] * (action == "cancel") + ["finished"]


@contextmanager
def small_disk(folder):
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "lmde", folder]).returncode:
        pytest.skip("mounting a small disk needs root")
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@rare
def test_the_disk_is_full(tmp_path, services, archive, undisturbed):
    lab = Lab(tmp_path, services, archive)
    with small_disk(lab.site.data), lab.site:
        lab.sign_in()
        with lab.held() as experiment, suppress(OSError):
            (lab.site.data / "filler").write_bytes(bytes(70_000_000))
        with pytest.raises(AssertionError, match="No space left"):
            lab.user.send(archive)
        time.sleep(2 * TIMEOUT)
        (lab.site.data / "filler").unlink()
        if (outcome := lab.user.outcome(experiment))["state"] == "failed":
            assert "the disk is full" in outcome["error"]
            lab.user.post(f"/projects/{lab.user.project}/act/", action="retry", e=experiment)
        assert lab.user.scores(experiment) == undisturbed
        lab.assert_sound()
