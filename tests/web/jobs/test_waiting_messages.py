import sqlite3
from contextlib import closing

from tests.web.jobs.test_queue import fall_silent, steps
from webapp.jobs import queue
from webapp.jobs.broker import app, check_broker


def test_a_message_is_sent_again_only_once_the_sqlite_broker_has_lost_it(
    project, owner, monkeypatch, settings
):
    monkeypatch.delattr(app, "send_task")  # the real one, this time
    check_broker()
    with closing(sqlite3.connect(settings.DATA_DIR / "broker.sqlite3", isolation_level=None)) as db:

        def waiting():
            return db.execute("SELECT count(*) FROM kombu_message WHERE visible").fetchone()[0]

        queue.submit(project, owner, steps(""))
        fall_silent()
        assert waiting() == 1
        db.execute("UPDATE kombu_message SET visible = 0")  # a worker took it, and died
        fall_silent()
        assert waiting() == 1
        db.execute("DELETE FROM kombu_message")
