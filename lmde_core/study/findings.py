"""What the analysis of a dataset reports. No model is trained for it."""

from lmde_core.analysis.descriptives import Descriptives
from lmde_core.analysis.estimates import CueFindings
from lmde_core.annotations.mapping import TierMapping
from lmde_core.features.settings import CueSettings
from lmde_core.pipeline.bundle import Bundle
from lmde_core.record import Record
from lmde_core.study.results import SessionInfo
from lmde_core.study.session_checks import SessionChecks

# The phrasing cues are the timing that effects are adjusted for, cut into classes.
FINDINGS_CUES = CueSettings(phrasing=False)


class FindingsSetup(Record):
    """`sessions` has each direction. Examples name one by its index."""

    dataset: str
    simulated: bool
    mapping: TierMapping
    sessions: tuple[SessionInfo, ...]
    notes: tuple[str, ...]


class Findings(Record):
    setup: FindingsSetup
    backchannels: int
    seconds: float  # that count
    cues: CueFindings
    descriptives: Descriptives
    checks: SessionChecks

    @classmethod
    def of_bundle(cls, bundle: Bundle) -> "Findings":
        return cls.model_validate(bundle.facts["findings"])
