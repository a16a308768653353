"""Random uploads, answers, undos, renames and removals, beside a plain account of them."""

import hashlib
import random
from dataclasses import dataclass, field
from itertools import count

import pytest
from django.urls import reverse

from tests.web.conftest import post_form, zip_of
from webapp.common.storage import ProjectStorage

BASES = ["a.csv", "b.csv"]
FOLDERS = ["", "left/", "right/", "study/left/"]


@dataclass(frozen=True)
class Version:
    """Its one annotation ends at `end` seconds, which no other version's does."""

    end: int
    tier: str
    form: str  # "s", "ms" or "broken"

    @property
    def content(self):
        start, end = self.end - 1, self.end
        times = {"s": f"{start}.5,{end}", "ms": f"{start}500,{end}000", "broken": f"{end},1.5"}
        return f"start,end,{self.tier}\n{times[self.form]},y".encode()

    @property
    def digest(self):
        return hashlib.sha256(self.content).hexdigest()


@dataclass
class Place:
    """A path in the dataset, with its versions from the oldest on, and its settings."""

    versions: list = field(default_factory=list)
    offset: float = 0.0
    person: str = ""
    session: str = ""

    @property
    def used(self):
        return next((v for v in reversed(self.versions) if v.form != "broken"), None)


class Lab:
    def __init__(self, client, upload, broker, seed):
        self.client, self._upload, self.broker = client, upload, broker
        self.random, self.numbers = random.Random(seed), count(100)
        self.dataset = upload({"README": b"x"})
        self.places, self.aside, self.excluded, self.done = {}, [], set(), []

    def post(self, page, values):
        self.client.post(reverse(page, args=[self.dataset.pk]), values)

    def session_of(self, path):
        return self.places[path].session or path.rpartition("/")[2].removesuffix(".csv")

    def sessions(self):
        return {self.session_of(path) for path in self.usable()}

    def forget_vanished_sessions(self):
        self.excluded &= set(map(self.session_of, self.places))

    def usable(self):
        return sorted(path for path, place in self.places.items() if place.used)

    def upload(self):
        path = self.random.choice(FOLDERS) + self.random.choice(BASES)
        form = self.random.choice(["s", "s", "ms", "broken"])
        version = Version(next(self.numbers), self.random.choice(["nod", "nod", "word"]), form)
        archive = {"corpus.zip": zip_of({path: version.content})}
        self._upload(archive if "/" in path else {path: version.content}, self.dataset)
        if question := self.dataset.questions.first():
            self.check()  # nothing has changed yet
            answer = self.random.choice(["add", "leave", *question.candidates])
            value = f"replace:{answer}" if answer in question.candidates else answer
            self.post("uploads", {"shown": question.pk, f"answer-{question.pk}": value})
            if answer == "leave":
                self.aside.append(version)
                return
            path = self.dataset.files.get(digest=version.digest).name
            assert path not in self.places if answer == "add" else path == answer
        self.places.setdefault(path, Place()).versions.append(version)
        self.broker.drain()
        if form == "ms" and not self.dataset.files.get(digest=version.digest).usable:
            table = reverse("table", args=[self.dataset.pk, version.digest])
            post_form(self.client, table, {"unit": "ms", "everywhere": ""})

    def undo(self):
        newest = [p for p in self.usable() if self.places[p].versions[-1] == self.places[p].used]
        if paths := [path for path in newest if len(self.places[path].versions) > 1]:
            version = self.places[self.random.choice(paths)].versions.pop()
            self.post("uploads", {"undo": self.dataset.files.get(digest=version.digest).pk})
            self.aside.append(version)

    def remove(self):
        if self.places:
            path = self.random.choice(sorted(self.places))
            self.post("remove-file", {"name": path, "bad": ""})
            self.post("remove-file", {"name": path})
            del self.places[path]

    def edit(self, path, key, value):
        url = reverse("files", args=[self.dataset.pk])
        post_form(self.client, url, {f"{key.capitalize()} of {path}": value}, form="files")
        setattr(self.places[path], key, value)

    def shift(self):
        for path in self.random.sample(self.usable(), min(len(self.usable()), 1)):
            self.edit(path, "offset", next(self.numbers) / 1000)
            self.edit(path, "person", f"P{next(self.numbers)}")

    def rename(self):
        for path in self.random.sample(self.usable(), min(len(self.usable()), 1)):
            old, new = self.session_of(path), self.random.choice(["a", "b", "x", "y"])
            if old in self.excluded and new not in self.sessions():
                self.excluded.add(new)
            if new != old:
                self.edit(path, "session", new)

    def exclude(self):
        for name in self.random.sample(sorted(self.sessions()), min(len(self.sessions()), 1)):
            self.post("change-sessions", {"action": "exclude", "session": name})
            self.excluded.add(name)

    def check(self):
        self.broker.drain()
        self.forget_vanished_sessions()
        found = {
            f.entry.name: (f.entry.last_end, f.offset, f.person, s.name, s.row.exclude)
            for s in self.dataset.corpus().sessions
            for f in s.files
        }
        assert found == {
            path: (
                place.used.end,
                place.offset,
                place.person,
                self.session_of(path),
                self.session_of(path) in self.excluded,
            )
            for path, place in self.places.items()
            if place.used
        }, self.done
        kept = [*self.aside, *(v for place in self.places.values() for v in place.versions)]
        listed = set(self.dataset.file_versions.values_list("digest", flat=True))
        storage = ProjectStorage(self.dataset.project_id)
        for version in kept:
            assert version.digest in listed, self.done
            assert storage.locate(version.digest).read_bytes() == version.content


@pytest.mark.parametrize("seed", range(8))
def test_no_file_is_lost_and_no_setting_moves(client, upload, broker, seed):
    lab = Lab(client, upload, broker, seed)
    steps = [lab.upload, lab.undo, lab.remove, lab.shift, lab.rename, lab.exclude]
    for step in lab.random.choices(steps, [7, 2, 2, 2, 2, 1], k=50):
        lab.done.append(step.__name__)
        step()
        lab.check()
    assert lab.places or lab.aside
