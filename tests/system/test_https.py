"""The site behind nginx, configured as docs/deployment.md says."""

import html
import re
import socket
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
import requests

from tests.system.processes import QUIET, Service, Site, free_port, program

MANUAL = Path(__file__).parents[2] / "docs/deployment.md"
AROUND = """
daemon off; master_process off; pid nginx.pid; error_log error.log; events {}
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    %s
}
"""


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def nginx(folder, port, site_port):
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "lmde.key"]
    certify = [program("openssl"), "req", "-x509", *key, *subject, "-out", "lmde.crt"]
    subprocess.run(certify, cwd=folder, check=True, **QUIET)
    server = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.S)[1]
    server = server.replace("listen 443", f"listen 127.0.0.1:{port}")
    server = server.replace(":8000", f":{site_port}").replace("/etc/ssl", str(folder))
    (folder / "nginx.conf").write_text(AROUND % server)
    command = [program("nginx", "/usr/sbin/nginx"), "-p", folder, "-c", "nginx.conf"]
    return Service([*command, "-e", "error.log"], lambda: is_listening(port))


class Browser(requests.Session):
    """It checks the certificate, and says where its forms come from."""

    def __init__(self, url, certificate):
        super().__init__()
        self.url, self.verify, self.trust_env = url, str(certificate), False

    def submit(self, path, fields=(), **options):
        fields = {"csrfmiddlewaretoken": self.cookies["lmde_csrf"], **dict(fields)}
        headers = {"Origin": self.url} | options.pop("headers", {})
        return self.post(self.url + path, fields, headers=headers, **options)


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("https"), free_port()
    site = Site(folder, {"LMDE_HTTPS": "true", "LMDE_ALLOWED_HOSTS": "lmde.example.org"}, workers=0)
    with site, nginx(folder, port, site.command[-1]):
        yield site, lambda: Browser(f"https://127.0.0.1:{port}", folder / "lmde.crt")


def test_a_researcher_signs_in_uploads_and_invites_over_https(proxied):
    site, new_browser = proxied
    browser = new_browser()
    assert site.url == "https://lmde.example.org"
    home = browser.get(browser.url + site.link.removeprefix(site.url))
    assert (home.url, home.status_code) == (f"{browser.url}/", 200)
    assert home.headers["Strict-Transport-Security"] == "max-age=31536000"
    secure = {cookie.name for cookie in browser.cookies if cookie.secure}
    assert secure >= {"lmde_session", "lmde_csrf"}

    assert browser.submit("/", {"name": "Lab", "csrfmiddlewaretoken": ""}).status_code == 403
    elsewhere = {"Origin": browser.url.replace("https", "http")}
    assert browser.submit("/", {"name": "Lab"}, headers=elsewhere).status_code == 403
    assert browser.submit("/", {"name": "Lab"}).url == f"{browser.url}/projects/1/"

    content = bytes(range(256)) * 20_000  # over nginx's default limit, and the site's for forms
    sent = browser.submit("/projects/1/datasets/new/", files={"files": ("a.wav", content)})
    assert sent.url.startswith(f"{browser.url}/datasets/1/")
    assert content in [file.read_bytes() for file in site.data.glob("storage/projects/1/files/*")]

    invited = browser.submit("/projects/1/team/invitations/", {"role": 1})
    link = re.search(r'id="secret" readonly value="(.*?)"', invited.text)[1]
    assert html.unescape(link).startswith(f"{browser.url}/join/")


def test_a_stranger_cannot_upload_and_plain_http_is_sent_on(proxied):
    site, new_browser = proxied
    browser = new_browser()
    files = {"files": bytes(20_000_000)}
    refused = browser.post(f"{browser.url}/api/projects/1/datasets", files=files)
    assert (refused.status_code, refused.json()) == (401, {"detail": "Unauthorized"})
    plain = f"http://127.0.0.1:{site.command[-1]}"
    assert requests.get(plain, allow_redirects=False).headers["Location"].startswith("https://")
    assert requests.get(f"{plain}/healthz").text == "ok"


def test_failed_sign_ins_count_against_the_clients_own_address(proxied):
    site, new_browser = proxied
    browser = new_browser()
    adapter = browser.get_adapter(browser.url)
    adapter.init_poolmanager(1, 1, source_address=("127.0.0.2", 0))  # the proxy's is 127.0.0.1
    browser.get(f"{browser.url}/sign-in/")
    claimed = {"X-Forwarded-For": "192.0.2.7"}
    browser.submit("/sign-in/", {"username": "ann", "password": "wrong"}, headers=claimed)
    with closing(sqlite3.connect(site.data / "lmde.sqlite3")) as database:
        addresses = database.execute("SELECT address FROM teams_signinattempt").fetchall()
    assert addresses == [("127.0.0.2",)]
