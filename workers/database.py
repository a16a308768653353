"""One connection to PostgreSQL for all of a worker's threads, since it allows only 100 in all."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper


class Database:
    """A transaction, or closing the connection, needs a `turn`. Single queries take their own."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._shared: BaseDatabaseWrapper | None = None

    def share(self) -> None:
        """Make this thread's connection the one that `turn` gives to the others."""
        connection = connections[DEFAULT_DB_ALIAS]
        if connection.vendor == "sqlite":  # it has no limit, and reads rows after a query returns
            return
        connection.inc_thread_sharing()
        connection.execute_wrappers.append(self._query)
        self._shared = connection

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._lock:
            if self._shared:
                connections[DEFAULT_DB_ALIAS] = self._shared
            yield

    def _query(self, execute: Callable[..., Any], *arguments: Any) -> Any:
        with self._lock:
            return execute(*arguments)
