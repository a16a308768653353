"""Slow, stalled and unwelcome clients, against the real server."""

import hashlib
import http.client
import json
import os
import socket
import wave
from contextlib import ExitStack
from importlib.metadata import version

import pytest
import requests

from lmde_cli.http_server import THREADS
from tests.system.client import User
from tests.system.processes import Site, wait_until

MB = 2**20
STALLED = THREADS + 2
OPENING = b'--next-part\r\nContent-Disposition: form-data; name="files"; filename="a.bin"\r\n\r\n'
CLOSING = b"\r\n--next-part--\r\n"
FORM = {"Content-Type": "multipart/form-data; boundary=next-part"}


class Lab:
    """A site with one recording, which is longer than every buffer on its way."""

    def __init__(self, site, folder):
        self.site, self.user = site, User(site.url, site.link)
        self.port = int(site.url.rpartition(":")[2])
        with wave.open(str(folder / "long.wav"), "wb") as sound:
            sound.setparams((2, 2, 48_000, 0, "NONE", ""))
            sound.writeframes(bytes(200 * 48_000 * 4))
        digest = hashlib.sha256((folder / "long.wav").read_bytes()).hexdigest()
        self.recording = f"/datasets/{self.user.upload(folder / 'long.wav')}/files/{digest}/"
        self.uploads = f"/api/projects/{self.user.project}/datasets"
        self.token = {"Authorization": self.user.session.headers["Authorization"]}
        self.cookie = {"Cookie": f"lmde_session={self.user.session.cookies['lmde_session']}"}

    def start(self, line, headers, times=1):
        client = socket.create_connection(("127.0.0.1", self.port), timeout=20)
        fields = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        client.sendall(f"{line} HTTP/1.1\r\nHost: 127.0.0.1\r\n{fields}\r\n".encode() * times)
        return client

    def is_healthy(self):
        return requests.get(f"{self.site.url}/healthz", timeout=10).text == "ok"

    def drafts(self):
        return list(self.site.data.glob("storage/projects/*/.partial-upload-*/draft"))


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("connections")
    with Site(folder, workers=1) as site:
        yield Lab(site, folder)


def answer(client):
    response = http.client.HTTPResponse(client)
    response.begin()
    return response.status, response.read()


def test_stalled_downloads_of_every_kind_hold_no_thread(lab):
    play = f"{lab.recording}?play"
    kinds = [
        (play, {"Range": "bytes=0-38000000"}, 1),
        (play, {"Range": "bytes=-38000000"}, 1),
        (play, {"Range": "bytes=5-"}, 1),
        (play, {"Range": "bytes=0-1,5-"}, 1),
        (lab.recording, {}, 1),
        (lab.recording, {}, 2),  # pipelined
        (f"/static/plotly-{version('plotly')}/plotly.min.js", {"Range": "bytes=1-"}, 1),
    ]
    with ExitStack() as clients:
        for path, headers, times in kinds * STALLED:
            client = clients.enter_context(lab.start(f"GET {path}", lab.cookie | headers, times))
            assert client.recv(11) == b"HTTP/1.1 20"
        assert lab.is_healthy()


def test_a_recording_plays_and_seeks(lab, page):
    page.goto(lab.user.url + "/sign-in/")
    cookie = lab.user.session.cookies["lmde_session"]
    page.context.add_cookies([{"name": "lmde_session", "value": cookie, "url": lab.user.url}])
    play = """(address) => {
        window.player = new Audio(address);
        player.onloadedmetadata = () => {
            player.currentTime = 190;
            player.play();
        };
    }"""
    page.click("h1")  # sound needs a gesture
    page.evaluate(play, f"{lab.recording}?play")
    wait_until(lambda: page.evaluate("player.currentTime") > 190.1, 30)
    assert page.evaluate("[player.duration, player.played.start(0)]") == [200, 190]


def test_an_unwelcome_body_is_refused_before_it_is_sent(lab):
    huge = FORM | {"Content-Length": 8000 * MB, "Expect": "100-continue"}
    for path, headers, status in [
        (lab.uploads, {}, 401),
        (f"/projects/{lab.user.project}/datasets/new/", {}, 302),
        ("/api/projects/99/datasets", lab.token, 404),
        (lab.uploads, lab.token | {"Content-Length": 9000 * MB}, 413),
        ("/api/projects", lab.token, 413),
        ("/sign-in/", {}, 413),
        ("/nowhere/", {"Content-Length": 10**15}, 413),
    ]:
        with lab.start(f"POST {path}", huge | headers) as client:
            assert client.recv(12) == f"HTTP/1.1 {status}".encode()


def test_a_client_that_sends_on_regardless_still_reads_the_refusal(lab):
    with lab.start(f"POST {lab.uploads}", FORM | {"Content-Length": 30 * MB}) as client:
        client.sendall(bytes(30 * MB))
        assert answer(client) == (401, b'{"detail": "Unauthorized"}')


def test_stalled_uploads_hold_no_thread_and_leave_nothing(lab):
    with ExitStack() as clients:
        for size in [MB, 100 * MB] * STALLED:
            headers = lab.token | FORM | {"Content-Length": size}
            client = clients.enter_context(lab.start(f"POST {lab.uploads}", headers))
            client.sendall(OPENING + bytes(MB // 2))
        wait_until(lambda: len(lab.drafts()) == STALLED, 20)
        assert lab.is_healthy()
    wait_until(lambda: not lab.drafts(), 20)


def test_an_upload_is_written_once_and_into_storage(lab):
    content = os.urandom(8 * MB)
    headers = {"Content-Length": len(OPENING + content + CLOSING), "Expect": "100-continue"}
    with lab.start(f"POST {lab.uploads}", lab.token | FORM | headers) as client:
        assert client.recv(25) == b"HTTP/1.1 100 Continue\r\n\r\n"
        client.sendall(OPENING + content)
        [draft] = wait_until(lambda: [d for d in lab.drafts() if d.stat().st_size > 7 * MB], 20)
        inode = draft.stat().st_ino
        client.sendall(CLOSING)
        assert answer(client)[0] == 200
    stored = draft.parents[1] / "files" / hashlib.sha256(content).hexdigest()
    assert (stored.stat().st_ino, stored.read_bytes()) == (inode, content)


def test_bodies_of_unstated_length_have_the_same_bounds(lab):
    content = os.urandom(4 * MB)
    send = lab.user.session.post
    sent = send(lab.site.url + lab.uploads, iter([OPENING, content, CLOSING]), headers=FORM)
    assert sent.status_code == 200, sent.text
    assert list(lab.site.data.glob(f"storage/**/{hashlib.sha256(content).hexdigest()}"))
    projects = f"{lab.site.url}/api/projects"
    assert send(projects, iter([json.dumps({"name": "x"}).encode()])).json()["name"] == "x"
    assert send(projects, iter([content])).status_code == 413
