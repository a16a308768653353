"""What an uploaded file overrules of the settings made on pages. It keeps them for an undo."""

from lmde_core.corpus.arrangement import DatasetSettings
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.entries import FileEntry
from lmde_core.corpus.uploads.following import stated_in
from webapp.datasets.arranging import DatasetChange
from webapp.datasets.models import SourceFile


def overrule(change: DatasetChange, file: SourceFile, after: Corpus) -> None:
    """The latest word counts, whether it is a page's or that of a file about the dataset."""
    entry, dataset = file.content, change.dataset
    change.edits, contradicted = change.edits.split_by(stated_in(entry, change.before, after))
    overruled = DatasetSettings(arrangement=contradicted)
    if entry.settings:
        saved, language = dataset.tier_mapping(), entry.settings.language
        if saved and entry.settings.mapping not in (None, saved):
            overruled = overruled.model_copy(update={"mapping": saved})
            dataset.mapping = ""  # the file's is used, and the mapping page shows it
        elif saved and language not in ("", saved.language):
            overruled = overruled.model_copy(update={"mapping": saved})
            dataset.mapping = saved.model_copy(update={"language": language}).model_dump_json()
        named_by_file = dataset.name == change.before.settings.name
        if dataset.name and named_by_file and entry.settings.name not in ("", dataset.name):
            overruled = overruled.model_copy(update={"name": dataset.name})
            dataset.name = entry.settings.name
    if overruled != DatasetSettings():
        file.overruled = overruled.model_dump_json(exclude_defaults=True)
        file.save(update_fields=["overruled"])


def reinstate(change: DatasetChange, file: SourceFile) -> None:
    if not file.overruled:
        return
    overruled = DatasetSettings.model_validate_json(file.overruled)
    change.edits = change.edits.under(overruled.arrangement)
    change.dataset.name = overruled.name or change.dataset.name
    if overruled.mapping:
        change.dataset.mapping = overruled.mapping.model_dump_json()
    file.overruled = ""


def restore_columns(change: DatasetChange, entry: FileEntry) -> None:
    """Read a version that comes back as it was read before."""
    if entry.table and change.before.arrangement.table_layout(entry.name) != entry.table.given:
        columns = entry.table.given if entry.has_chosen_columns else None
        change.edits = change.edits.with_columns([entry.name], columns)
