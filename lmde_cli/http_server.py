"""Waitress, changed so that it stores no large body and no slow client holds a shared thread.

Waitress takes in a whole body before it calls the application, and sends files from its event
loop. Here a request with a large body is handed over as soon as its size is known, on a thread of
its own. The application can then refuse it unread, or read it straight from the socket.
"""

import io
import select
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.db import connections
from waitress import create_server
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer
from waitress.task import WSGITask

from lmde_core import limits

THREADS = 8
_CONNECTIONS = 400  # each may have a file open too, and a process gets 1,024 descriptors
_SILENT_SECONDS = 120
_LINGER_SECONDS = 30


def _receive(client: socket.socket, seconds: float) -> bytes:
    waiting = select.poll()
    waiting.register(client, select.POLLIN)
    if not waiting.poll(1000 * seconds):
        raise TimeoutError("the sender fell silent")
    if not (data := client.recv(limits.MEGABYTE)):
        raise ConnectionError("the sender hung up")
    return data


class _Body(io.RawIOBase):
    """Read as it arrives. Waitress's `receiver` still decodes it, with this as its buffer."""

    def __init__(self, client: socket.socket, receiver: Any, expects_continue: bool) -> None:
        self._client, self._receiver, self._expects_continue = client, receiver, expects_continue
        self._room = limits.UPLOAD_REQUEST_BYTES - len(receiver)
        with receiver.getfile() as arrived:
            self._unread = bytearray(arrived.read())
        receiver.buf = self

    def append(self, data: bytes) -> None:
        self._unread += data

    def readable(self) -> bool:
        return True

    def readinto(self, target: Any) -> int:
        while not self._unread and not self._receiver.completed:
            self._fetch()
        size = min(len(self._unread), len(target))
        target[:size] = self._unread[:size]
        del self._unread[:size]
        return size

    def _fetch(self) -> None:
        if self._expects_continue:
            self._client.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
            self._expects_continue = False
        self._room -= self._receiver.received(_receive(self._client, _SILENT_SECONDS))
        if self._receiver.error or self._room < 0:
            raise ConnectionError("its chunks are malformed, or add up to too much")


class _Request(HTTPRequestParser):  # type: ignore[misc]
    is_large = False
    defers_continue = False  # “100 Continue” is sent only if the application reads the body
    completed: bool
    expect_continue: bool

    def received(self, data: bytes) -> int:
        used: int = super().received(data)
        size = max(self.content_length, self.body_bytes_received)
        if self.completed or size <= limits.REQUEST_BYTES:
            return used
        super().received(data[used:])
        self.is_large = self.completed = True
        self.defers_continue, self.expect_continue = self.expect_continue, False
        self.headers["CONNECTION"] = "close"  # the body may be left unread
        if self.chunked:  # Django reads nothing without a length
            self.headers["CONTENT_LENGTH"] = str(limits.UPLOAD_REQUEST_BYTES)
        return len(data)


class _Task(WSGITask):  # type: ignore[misc]
    def get_environment(self) -> dict[str, Any]:
        environment: dict[str, Any] = super().get_environment()
        if self.request.is_large:
            body = _Body(self.channel.socket, self.request.body_rcv, self.request.defers_continue)
            environment["wsgi.input"] = io.BufferedReader(body)
        return environment

    def finish(self) -> None:
        super().finish()
        if self.request.is_large and not self.request.body_rcv.completed:
            connections.close_all()
            self._discard_body()

    def _discard_body(self) -> None:
        """Closing on a client that is still sending would reset it before it reads the answer."""
        deadline = time.monotonic() + _LINGER_SECONDS
        with suppress(OSError):
            while self.channel.connected and (left := deadline - time.monotonic()) > 0:
                _receive(self.channel.socket, left)


class _Channel(HTTPChannel):  # type: ignore[misc]
    parser_class = _Request
    task_class = _Task

    def service(self) -> None:
        with self.requests_lock:
            # Between pipelined requests, Waitress waits until the client has read the answer.
            waits_for_client = self.requests[0].is_large or len(self.requests) > 1
        if waits_for_client:
            threading.Thread(target=self._serve_alone, daemon=True).start()
        else:
            super().service()

    def _serve_alone(self) -> None:
        try:
            super().service()
        finally:
            connections.close_all()

    def writable(self) -> bool:
        # Waitress closes a silent connection when it can next write to it, which may be never.
        if self.will_close and not self.requests:
            self.handle_close()
            return False
        return bool(super().writable())


def listen(application: Any, host: str, port: int, behind_proxy: bool) -> Callable[[], None]:
    """Take the port, and return the function that serves it."""
    # Only a proxy in front can speak HTTPS, so its word on the scheme and the client is taken.
    proxy = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    sockets: dict[int, Any] = {}
    server = create_server(
        application,
        map=sockets,
        host=host,
        port=port,
        threads=THREADS,
        connection_limit=_CONNECTIONS,
        channel_timeout=_SILENT_SECONDS,
        asyncore_use_poll=True,
        max_request_body_size=sys.maxsize,  # the application refuses, in its own words
        **(proxy if behind_proxy else {}),
    )
    for listener in sockets.values():
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class = _Channel
    run: Callable[[], None] = server.run
    return run
