"""Whole studies and waits, by command and by dashboard. Nothing is cached but compiled code."""

import resource
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from benchmarks.estimators import experts_of
from benchmarks.timing import median_seconds, row, seconds, shown, table
from lmde_core.demo.files import write_demo
from tests.system.client import User
from tests.system.processes import LMDE, QUIET, Site, running_servers, wait_until


@cache
def command_seconds(folder, recipe, workers=2):
    with tempfile.TemporaryDirectory() as out:
        command = [*LMDE, "run", folder, "--recipe", recipe, "--workers", str(workers)]
        return seconds(lambda: subprocess.run([*command, "--out", out], check=True, **QUIET))


def _zipped(folder, scratch):
    return shutil.make_archive(scratch / folder.name, "zip", folder)


def recipes(corpora, scratch):
    demo = corpora["Simulated"]
    sweep = experts_of("Simulated", demo, scratch)["lexical"].peer_sweep_seconds
    table("Recipes on the simulated corpus, two workers", "Recipe", "Time", "CRFsuite sweeps")
    for recipe in ("default", "paper", "toolbox"):
        taken = command_seconds(demo, recipe)
        row(f"`{recipe}`", shown(taken), f"{taken / sweep:.2f}")


def interfaces(corpora, scratch):
    demo = corpora["Simulated"]
    table("Recipe `paper` on the simulated corpus", "Through", "Time", "Against the first")
    base = command_seconds(demo, "paper")
    times = {"`lmde run`, two workers": base, "One worker": command_seconds(demo, "paper", 1)}
    with running_servers() as servers:
        for name, services in {"SQLite": {}, "PostgreSQL and Redis": servers.fresh()}.items():
            with Site(scratch / name, services) as site:
                user, archive = _when_workers_are_up(site), _zipped(demo, scratch)
                times[f"Dashboard, {name}"] = seconds(
                    lambda user=user, archive=archive: user.scores(
                        *user.queue(user.upload(archive), recipe="paper"), 600
                    )
                )
    for name, taken in times.items():
        row(name, shown(taken), f"{taken / base:.2f}×")


def _when_workers_are_up(site):
    user = User(site.url, site.link)
    wait_until(lambda: "2 for training, 1 for uploads" in user.get("/status/").text)
    return user


def waits(corpora, scratch):
    demo = corpora["Simulated"]
    table("Waits", "For", "Time")
    for arguments in (["--help"], ["inspect", demo / "story01.eaf"]):
        taken = median_seconds(lambda a=arguments: subprocess.run([*LMDE, *a], check=True, **QUIET))
        row(f"`lmde {arguments[0]}`", shown(taken))
    site = Site(scratch / "waits", {"NUMBA_CACHE_DIR": str(scratch / "compiled")})
    for start in ("First", "Later"):
        row(f"{start} start, to the sign-in link", shown(seconds(site.start)))
        try:
            _visit(_when_workers_are_up(site), _zipped(demo, scratch))
        finally:
            site.stop()


def _visit(user, archive):
    found = []

    def upload():
        found.append(user.upload(archive))
        user.get(f"/datasets/{found[0]}/mapping/").raise_for_status()

    def start():
        found.extend(user.queue(found[0]))
        wait_until(lambda: user.state(found[1])["percent"])

    row("… upload of 45 sessions to the mapping page", shown(seconds(upload)))
    row("… Run to first progress", shown(seconds(start)))
    row("… from there to the results", shown(seconds(lambda: user.scores(found[1], 600))))


def scaling(corpora, scratch):
    table(
        "Recipe `default` on more simulated data, two workers", "Corpus", "Time", "Ratio", "Memory"
    )
    sizes = {"45 sessions of 2 min": (45, 120), "450 sessions": (450, 120)}
    sizes |= {"45 of 20 min": (45, 1200), "300 of 20 min: 100 hours": (300, 1230)}
    base = None
    for name, size in sizes.items():
        write_demo(folder := scratch / f"scaled {name}", *size)
        # A process of its own, so that the peak is that of this run's largest worker.
        measure = [sys.executable, "-m", "benchmarks.studies", folder]
        taken, peak = map(float, subprocess.check_output(measure).split())
        base = base or taken
        row(name, shown(taken), f"{taken / base:.1f}×", f"{peak / 1024**2:.2f} GB")
        shutil.rmtree(folder)


if __name__ == "__main__":
    elapsed = command_seconds(Path(sys.argv[1]), "default")
    print(elapsed, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
