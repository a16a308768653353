"""No field takes a value of any size, and no batch writes more than its limit."""

import json
import re
import tracemalloc

import pytest
from django.test import Client
from django.urls import reverse

from lmde_core import limits
from lmde_core.corpus.arrangement import read_dataset_settings
from lmde_core.errors import InputError
from lmde_core.features.settings import CueSettings
from lmde_core.study.recipes import changed
from lmde_core.study.spec import Spec
from tests.support import QUICK
from webapp.api.routes import api
from webapp.experiments.launch import launch
from webapp.experiments.models import Experiment
from webapp.teams.models import ApiToken

LONG = "x" * (limits.TEXT_CHARACTERS + 1)
MANY = limits.ZIP_MEMBERS + 1
TOO_LARGE = re.compile(r"the limit is|a number beyond")


@pytest.fixture
def send(owner):
    client = Client(headers={"Authorization": f"Bearer {ApiToken.issue(user=owner)}"})
    return lambda method, url, body: client.generic(method, url, json.dumps(body))


def oversized(schema, whole):
    """For each place that the JSON schema has, a value that is too large there."""
    if "$ref" in schema:
        target = whole
        for part in schema["$ref"].split("/")[1:]:
            target = target[part]
        yield from oversized(target, whole)
    elif "anyOf" in schema:
        for option in schema["anyOf"]:
            yield from oversized(option, whole)
    elif "properties" in schema:
        for name, field in schema["properties"].items():
            yield from ({name: value} for value in oversized(field, whole))
    elif schema.get("type") == "object":
        yield {LONG: 0}
        yield dict.fromkeys(range(MANY), 0)
        inner = schema.get("additionalProperties", True)
        yield from ({"key": value} for value in oversized({} if inner is True else inner, whole))
    elif schema.get("type") == "array":
        yield [0] * MANY
        yield from ([value] for value in oversized(schema.get("items", {}), whole))
    elif schema.get("type") in ("integer", "number"):
        yield -(10**19)
    elif schema.get("type") not in ("boolean", "null"):
        yield LONG


def test_every_field_of_every_request_is_bounded(send):
    whole, tried = json.loads(json.dumps(api.get_openapi_schema())), 0
    for path, operations in whole["paths"].items():
        for method, operation in operations.items():
            content = operation.get("requestBody", {}).get("content", {})
            if "application/json" in content:
                for body in oversized(content["application/json"]["schema"], whole):
                    response = send(method.upper(), re.sub(r"\{\w+\}", "1", path), body)
                    assert response.status_code == 422, (path, str(body)[:80])
                    assert TOO_LARGE.search(response.json()["detail"])
                    tried += 1
    assert tried > 50


def test_every_field_of_a_spec_is_bounded():
    whole = Spec.model_json_schema()
    for settings in oversized(whole, whole):
        with pytest.raises(InputError, match=TOO_LARGE):
            changed(QUICK, settings)


@pytest.mark.parametrize(
    "line", ['name = "{}"', 'language = "{}"', 'target.tier = "{}"', "files.{}.offset = 1"]
)
def test_dataset_toml_is_bounded(tmp_path, line):
    (tmp_path / "dataset.toml").write_text(line.format(LONG))
    with pytest.raises(InputError, match="a text of 2,001 characters"):
        read_dataset_settings(tmp_path / "dataset.toml")


def test_a_batch_is_bounded_in_what_it_writes_and_holds(send, dataset):
    def order(fillers, runs=2000):
        body = {"settings": {"cues": {"fillers": fillers}}, "grid": {"seed": list(range(runs))}}
        return send("POST", f"/api/datasets/{dataset.pk}/experiments", body).json()

    assert order(["x" * 100_000])["detail"] == (
        "settings.cues.fillers.0: a text of 100,000 characters, and the limit is 2,000"
    )
    assert "KB, and the limit is 256 KB" in order(["x" * 2000] * 200)["detail"]
    assert "2,000 runs come to over 32 MB" in order(["x" * 2000] * 50)["detail"]
    assert not Experiment.objects.exists()
    order(["um"], runs=2)  # fills the caches
    tracemalloc.start()
    queued = order(["um"], runs=200)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(queued) == 200
    assert peak < 200 * 30_000


def test_settings_that_were_stored_without_bounds_still_open(client, dataset, owner):
    experiment = launch(dataset, owner, QUICK)
    spec = Spec.model_validate_json(experiment.spec)
    spec = spec.model_copy(update={"cues": CueSettings(fillers=[LONG])})
    Experiment.objects.update(spec=spec.model_dump_json())
    assert client.get(experiment.get_absolute_url()).status_code == 200
    form = client.get(reverse("new-experiment", args=[dataset.pk]), {"like": experiment.pk})
    assert LONG in form.text
    with pytest.raises(InputError, match=r"cues\.fillers\.0: a text of 2,001"):
        launch(dataset, owner, spec)
