"""The step that compares two coders' tiers."""

from collections.abc import Iterator

from lmde_core.analysis.agreement import CodedSession, coder_agreement
from lmde_core.annotations.tiers import normalise
from lmde_core.corpus.directions import Direction
from lmde_core.corpus.storage import Store
from lmde_core.errors import InputError
from lmde_core.features.recording import Loader
from lmde_core.features.spans import complement, merge
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Step
from lmde_core.pipeline.workspace import Workspace
from lmde_core.study.agreement import AgreementSetup, TierAgreement
from lmde_core.wording import quoted


class CompareTiers(Step):
    """Each of `directions` is a session, with the two tiers as its sources."""

    setup: AgreementSetup
    directions: tuple[Direction, ...]

    def run(self, workspace: Workspace) -> Bundle:
        sessions = list(self._sessions(Loader(Store.of(workspace), None)))
        used = {normalise(a.label) for each in sessions for a in (*each.first, *each.second)}
        for label in self.setup.settings.labels:
            if normalise(label) not in used:
                raise InputError(f"neither tier has the label {quoted(label)}")
        if not any(each.covered for each in sessions):
            raise InputError("the two tiers cover no time in common; check their files' offsets")
        found = coder_agreement(sessions, self.setup.settings)
        return Bundle(TierAgreement(setup=self.setup, agreement=found).model_dump(mode="json"))

    def _sessions(self, loader: Loader) -> Iterator[CodedSession]:
        names = (self.setup.first, self.setup.second)
        for direction, session in zip(self.directions, self.setup.sessions, strict=True):
            recording = loader.recording(direction)
            first, second = (recording.tiers[name].annotations for name in names)
            uncoded = merge(span for name in names for span in recording.uncoded(name))
            yield CodedSession(
                first, second, complement(uncoded, direction.duration), session.group
            )
