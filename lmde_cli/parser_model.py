"""Fetches spaCy's English model where that is possible. `make up` runs this."""

import subprocess
import sys

from lmde_core.features.words.parsers import how_to_get, installed_version, model_for

_PATIENCE_SECONDS = 180

if __name__ == "__main__" and not installed_version("en"):
    download = [sys.executable, "-P", "-m", "spacy", "download", model_for("en")]
    try:
        subprocess.run(download, capture_output=True, timeout=_PATIENCE_SECONDS, check=True)
    except subprocess.SubprocessError:
        print(how_to_get("en"))
