"""Files come into a dataset, replace others, and leave. Only removal ever deletes one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from django.db.models import F, QuerySet

from lmde_core.annotations.tiers import normalise
from lmde_core.corpus.entries import FileEntry
from lmde_core.corpus.uploads.following import inherit_columns
from lmde_core.corpus.uploads.identity import Arrival, DatasetFiles, family_of
from lmde_core.errors import InputError
from lmde_core.wording import quoted, some
from webapp.datasets.arranging import DatasetChange, changing
from webapp.datasets.models import Dataset, SourceFile, Upload
from webapp.datasets.overruling import overrule, reinstate, restore_columns
from webapp.teams.models import User

State = SourceFile.State
# What to do with a waiting file, and for "replace", the name of the file that it replaces.
Answer = tuple[Literal["add", "replace", "leave"], str]


class _Intake:
    """Decides for many files in memory, and then writes them together."""

    def __init__(self, change: DatasetChange) -> None:
        self._change = change
        self._versions: dict[str, list[SourceFile]] = defaultdict(list)
        self._new: list[SourceFile] = []
        self._changed: list[SourceFile] = []
        self._admitted: list[SourceFile] = []
        held = list(change.dataset.files.select_related("upload").order_by("pk"))
        for file in held:
            self._versions[file.name].append(file)
        self.dataset_files = DatasetFiles(file.arrival() for file in held)

    def holds(self, name: str) -> bool:
        return bool(self._versions.get(name))

    def admit(self, file: SourceFile, name: str) -> None:
        """It takes over the name, and with it the folder and the settings."""
        file.describe(file.content.model_copy(update={"name": name}))
        file.state, file.candidates = State.CURRENT, []
        self.keep(file)
        self._versions[name].append(file)
        self.supersede(file)
        self._admitted.append(file)
        self.dataset_files.add(file.arrival())

    def supersede(self, file: SourceFile) -> None:
        """An unreadable version never displaces a readable one."""
        versions = self._versions[file.name]
        for old in versions[: versions.index(file)]:
            if file.usable or not old.usable:
                versions.remove(old)
                old.state, old.replaced_by = State.REPLACED, file
                self.keep(old)
                edits = self._change.edits
                self._change.edits = inherit_columns(edits, old.content, file.content)

    def repeat(self, name: str, arrival: Arrival) -> None:
        """The same content again. It is read anew, and a failed attempt to replace it is over."""
        entry = arrival.entry.model_copy(update={"name": name})
        for file in list(self._versions[name]):
            if file.digest != entry.digest:
                self._versions[name].remove(file)
                file.state = State.SET_ASIDE
                restore_columns(self._change, self._versions[name][0].content)
                self.keep(file)
            elif file.content != entry and not file.content.has_chosen_columns:
                file.describe(entry)
                self.keep(file)

    def reread(self, entry: FileEntry) -> None:
        for file in list(self._versions[entry.name]):
            if file.digest == entry.digest:
                file.describe(entry)
                self.keep(file)
                self.supersede(file)

    def keep(self, file: SourceFile) -> None:
        if file.pk:
            self._changed.append(file)
        else:
            self._new.append(file)

    def save(self) -> None:
        new = list({id(file): file for file in self._new}.values())
        successors = [(file, file.replaced_by) for file in new if file.state == State.REPLACED]
        for file, _ in successors:
            file.replaced_by = None
        SourceFile.objects.bulk_create(new)
        for file, successor in successors:
            file.replaced_by = successor
            self._changed.append(file)
        for file in {file.pk: file for file in self._changed}.values():
            file.save()
        about = [
            file
            for file in self._admitted
            if file.usable and file.content.kind in ("settings", "sessions", "offsets")
        ]
        if about:
            after = self._change.corpus()
            for file in about:
                overrule(self._change, file, after)


def record_uploads(
    dataset_id: int, user: User, found: Mapping[Upload, Sequence[FileEntry]]
) -> Dataset:
    """Add what the workers found in each upload. A file whose place is not certain waits."""
    with changing(dataset_id, user) as change:
        dataset = change.dataset
        _close_earlier_attempts(dataset, found)
        intake = _Intake(change)
        waiting = set(dataset.questions.values_list("name", "digest"))
        unchanged = Counter[int]()
        for upload, entries in found.items():
            intake.dataset_files.note_copies(entries)
            for entry in entries:
                file = SourceFile(dataset=dataset, upload=upload, sent_as=entry.name)
                file.describe(entry)
                kind, names = intake.dataset_files.judge(file.arrival())
                if kind == "same" and entry.settings and not upload.is_archive:
                    kind = "version"  # sent on its own, it is meant to count again
                if kind == "same":
                    intake.repeat(names[0], file.arrival())
                    unchanged[upload.pk] += 1
                elif kind != "unsure":
                    intake.admit(file, names[0] if names else entry.name)
                elif (entry.name, entry.digest) not in waiting:
                    file.state, file.candidates = State.WAITING, list(names)
                    intake.keep(file)
        intake.save()
        for pk, count in unchanged.items():
            Upload.objects.filter(pk=pk).update(unchanged=F("unchanged") + count)
    return dataset


def _close_earlier_attempts(dataset: Dataset, found: Mapping[Upload, Sequence[FileEntry]]) -> None:
    """A ZIP that could not be opened is over once another of its name has come."""
    sent = {normalise(upload.name) for upload in found if upload.is_archive}
    failed = dataset.files.filter(usable=False, digest="")
    over = [file.pk for file in failed if normalise(file.name) in sent]
    dataset.file_versions.filter(pk__in=over).update(state=State.REPLACED)


def record_rereadings(dataset_id: int, user: User, entries: Iterable[FileEntry]) -> None:
    """Update files that were read again, unless they were replaced meanwhile."""
    with changing(dataset_id, user) as change:
        intake = _Intake(change)
        for entry in entries:
            intake.reread(entry)
        intake.save()


def answer_questions(dataset: Dataset, user: User, answers: Mapping[int, Answer]) -> None:
    """All or none. Raises `InputError` if one no longer fits the dataset."""
    with changing(dataset.pk, user) as change:
        intake, replaced = _Intake(change), set()
        files = [file for file in change.dataset.questions if file.pk in answers]
        if len(files) < len(answers):
            raise InputError("one of these files is no longer waiting for an answer")
        for file in files:
            action, name = answers[file.pk]
            if action == "replace" and not name:
                raise InputError(f"say which of {some(file.candidates)} {file.name} replaces")
            if action == "leave":
                file.state = State.SET_ASIDE
                intake.keep(file)
            elif action == "add":
                intake.admit(file, intake.dataset_files.free_name(file.arrival()))
            elif name in replaced:
                raise InputError(f"two files cannot both replace {quoted(name, 200)}")
            elif name not in file.candidates or not intake.holds(name):
                raise InputError(f"there is no {quoted(name, 200)} for {file.name} to replace")
            else:
                replaced.add(name)
                intake.admit(file, name)
        intake.save()


def undo(dataset: Dataset, user: User, ids: Iterable[int]) -> list[SourceFile]:
    """Set files aside, and bring back the versions and the settings that they displaced."""
    with changing(dataset.pk, user) as change:
        wanted = set(ids)
        files = [file for file in change.dataset.files.order_by("-pk") if file.pk in wanted]
        if len(files) < len(wanted):
            raise InputError("that was already undone, or a newer version has come")
        for file in files:
            _bring_back(change, file.earlier.all())
            reinstate(change, file)
            file.describe(file.content.model_copy(update={"name": file.sent_as or file.name}))
            file.state = State.SET_ASIDE
            file.save()
    return files


def _bring_back(change: DatasetChange, versions: QuerySet[SourceFile]) -> None:
    for old in versions.order_by("pk"):
        restore_columns(change, old.content)
    versions.update(state=State.CURRENT, replaced_by=None)


def ask_again(dataset: Dataset, user: User, ids: Iterable[int]) -> None:
    """Let files that were set aside wait for an answer."""
    with changing(dataset.pk, user) as change:
        names = defaultdict(set)
        for entry in change.before.entries:
            names[family_of(entry)].add(entry.name)
        for file in change.dataset.file_versions.filter(pk__in=list(ids), state=State.SET_ASIDE):
            file.state, file.candidates = State.WAITING, sorted(names[family_of(file.content)])
            file.save()


def remove_files(change: DatasetChange, files: QuerySet[SourceFile]) -> int:
    """With their earlier versions, and the uploads that they were. A ZIP stays with its dataset.

    An unreadable file leaves the version before it as it was.
    """
    dataset, doomed = change.dataset, list(files.select_related("upload"))
    for file in doomed:
        if not file.usable:
            _bring_back(change, file.earlier.filter(usable=True))
    stored = set(dataset.file_versions.values_list("digest", flat=True))
    files.filter(pk__in=[file.pk for file in doomed]).delete()
    for kept in dataset.files.filter(name__in=[file.name for file in doomed], usable=True):
        restore_columns(change, kept.content)
    gone = stored - set(dataset.file_versions.values_list("digest", flat=True))
    dataset.uploads.filter(digest__in=gone).delete()
    # What was never opened has no digest of its own.
    alone = [f.upload.pk for f in doomed if f.upload and f.upload.name == f.sent_as]
    dataset.uploads.filter(pk__in=alone).delete()
    return len(doomed)
