"""A signed-in user of a running site, without a browser."""

import re

import requests

from tests.system.processes import wait_until


class User:
    def __init__(self, url, link):
        self.url, self.session = url, requests.Session()
        self.session.get(link).raise_for_status()
        token = re.search(r'id="secret" readonly value="(.*?)"', self.post("/account/tokens/").text)
        self.session.headers["Authorization"] = f"Bearer {token[1]}"
        self.project = self.api("POST", "projects", json={"name": "Study"})["id"]

    def get(self, path):
        return self.session.get(self.url + path)

    def post(self, path, **fields):
        fields["csrfmiddlewaretoken"] = self.session.cookies["lmde_csrf"]
        return self.session.post(self.url + path, fields)

    def api(self, method, path, **options):
        response = self.session.request(method, f"{self.url}/api/{path}", **options)
        assert response.ok, (response.status_code, response.text)
        return response.json()

    def send(self, archive):
        with open(archive, "rb") as stream:  # noqa: PTH123
            path = f"projects/{self.project}/datasets"
            return self.api("POST", path, files={"files": stream})["id"]

    def read(self, dataset):
        wait_until(lambda: not self.api("GET", f"datasets/{dataset}")["reading"])
        return self.api("GET", f"datasets/{dataset}")

    def upload(self, archive):
        return self.read(self.send(archive))["id"]

    def queue(self, dataset, **order):
        return [e["id"] for e in self.api("POST", f"datasets/{dataset}/experiments", json=order)]

    def state(self, experiment):
        return self.api("GET", f"experiments/{experiment}")

    def outcome(self, experiment, seconds=60):
        def has_ended():
            return self.state(experiment)["state"] not in ("queued", "running")

        wait_until(has_ended, seconds, every=0.2)
        return self.state(experiment)

    def scores(self, experiment, seconds=60):
        outcome = self.outcome(experiment, seconds)
        assert outcome["state"] == "finished", outcome
        return self.api("GET", f"experiments/{experiment}/results")["models"]
