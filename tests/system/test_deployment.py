"""What can be checked without a Docker engine: the files' own commands, run on this machine."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.support import QUICK_SETTINGS, ROOT
from tests.system.client import User
from tests.system.processes import LMDE, Service, Site, free_port, program, wait_until

DOCKERFILE = (ROOT / "Dockerfile").read_text()


@pytest.fixture(scope="module")
def compose():
    command = [program("docker-compose"), "config", "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=ROOT))["services"]


def test_only_the_site_is_published_and_nothing_runs_as_root(compose):
    assert [name for name, service in compose.items() if "ports" in service] == ["web"]
    assert [port["host_ip"] for port in compose["web"]["ports"]] == ["127.0.0.1"]
    assert re.findall(r"^USER (.*)", DOCKERFILE, re.M)[-1] == "1000:1000"
    for name, service in compose.items():
        assert "build" in service or service["user"] in ("postgres", "redis")
        assert name == "secrets" or service["healthcheck"]["test"]
        assert not any(key.endswith(("PASSWORD", "KEY")) for key in service.get("environment", ()))


def test_behind_https_the_deployment_check_is_clean():
    command = [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    environment = os.environ | {"LMDE_HTTPS": "true", "DJANGO_SETTINGS_MODULE": "webapp.settings"}
    assert subprocess.run(command, cwd=ROOT, env=environment).returncode == 0


class Container:
    """The image and its volumes as folders, with the services' ports moved to free ones."""

    def __init__(self, folder, services):
        self.folder, self._services, self._port = folder, services, str(free_port())

    def local(self, text):
        text = re.sub(r"/(opt|srv)/", lambda found: f"{self.folder}{found[0]}", text)
        return re.sub(r"\b8000\b", self._port, text).replace("0.0.0.0", "127.0.0.1")

    def build(self):
        source = self.folder / "opt/source"
        source.mkdir(parents=True)
        for name in re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.M):
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, source / name, ignore=lambda *_: ["__pycache__"])
            else:
                shutil.copy(ROOT / name, source)
        program("micromamba")
        if os.geteuid():
            pytest.skip("an image is built as root")
        for step in re.findall(r"^RUN (.*)", DOCKERFILE, re.M):
            # Compiling every library's bytecode would double this test's time.
            quick = os.environ | {"PIP_NO_COMPILE": "0"}
            subprocess.run(self.local(step), shell=True, check=True, env=quick)

    def environment(self, service, **changes):
        image = dict(re.findall(r"^ENV (\w+)=(.*)", DOCKERFILE, re.M))
        values = {k: self.local(v) for k, v in (image | service.get("environment", {})).items()}
        path = values["PATH"].replace("$PATH", os.environ["PATH"])
        return values | {"PATH": path} | self._services | changes

    def command(self, words):
        return [self.local(word) for word in words if word != "CMD"]

    def is_healthy(self, service):
        command = self.command(service["healthcheck"]["test"])
        return not subprocess.run(command, env=self.environment(service), cwd="/").returncode


def test_the_images_services_and_another_machine_give_the_same_scores(
    compose, tmp_path, servers, archive, undisturbed
):
    box, web, worker = Container(tmp_path, servers.fresh()), compose["web"], compose["worker"]
    box.build()
    secrets = compose["secrets"]
    subprocess.run(box.command(secrets["command"]), env=box.environment(secrets), check=True)
    assert len((tmp_path / "srv/secrets/secret-key").read_text()) > 40
    parse = "import os, spacy; assert spacy.load(os.environ['LMDE_SPACY_EN'])('Nod')[0].tag_"
    subprocess.run(["python", "-c", parse], env=box.environment(worker), check=True)

    def apart(name):
        """It has the database, Redis and the storage folder, and nothing else of the site's."""
        (home := tmp_path / name).mkdir()
        own = {"HOME": str(home), "LMDE_DATA_DIR": str(home), "NUMBA_CACHE_DIR": ""}
        return {"env": box.environment(worker, **own), "cwd": home}

    with ExitStack() as stack:
        site = Site(tmp_path / "web", box.environment(web), command=box.command(web["command"]))
        stack.enter_context(site)
        assert box.is_healthy(web)
        assert not box.is_healthy(worker)
        logs = [tmp_path / "first.log", tmp_path / "second.log"]
        commands = box.command(worker["command"]), [*LMDE, "worker", "--workers", "1"]
        for log, command in zip(logs, commands, strict=True):
            out = stack.enter_context(log.open("w"))
            stack.enter_context(Service(command, stderr=out, **apart(log.stem)))
        user = User(site.url, site.link)
        wait_until(lambda: "2 for training" in user.get("/status/").text)
        assert box.is_healthy(worker)
        assert (
            user.scores(*user.queue(user.upload(archive), settings=QUICK_SETTINGS), 120)
            == undisturbed
        )
        assert all(" ended" in log.read_text() for log in logs)

        [installed] = tmp_path.glob("opt/lmde/lib/*/site-packages/lmde_core/limits.py")
        installed.write_text(installed.read_text() + "# another version\n")
        refusal = subprocess.run(commands[0], capture_output=True, text=True, **apart("third"))
        assert (refusal.returncode, "install the same version" in refusal.stderr) == (1, True)
