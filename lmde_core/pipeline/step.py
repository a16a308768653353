"""A unit of cached work."""

import hashlib
from abc import abstractmethod
from functools import cached_property
from importlib import import_module
from typing import Self

from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.workspace import Workspace
from lmde_core.record import Record
from lmde_core.version import code_used_by

Key = str


class Step(Record):
    """Its fields state all that its output depends on, and name earlier steps by their keys.

    Equal steps therefore have equal keys, whichever plan they belong to.
    """

    @abstractmethod
    def run(self, workspace: Workspace) -> Bundle:
        """Compute the output."""

    @cached_property
    def key(self) -> Key:
        """Of its fields, and of the code that its own module can reach."""
        code = code_used_by(type(self).__module__)
        return hashlib.sha256((code + self.as_text()).encode()).hexdigest()[:32]

    def changed(self, **changes: object) -> Self:
        """`model_copy` would keep the old key."""
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        return self.model_validate(fields | changes)

    def as_text(self) -> str:
        return f"{type(self).__module__} {type(self).__name__} {self.model_dump_json()}"


def parse_step(text: str) -> Step:
    module, name, fields = text.split(" ", 2)
    kind = getattr(import_module(module), name, None) if module.startswith("lmde_core.") else None
    if not (isinstance(kind, type) and issubclass(kind, Step)):
        raise ValueError(f"{module}.{name} is no step")
    return kind.model_validate_json(fields)
