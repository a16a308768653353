"""`lmde inspect`."""

import json
import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any

from lmde_core.annotations.formats.json_tiers import as_json
from lmde_core.annotations.readers import read_document, suffix
from lmde_core.corpus.survey import survey_file
from lmde_core.errors import InputError
from lmde_core.media.sound import MEDIA_TYPES
from lmde_core.wording import counted


def inspect(arguments: Namespace) -> None:
    try:
        found = _content(arguments.file)
    except InputError as error:
        raise InputError(f"{arguments.file}: {error}") from None
    if arguments.json:
        print(json.dumps(found))
        return
    for name, annotations in (found["tiers"] | found.get("by_speaker", {})).items():
        labels = Counter(annotation.label for annotation in annotations)
        samples = ", ".join(f"{label[:30]!r} ×{count}" for label, count in labels.most_common(5))
        print(f"{name!r}: {counted(len(annotations), 'annotation')}  {samples}".rstrip())
    for name, samples in found.get("series", {}).items():
        print(f"{name!r}: a numeric track of {counted(len(samples), 'value')}")
    for name, value in found.get("media", {}).items():
        print(f"{name}: {value}")


def _content(path: Path) -> dict[str, Any]:
    if suffix(path.name) not in MEDIA_TYPES:
        document = read_document(path)
        for part in (document, *document.parts.values()):
            for note in part.notes:
                print(f"{path}: {note}", file=sys.stderr)
        return as_json(document)
    entry = survey_file(path.name, path.absolute)
    if entry.media is None:
        raise InputError(entry.problem)
    return {"tiers": {}, "media": entry.media.model_dump()}
