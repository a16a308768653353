import csv
import io
import re
import tomllib

import pytest
from django.urls import reverse

from lmde_core.report.findings.checks import fix_toml
from tests.dialogues import faulty_dialogues
from tests.web.conftest import member, zip_of
from webapp.common.stale import PREFIX
from webapp.datasets.findings import findings_of
from webapp.teams.models import Role


@pytest.fixture
def faulty(upload, owner, broker):
    dataset = upload({"dialogues.zip": zip_of(faulty_dialogues())})
    findings_of(dataset, owner)
    broker.drain()
    return dataset


def buttons(page):
    found = re.findall(rf'name="({PREFIX}fix)" value="(.*?)".*?"suspicion" value="(.*?)"', page)
    return [{field: mark, "suspicion": name} for field, mark, name in found]


def test_an_editor_puts_a_swapped_and_a_misaligned_session_right(faulty, client, owner, broker):
    tab, url = (reverse(name, args=[faulty.pk]) for name in ("findings", "fix-session"))
    assert tomllib.loads(fix_toml(*findings_of(faulty, owner).checks.suspicions())) == {
        "counterparts": {"follower moves": "giver moves", "giver words": "follower words"},
        "sessions": {"d2": {"swap": True}},
        "files": {"moves/d1.csv": {"offset": 7.0}},
    }
    seen = member(faulty.project, Role.VIEWER).get(tab).text
    assert "if they come 7 s earlier" in seen
    assert "3.5 times as many annotations" in seen
    assert buttons(seen) == []

    swap, offset = buttons(client.get(tab).text)
    outdated = offset | {f"{PREFIX}fix": swap[f"{PREFIX}fix"]}
    assert "Nothing was changed" in client.post(url, outdated, follow=True).text
    assert "Swapped the roles in d2" in client.post(url, swap, follow=True).text
    broker.drain()
    assert "Nothing was changed" in client.post(url, swap | {"again": 1}, follow=True).text
    assert "moves/d1.csv to 7 s" in client.post(url, offset, follow=True).text
    broker.drain()
    faulty.refresh_from_db()
    findings = findings_of(faulty, owner)
    assert findings.checks.suspicions() == []
    assert findings.backchannels == 180
    assert findings.descriptives.spreads["latency"].mean == pytest.approx(0.3)


def test_the_workers_write_the_long_tables_on_request(faulty, client, broker):
    def table(name):
        url = reverse("findings-file", args=[faulty.pk, name])
        if name != "sessions.csv":
            assert client.get(url)["Refresh"] == "1"
            broker.drain()
        return list(csv.DictReader(io.StringIO(client.get(url).getvalue().decode("utf-8-sig"))))

    sessions, events, onsets, frames = (
        table(f"{name}.csv") for name in ("sessions", "events", "onsets", "frames")
    )
    who = {"session": "d0", "group": "1", "speaker": "G0", "listener": "'=F0"}
    assert all(rows[0].items() >= who.items() for rows in (sessions, events, onsets, frames))
    assert [row["backchannels"] for row in sessions] == ["30", "30", "1", "30", "30", "30"]
    assert sessions[0]["given_group"] == "g0"
    backchannels = [(e["start"], e["end"]) for e in events if e["kind"] == "backchannel"]
    assert backchannels == [(row["onset"], row["end"]) for row in onsets]
    assert [onsets[0][name] for name in ("duration", "in_speech", "latency")] == ["0.2", "0", "0.3"]
    assert sum(e["session"] == "d0" and e["cue"] == "speech" for e in events) == 70
    assert sum(int(row["onsets"]) for row in frames) == len(onsets) == 151
    counted = sum(float(row["counted_seconds"]) for row in sessions)
    assert sum(float(row["seconds"]) for row in frames) == pytest.approx(counted)
