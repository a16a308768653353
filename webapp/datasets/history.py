"""What became of each uploaded file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from lmde_core.wording import counted, some
from webapp.datasets.models import Dataset, SourceFile
from webapp.jobs.models import Run

State = SourceFile.State


@dataclass
class UploadResult:
    """The files of one or more uploads, by what they are now."""

    added: list[SourceFile] = field(default_factory=list)
    replacing: list[SourceFile] = field(default_factory=list)  # or overruling settings
    unreadable: list[SourceFile] = field(default_factory=list)
    skipped: list[SourceFile] = field(default_factory=list)
    waiting: list[SourceFile] = field(default_factory=list)
    set_aside: list[SourceFile] = field(default_factory=list)
    outdated: list[SourceFile] = field(default_factory=list)
    unchanged: int = 0

    @classmethod
    def of(cls, dataset: Dataset, runs: Sequence[Run]) -> "UploadResult":
        uploads = dataset.uploads.filter(run__in=runs)
        outcome = cls(unchanged=sum(uploads.values_list("unchanged", flat=True)))
        replaced = dataset.file_versions.filter(state=State.REPLACED)
        successors = set(replaced.values_list("replaced_by", flat=True))
        successors_of_usable = set(
            replaced.filter(usable=True).values_list("replaced_by", flat=True)
        )
        skipped = {entry.name for entry in dataset.corpus().skipped}
        by_state: dict[str, list[SourceFile]] = {
            State.WAITING: outcome.waiting,
            State.SET_ASIDE: outcome.set_aside,
            State.REPLACED: outcome.outdated,
        }
        for file in dataset.file_versions.filter(upload__in=uploads).defer("entry").order_by("pk"):
            if file.state in by_state:
                by_state[file.state].append(file)
                continue
            if not file.usable and file.name in skipped:
                outcome.skipped.append(file)
            elif not file.usable:
                outcome.unreadable.append(file)
            # A file may become unreadable after it has replaced a readable one.
            file.has_replaced = file.pk in (successors if file.usable else successors_of_usable)
            if file.has_replaced or file.overruled:
                outcome.replacing.append(file)
            elif file.usable:
                outcome.added.append(file)
        return outcome

    def summary(self) -> str:
        parts = {
            "Added": self.added + [file for file in self.replacing if not file.has_replaced],
            "Replaced": [file for file in self.replacing if file.has_replaced],
            "Could not read": self.unreadable,
            "Skipped": self.skipped,
            "Waiting for your answer on": self.waiting,
        }
        sentences = [
            f"{verb} {counted(len(files), 'file')}: {some([file.name for file in files], 3)}."
            for verb, files in parts.items()
            if files
        ]
        if self.unchanged:
            sentences.append(f"The dataset already had {counted(self.unchanged, 'file')}.")
        return " ".join(sentences)
