"""Commands and their children, when one of them is killed or cannot start."""

import os
import signal
import subprocess

import pytest

from lmde_cli.supervisor import Supervisor
from lmde_core.errors import InputError
from tests.support import ROOT
from tests.system.processes import LMDE, Service, Site, wait_until

ENVIRONMENT = {"PYTHONPATH": str(ROOT)}


def plant_modules(folder):
    """A user's scripts, named like modules. Returns the file that they write to when run."""
    trace = folder / "imported"
    for name in ("coverage", "numpy", "argparse", "socket", "pickle", "kombu", "yaml", "psutil"):
        (folder / f"{name}.py").write_text(f"open({str(trace)!r}, 'a').write(__name__); 1 / 0")
    return trace


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] in (b"", b"Z")


@pytest.mark.parametrize(
    ("victim", "how", "status"),
    [
        ("command", signal.SIGTERM, 143),
        ("command", signal.SIGKILL, -9),
        ("all", signal.SIGINT, 130),
        ("child", signal.SIGKILL, 1),
    ],
)
def test_a_killed_run_leaves_no_process_and_no_traceback(
    tmp_path, small_corpus, victim, how, status
):
    trace, log = plant_modules(tmp_path), tmp_path / "log"
    (scratch := tmp_path / "scratch").mkdir()
    command = [*LMDE, "run", small_corpus, "--out", "out", "--workers", "2"]
    environment = os.environ | ENVIRONMENT | {"TMPDIR": str(scratch)}
    options = {"cwd": tmp_path, "env": environment, "start_new_session": True}
    with log.open("w") as out, Service(command, stderr=out, **options) as run:
        wait_until(lambda: list(scratch.glob("*/cache/*.npz")) or run.process.poll())
        children = run.children()
        pids = {"command": run.process.pid, "all": -run.process.pid, "child": children[-1]}
        os.kill(pids[victim], how)
        assert run.process.wait(10) == status
        wait_until(lambda: all(map(is_gone, children)), seconds=10)
    lines = log.read_text().splitlines()
    assert ["lack of memory" in line for line in lines] == ([True] if victim == "child" else [])
    assert status == -9 or not list(scratch.iterdir())
    assert not trace.exists(), trace.read_text()


def test_a_killed_worker_is_replaced_and_none_outlives_the_site(tmp_path):
    trace = plant_modules(tmp_path)
    with Site(tmp_path, ENVIRONMENT, workers=1) as site:
        first = site.children()
        os.kill(first[0], signal.SIGKILL)
        workers = wait_until(
            lambda: len(set(site.children()) - {first[0]}) == 2 and site.children()
        )
        site.stop(signal.SIGKILL)
        wait_until(lambda: all(map(is_gone, workers)), seconds=20)
    assert site.log.read_text().count("lack of memory") == 1
    assert "Traceback" not in site.log.read_text()
    assert not trace.exists(), trace.read_text()


def test_a_worker_that_cannot_start_is_given_up_with_its_reason(tmp_path, monkeypatch, capfd):
    (tmp_path / "django.py").write_text("raise ImportError('libexample.so is missing')")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(ROOT)]))
    with Supervisor(1) as supervisor, pytest.raises(InputError, match=r"3 times.*libexample"):
        wait_until(supervisor.replace_dead, seconds=20)
    assert "Traceback" not in capfd.readouterr().err
