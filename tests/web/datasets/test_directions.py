import re

from django.urls import reverse

from lmde_core.report.timeline import replay_rows
from lmde_core.study.timeline import load_streams
from webapp.common.storage import ProjectStorage

SETTINGS = b"""
both_directions = true
[target]
tier = "Bo nods"
[speaker]
visual = ["Ann gaze"]
[counterparts]
"Bo nods" = "Ann nods"
"Ann gaze" = "Bo gaze"
"""


def test_each_direction_has_its_own_numbers_and_its_own_persons_names(client, upload, broker):
    rows = ["tier,start,end,label", "Ann gaze,0,120,table", "Bo gaze,3,8,window"]
    rows += [f"Bo nods,{time},{time + 1},nod" for time in (10, 30, 50, 70)]
    rows += ["Ann nods,20,21,nod", "Ann nods,90,91,nod"]
    files = {f"s{n}.csv": "\n".join([*rows, f"notes,1,2,{n}"]).encode() for n in range(3)}
    dataset = upload(files | {"dataset.toml": SETTINGS})
    mapping = dataset.known_mapping()
    dataset.mapping = mapping.model_dump_json()
    dataset.save()
    extracted = reverse("timeline-rows", args=[dataset.pk]) + "?name=s0&extracted"
    for url in (dataset.get_absolute_url(), extracted):
        client.get(url)
    broker.drain()

    text = " ".join(re.sub("<.*?>", " ", client.get(dataset.get_absolute_url()).text).split())
    assert "3 sessions, 6:00 of recorded time" in text
    assert "Scored listening time 12:00 A session counts twice" in text
    assert "Backchannels per minute 1.5 Of one listener: 18 in 12:00" in text
    assert "s0 2:00 Bo nods 4 2:00 2.0 Ann nods 2 2:00 1.0" in text

    def starts(rows):
        return {(row["group"], row["name"]): [item[0] for item in row["items"]] for row in rows}

    drawn = starts(client.get(extracted).json()["rows"])
    assert drawn["Target", "onsets: Bo nods"] == [10, 30, 50, 70]
    assert drawn["Target, roles reversed", "onsets: Ann nods"] == [20, 90]
    assert drawn["Visual cues", "ann gaze: table"] == [0]
    assert drawn["Visual cues, roles reversed", "bo gaze: window"] == [3]
    assert not any("ann" in name for group, name in drawn if "cues, roles reversed" in group)

    session, store = dataset.corpus().sessions[0], ProjectStorage(dataset.project_id).workspace()
    streams = load_streams(session, mapping, store)
    replayed = replay_rows(session, mapping, "s0 (reversed)", [20, 90], streams)
    assert starts(replayed)["Target", "onsets: Ann nods"] == [20, 90]
