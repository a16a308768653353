"""The step that writes one of a dataset's long tables."""

import gzip
import io
from collections.abc import Iterator

import numpy as np

from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Key, Step
from lmde_core.pipeline.workspace import Workspace
from lmde_core.study.findings import Findings
from lmde_core.study.tidy.tables import TIDY_TABLES


class WriteTable(Step):
    """Its output is compressed, so that a large corpus's table still fits in memory."""

    name: str  # one of `TIDY_TABLES`
    findings: Key
    extracts: tuple[Key, ...]

    def pieces(self, workspace: Workspace) -> Iterator[bytes]:
        findings = Findings.of_bundle(workspace.load(self.findings))
        for text in TIDY_TABLES[self.name](findings, self.extracts, workspace):
            yield text.encode(errors="replace")

    def run(self, workspace: Workspace) -> Bundle:
        packed = io.BytesIO()
        with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=1, mtime=0) as stream:
            stream.writelines(self.pieces(workspace))
        return Bundle(arrays={"gzip": np.frombuffer(packed.getbuffer(), np.uint8)})


def written_table(bundle: Bundle) -> Iterator[bytes]:
    with gzip.GzipFile(fileobj=io.BytesIO(bundle.arrays["gzip"].tobytes())) as stream:
        while piece := stream.read(1 << 18):
            yield piece
