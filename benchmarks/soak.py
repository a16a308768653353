"""A busy lab with bad luck, on loopback: python -m benchmarks.soak

Twenty users upload, browse and queue 200 small experiments on PostgreSQL and Redis, while a worker
is killed every 20 s. It gives up after 20 minutes, and exits with 1 unless nothing went wrong.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import numpy as np

from benchmarks.timing import row, shown, table
from lmde_core.demo.files import write_demo
from tests.support import QUICK_SETTINGS
from tests.system.client import User
from tests.system.processes import Site, running_servers

USERS, RUNS_EACH, KILL_SECONDS, MOST_SECONDS = 20, 10, 20, 1200
SETTINGS = QUICK_SETTINGS | {
    "models": ["lmde"],
    "experts": ["prosody", "visual"],
    "protocol": "held-out",
}
# A job that was committed twice would have counted its work twice.
MISCOUNTED = """
from lmde_cli.server import set_up; set_up(False)
from webapp.jobs.models import Job, Run
print(sum(abs(run.work - run.work_done) > 1e-6 for run in Run.objects.all()))
print(Job.objects.exclude(state="done").count(), Job.objects.count())
print(Job.objects.filter(attempts__gt=1).count())
"""


def visit(user, archive, responses):
    """Returns the final state of each of the user's experiments."""
    user.session.hooks["response"].append(
        lambda response, **_: responses.append((response.status_code, response.elapsed))
    )
    chance, deadline = random.Random(user.project), time.monotonic() + MOST_SECONDS
    dataset = user.upload(archive)
    runs = user.queue(dataset, settings=SETTINGS, grid={"seed": [*range(RUNS_EACH)]})
    pages = ["/", "/queue/", f"/projects/{user.project}/", f"/datasets/{dataset}/"]
    pages += [f"/datasets/{dataset}/mapping/", *(f"/experiments/{run}/" for run in runs[:3])]
    while True:
        states = user.api("GET", f"projects/{user.project}/experiments")
        if time.monotonic() > deadline or all(
            s["state"] not in ("queued", "running") for s in states
        ):
            return states
        user.get(chance.choice(pages))
        if chance.random() < 0.03:
            assert len(user.read(user.send(archive))["sessions"]) == 6
        time.sleep(chance.uniform(0.5, 4))


def soak(site, archive):
    port = site.url.split(":")[-1]
    links = [site.lmde("account", f"user{n}", "--port", port).stdout.strip() for n in range(USERS)]
    users, responses, kills = [User(site.url, link) for link in links], [], 0
    started = time.monotonic()
    with ThreadPoolExecutor(USERS) as pool:
        visits = [pool.submit(visit, user, archive, responses) for user in users]
        while wait(visits, KILL_SECONDS).not_done:
            os.kill(random.choice(site.children()), signal.SIGKILL)
            kills += 1
    taken, states = time.monotonic() - started, [each.result() for each in visits]
    time.sleep(10)  # for what the last pages asked of the workers
    counted = subprocess.check_output([sys.executable, "-c", MISCOUNTED], env=site.environment)
    doubled, lost, jobs, repeated = map(int, counted.split())
    faults = {
        "Server errors": sum(status >= 500 for status, _ in responses),
        "Experiments not finished": sum(s["state"] != "finished" for own in states for s in own),
        "Jobs lost": lost,
        "Runs with work counted twice": doubled,
        "Users whose scores differ": len({tuple(s["upa"] for s in own) for own in states}) - 1,
        "Damaged files": site.lmde("check").returncode,
    }
    times = np.percentile([elapsed.total_seconds() for _, elapsed in responses], [50, 95])
    table("Soak", "", "")
    row("Time, workers killed", f"{shown(taken)}, {kills}")
    row("Jobs, and those that ran again", f"{jobs:,}, {repeated}")
    row("Requests, median, 95th percentile", ", ".join([f"{len(responses):,}", *map(shown, times)]))
    for name, count in faults.items():
        row(name, count)
    return any(faults.values())


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder, running_servers() as servers:
        write_demo(corpus := Path(folder, "corpus"), sessions=6, seconds=40)
        with Site(Path(folder), servers.fresh()) as site:
            failed = soak(site, shutil.make_archive(corpus, "zip", corpus))
            if failed:
                print(site.log.read_text(), end="")
    sys.exit(failed)


if __name__ == "__main__":
    main()
