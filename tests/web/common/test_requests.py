"""Bodies, ranges, the storage folder, and errors under /api/."""

import errno
import shutil

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from tests.sounds import hiss, write_media
from tests.web.conftest import member
from webapp.common.storage import Draft, ProjectStorage, discard_unfinished_uploads, prepare_storage
from webapp.datasets.models import Dataset
from webapp.teams.models import ApiToken, Role, User

TABLE = b"start,end,smile\n1,2,y"
JSON = {"Accept": "application/json"}


@pytest.fixture
def api(owner):
    token = ApiToken.issue(user=owner)
    return Client(headers={"Authorization": f"Bearer {token}"}, raise_request_exception=False)


def files(count=1):
    return {"files": [SimpleUploadedFile(f"{n}.csv", TABLE) for n in range(count)]}


def stored(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_each_form_of_range_gets_its_bytes(client, upload, tmp_path):
    wave = write_media(tmp_path / "a.wav", hiss(1)).read_bytes()
    dataset, size = upload({"a.wav": wave}), len(wave)
    url = reverse("original", args=[dataset.pk, dataset.files.get().digest])
    parts = {"0-0": (0, 0), "3-9": (3, 9), "-5": (size - 5, size - 1), "7-9999999": (7, size - 1)}
    for address in (url, f"{url}?play"):
        for asked, (first, last) in parts.items():
            part = client.get(address, headers={"Range": f"bytes={asked}"})
            assert (part.status_code, part.getvalue()) == (206, wave[first : last + 1])
            assert part["Content-Range"] == f"bytes {first}-{last}/{size}"
            assert part["Content-Length"] == str(last + 1 - first)
    for ignored in ("bytes=9-3", "bytes=-", "bytes=0-1,4-5", "lines=1-2"):
        whole = client.get(url, headers={"Range": ignored})
        assert (whole.status_code, whole.getvalue()) == (200, wave)
    for outside in (f"bytes={size}-", "bytes=-0"):
        assert client.get(url, headers={"Range": outside}).status_code == 416
    assert client.get(url, headers={"If-None-Match": whole["ETag"]}).status_code == 304
    assert client.head(url)["Content-Length"] == str(size)


def test_a_refused_upload_says_why_and_leaves_nothing(client, project, settings, monkeypatch):
    url = reverse("new-dataset", args=[project.pk])

    def refusal(sender, *body):
        response = sender.post(url, *body, headers=JSON)
        assert not stored(settings)
        return response.status_code, response.json()["detail"]

    def fill_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    assert refusal(Client(), files())[0] == 401
    assert refusal(member(project, Role.VIEWER), files())[0] == 403
    assert refusal(client, files(201)) == (400, "Send up to 200 files at a time, or a ZIP.")
    part = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.csv"\r\n\r\n1,2\r\n'
    cut_short = refusal(client, (part * 2).decode(), "multipart/form-data; boundary=b")
    assert cut_short == (400, "The upload did not arrive whole: it ends in the middle of a file")
    forged = Client(enforce_csrf_checks=True)
    forged.force_login(User.objects.get(username="owner"))
    assert (forged.post(url, files()).status_code, stored(settings)) == (403, [])
    monkeypatch.setattr(Draft, "write", fill_disk)
    assert "No space left" in refusal(client, files())[1]
    assert not Dataset.objects.exists()


def test_a_start_clears_away_uploads_that_a_kill_cut_off(project, settings):
    storage = ProjectStorage(project.pk)
    kept = storage.keep([TABLE])
    (storage.root / ".partial-upload-x").mkdir()
    (storage.root / ".partial-upload-x/draft").touch()
    discard_unfinished_uploads()
    assert stored(settings) == [kept]


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_lost_storage_is_reported_and_never_made_anew(
    client, api, owner, upload, settings, mount_point_stays
):
    dataset = upload({"a.csv": TABLE})
    User.objects.filter(pk=owner.pk).update(is_staff=True)
    assert Client().get("/healthz").text == "ok"
    shutil.rmtree(settings.MEDIA_ROOT)
    if mount_point_stays:
        settings.MEDIA_ROOT.mkdir()
    cause = "the storage folder is missing or empty"
    original = reverse("original", args=[dataset.pk, dataset.files.get().digest])
    assert cause in client.get(reverse("status")).text
    assert cause in client.get(original).text
    assert cause in api.post(f"/api/datasets/{dataset.pk}/files", files()).json()["detail"]
    for attempt in (prepare_storage, ProjectStorage(dataset.project_id).workspace):
        with pytest.raises(OSError, match=cause):
            attempt()
    health = Client().get("/healthz")
    assert (health.status_code, health.text) == (503, f"Files cannot be stored: {cause}")
    assert settings.MEDIA_ROOT.exists() == mount_point_stays
    assert not list(settings.MEDIA_ROOT.glob("*"))


def test_unwritable_storage_is_reported_without_its_path(monkeypatch):
    def refuse(dir):
        raise OSError(errno.EROFS, "Read-only file system", str(dir))

    prepare_storage()
    monkeypatch.setattr("tempfile.TemporaryFile", refuse)
    health = Client().get("/healthz")
    assert health.status_code == 503
    assert health.text == "Files cannot be stored: Read-only file system"


def test_every_error_of_the_api_is_json(api, monkeypatch):
    monkeypatch.setattr("webapp.api.routes.visible_projects", lambda request: 1 / 0)
    for status, response in [
        (404, api.get("/api/nothing")),
        (404, api.get("/api/")),
        (404, api.get("/api/projects/")),
        (404, api.post("/api/projects/", {"name": "x"}, "application/json")),
        (404, api.get("/api/datasets/one")),
        (404, Client().get("/api/nothing")),
        (401, Client().get("/api/projects")),
        (405, api.delete("/api/projects")),
        (400, api.post("/api/projects", "{", "application/json")),
        (400, api.get("/api/projects", headers={"Host": "elsewhere.example"})),
        (413, api.post("/api/projects", {"name": "x" * 3_000_000}, "application/json")),
        (500, api.get("/api/projects")),
    ]:
        assert (response.status_code, type(response.json()["detail"])) == (status, str)
        assert int(response["Content-Length"]) == len(response.content)
    assert set(api.delete("/api/projects")["Allow"].split(", ")) == {"GET", "POST"}
