"""Which spaCy model parses which language. Nothing here imports spaCy, which is slow to load."""

import json
import os
import re
from importlib import metadata
from pathlib import Path

_LANGUAGES = {
    "english": "en", "dutch": "nl", "german": "de", "french": "fr", "spanish": "es",
    "italian": "it", "portuguese": "pt", "japanese": "ja", "chinese": "zh", "swedish": "sv",
}  # fmt: skip


def language_code(language: str) -> str:
    """`en-GB`, `EN` and `English` are all `en`."""
    word = re.match(r"[a-z]*", language.strip().lower())
    return _LANGUAGES.get(word[0], word[0]) if word else ""


def model_for(language: str) -> str:
    """A package's name or a folder. Only the environment can name one, never an upload."""
    code = language_code(language)
    usual = f"{code}_core_{'web' if code in ('en', 'zh') else 'news'}_sm"
    return os.environ.get(f"LMDE_SPACY_{code.upper()}") or usual


def installed_version(language: str) -> str | None:
    """The model's name and version, or None if this machine does not have it."""
    if not language_code(language):
        return None
    model = model_for(language)
    description = Path(model, "meta.json")
    if description.is_file():
        facts = json.loads(description.read_bytes())
        return f"{facts['lang']}_{facts['name']} {facts['version']}"
    try:
        return f"{model} {metadata.version(model)}"
    except metadata.PackageNotFoundError:
        return None


def how_to_get(language: str) -> str:
    code = language_code(language)
    if not code:
        return "Give the dataset’s language to have parts of speech and syntax parsed."
    return (
        f"No parser for “{code}” is installed, so parts of speech and syntax are not parsed. "
        f"To get one, run “python -m spacy download {model_for(language)}” in LMDE’s environment, "
        f"or set LMDE_SPACY_{code.upper()} to a spaCy model’s name or folder."
    )
