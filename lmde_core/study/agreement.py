"""The comparison of two tiers of a dataset."""

from lmde_core.analysis.agreement_results import Agreement, AgreementSettings
from lmde_core.pipeline.bundle import Bundle
from lmde_core.record import Record


class ComparedSession(Record):
    name: str
    group: int
    columns: dict[str, str]


class AgreementSetup(Record):
    """`first` and `second` name the tiers. Disagreements name one of `sessions` by its index."""

    dataset: str
    simulated: bool
    first: str
    second: str
    settings: AgreementSettings
    sessions: tuple[ComparedSession, ...]
    notes: tuple[str, ...]


class TierAgreement(Record):
    setup: AgreementSetup
    agreement: Agreement

    @classmethod
    def of_bundle(cls, bundle: Bundle) -> "TierAgreement":
        return cls.model_validate(bundle.facts)
