"""Unfinished jobs held a dataset's id, a step's text or nothing. Now each holds a JSON object."""

import json
from typing import Any

from django.db import migrations


def write_as_json(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects
    unfinished = jobs.exclude(state__in=["done", "dropped"])
    for pk, kind, text in list(unfinished.values_list("pk", "kind", "payload")):
        payload: dict[str, object]
        if kind in ("import", "reread", "renew", "demo"):
            payload = {"dataset_id": int(text)}
        elif kind == "step":
            payload = {"step": text}
        else:
            payload = {}
        jobs.filter(pk=pk).update(payload=json.dumps(payload))


class Migration(migrations.Migration):
    dependencies = [("jobs", "0005_registered_kinds")]

    # Only an empty database is migrated backwards, when an older backup is restored into it.
    operations = [migrations.RunPython(write_as_json, migrations.RunPython.noop)]
