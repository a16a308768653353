import json

import pytest

from lmde_core.annotations.readers import read_document


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        if isinstance(content, dict | list):
            content = json.dumps(content)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_document(tmp_path / name)

    return read
