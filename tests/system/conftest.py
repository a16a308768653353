"""Real processes: `lmde up`, PostgreSQL, Redis and Chromium."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

LMDE = [sys.executable, "-m", "lmde_cli"]


def program(*names):
    folders = [os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    found = [path for name in names if (path := shutil.which(name, path=os.pathsep.join(folders)))]
    return found[0] if found else pytest.skip(f"{names[0]} is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return result


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            process.wait(30)


@pytest.fixture(scope="session")
def servers():
    """The environment that points LMDE at a fresh PostgreSQL and Redis."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    database, broker = str(free_port()), str(free_port())
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        as_owner = {"cwd": folder, **quiet}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "postgres")
            as_owner["user"] = "postgres"
        subprocess.run(
            [program("initdb"), "-U", "lmde", "-E", "UTF8", "--no-sync", "db"],
            check=True,
            **as_owner,
        )
        postgres = [program("postgres"), "-D", "db", "-p", database, "-k", folder, "-F"]
        stack.enter_context(running(postgres, **as_owner))
        redis = [program("redis-server"), "--port", broker, "--bind", "127.0.0.1", "--save", ""]
        stack.enter_context(running(redis, **quiet))
        ready = [program("pg_isready"), "-h", "127.0.0.1", "-p", database]
        wait_until(lambda: subprocess.run(ready, **quiet).returncode == 0)
        yield {
            "DATABASE_URL": f"postgres://lmde@127.0.0.1:{database}/postgres",
            "REDIS_URL": f"redis://127.0.0.1:{broker}/0",
        }


class Site:
    def __init__(self, process, log):
        self.process = process
        found = wait_until(
            lambda: re.search(r"(http://\S+)/sign-in/\S+", log.read_text()) or process.poll()
        )
        assert process.poll() is None, log.read_text()
        self.link, self.url, self.log = found[0], found[1], log

    def workers(self):
        children = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True)
        return [int(pid) for pid in children.stdout.split()]


@contextmanager
def site_in(folder, environment=(), command=LMDE):
    environment = {**os.environ, "LMDE_DATA_DIR": str(folder / "data"), **dict(environment)}
    arguments = ["up", "--workers", "2", "--port", str(free_port())]
    log = folder / "up.log"
    with (
        log.open("w") as out,
        running(
            [*command, *arguments], env=environment, cwd=folder, stdout=out, stderr=out
        ) as process,
    ):
        yield Site(process, log)


@pytest.fixture
def page():
    """A page that fails the test on any script error, or any request to another site."""
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        path = program("chromium", "chromium-browser", "google-chrome")
        page = playwright.chromium.launch(executable_path=path, args=flags).new_context().new_page()
        page.set_default_timeout(120_000)
        problems = []
        local = re.compile(r"http://127\.0\.0\.1:|data:|blob:|file:")
        page.on("pageerror", problems.append)
        page.on("console", lambda m: "Content Security" in m.text and problems.append(m.text))
        page.on("request", lambda request: local.match(request.url) or problems.append(request.url))
        yield page
        assert problems == []
