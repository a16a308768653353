"""The installation's secret key, made on first start."""

import contextlib
import os
import secrets
import sys
import tempfile
from pathlib import Path


def stored_secret(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        # A link appears whole or not at all, so processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text()


if __name__ == "__main__":  # Compose makes the database's password so, for other users to read
    stored_secret(Path(sys.argv[1]))
    Path(sys.argv[1], "secret-key").chmod(0o644)
