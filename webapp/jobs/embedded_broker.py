"""kombu's SQLAlchemy transport on SQLite, for installations without Redis."""

import sqlite3
from contextlib import closing
from pathlib import Path

from kombu.transport.sqlalchemy import Transport as SqlAlchemyTransport


class Transport(SqlAlchemyTransport):
    # The transport option of this name is passed on to SQLAlchemy, which rejects it.
    polling_interval = 0.05


def messages(path: Path) -> list[bytes]:
    """Those that wait for a worker."""
    query = "SELECT CAST(payload AS BLOB) FROM kombu_message WHERE visible"
    with closing(sqlite3.connect(path, timeout=30)) as database:
        return [payload for (payload,) in database.execute(query)]


def tidy(path: Path) -> None:
    """kombu keeps delivered messages for ever, and leaves SQLite in its slow journal mode."""
    with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode=WAL")
        database.execute("DELETE FROM kombu_message WHERE NOT visible")
