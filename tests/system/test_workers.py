"""Several workers on real brokers: turns, messages, connections, and the folder they start in."""

import os
import time

import psycopg
import redis

from tests.support import QUICK_SETTINGS, ROOT
from tests.system.client import User
from tests.system.processes import wait_until
from tests.system.test_faults import Lab
from tests.system.test_stopping import plant_modules

TIMEOUT = 2


def start_lab(folder, services, archive):
    lab = Lab(folder, services, archive)
    lab.site.environment["LMDE_JOB_TIMEOUT"] = str(TIMEOUT)
    lab.site.environment["PYTHONPATH"] += os.pathsep + str(ROOT)
    return lab


def test_users_take_turns_on_postgresql_and_redis(tmp_path, servers, archive):
    services = servers.fresh()
    lab, trace = start_lab(tmp_path, services, archive), plant_modules(tmp_path)
    broker = redis.Redis.from_url(services["REDIS_URL"])
    with lab.site, psycopg.connect(services["DATABASE_URL"], autocommit=True) as database:

        def connections():
            query = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
            return database.execute(query).fetchone()[0] - 1

        wait_until(lambda: database.execute("SELECT * FROM jobs_worker").rowcount == 3)
        assert connections() == 3  # two workers, and the one for uploads
        lab.sign_in()
        newcomer = User(
            lab.site.url,
            lab.site.lmde("account", "newcomer")
            .stdout.strip()
            .replace("http://127.0.0.1:8000", lab.site.url),
        )
        theirs = newcomer.upload(archive)

        def queue_batch():
            grid = {"seed": list(range(1, 11))}
            return lab.user.queue(lab.dataset, settings=QUICK_SETTINGS, grid=grid)

        with lab.held(start=queue_batch) as batch:
            wait_until(lambda: len(lab.waiting()) == 2)
            [single] = newcomer.queue(theirs, settings=QUICK_SETTINGS | {"models": ["logistic"]})
            waiting = broker.lrange("lmde", 0, -1)
            time.sleep(1.5 * TIMEOUT)
            assert len(waiting) == 2  # the batch's next step, and the newcomer's first
            assert broker.lrange("lmde", 0, -1) == waiting
            broker.delete("lmde")
            wait_until(lambda: broker.llen("lmde") == 2, seconds=3 * TIMEOUT)
        assert set(newcomer.scores(single)) == {"logistic", "chance"}
        assert sum(lab.user.state(each)["state"] == "finished" for each in batch) < len(batch) / 2
        assert max(lab.starts().values()) == 1
    assert "Traceback" not in lab.site.log.read_text()
    assert not trace.exists(), trace.read_text()
