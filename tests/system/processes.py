"""Real processes on loopback, for tests and benchmarks: `lmde up`, PostgreSQL and Redis."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest

LMDE = [sys.executable, "-m", "lmde_cli"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def program(*names):
    folders = [os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    found = [path for name in names if (path := shutil.which(name, path=os.pathsep.join(folders)))]
    return found[0] if found else pytest.skip(f"{names[0]} is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=90, every=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(every)
    return result


class Service:
    """A process that runs inside a `with` block, and can be stopped and started meanwhile."""

    def __init__(self, command, ready=lambda: True, **options):
        self.command, self._ready, self._options = command, ready, QUIET | options

    def start(self):
        self.process = subprocess.Popen(self.command, **self._options)
        wait_until(self._ready)
        return self

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        self.process.wait(30)

    def children(self):
        found = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True)
        return [int(pid) for pid in found.stdout.split()]

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.stop(signal.SIGKILL)
            raise

    def __exit__(self, *_):
        self.stop()


def _succeeds(*command):
    return lambda: subprocess.run(command, **QUIET).returncode == 0


class Servers:
    def __init__(self, folder):
        self._database, self._broker = str(free_port()), str(free_port())
        as_owner = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "postgres")
            as_owner["user"] = "postgres"
        initdb = [program("initdb"), "-U", "lmde", "-E", "UTF8", "--no-sync", "db"]
        subprocess.run(initdb, check=True, **as_owner, **QUIET)
        self._address = ["-h", "127.0.0.1", "-p", self._database]
        self.postgres = Service(
            [program("postgres"), "-D", "db", "-k", folder, "-F", *self._address],
            _succeeds(program("pg_isready"), *self._address),
            **as_owner,
        )
        self.redis = Service(
            [program("redis-server"), "--port", self._broker, "--bind", "127.0.0.1", "--save", ""],
            _succeeds(program("redis-cli"), "-p", self._broker, "ping"),
        )

    def flush_redis(self):
        assert _succeeds(program("redis-cli"), "-p", self._broker, "flushall")()

    def fresh(self):
        """The environment that points LMDE at an empty database and broker."""
        name = f"lmde_{uuid.uuid4().hex}"
        assert _succeeds(program("createdb"), "-U", "lmde", *self._address, name)()
        self.flush_redis()
        return {
            "DATABASE_URL": f"postgres://lmde@127.0.0.1:{self._database}/{name}",
            "REDIS_URL": f"redis://127.0.0.1:{self._broker}/0",
        }


@contextmanager
def running_servers():
    with tempfile.TemporaryDirectory() as folder:
        servers = Servers(folder)
        with servers.postgres, servers.redis:
            yield servers


class Site(Service):
    """`lmde up`, with its data and its log in `folder`."""

    def __init__(self, folder, environment=(), workers=2, command=None, **options):
        folder.mkdir(exist_ok=True)
        self.data, self.log = folder / "data", folder / "up.log"
        self.environment = {**os.environ, "LMDE_DATA_DIR": str(self.data), **dict(environment)}
        command = command or [*LMDE, "up", "--workers", str(workers), "--port", str(free_port())]
        super().__init__(command, self._has_started, env=self.environment, cwd=folder, **options)

    def start(self):
        with self.log.open("a") as out:
            self._logged = out.tell()
            self._options |= {"stdout": out, "stderr": out}
            return super().start()

    def _has_started(self):
        assert self.process.poll() is None, self.log.read_text()
        if found := re.search(r"(https?://\S+)/sign-in/\S+", self.log.read_text()[self._logged :]):
            self.link, self.url = found[0], found[1]
        return found

    def lmde(self, *arguments):
        """Another command on the same installation."""
        command = [*LMDE, *arguments]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)
