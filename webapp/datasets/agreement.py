"""A comparison of two coders, as the pages and the API ask for it."""

from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict

from lmde_core.analysis.agreement_results import (
    LEAST_WIDTH,
    MOST_SECONDS,
    POINT_WIDTH,
    TOLERANCE,
    AgreementSettings,
)
from lmde_core.corpus.coder_pairs import annotation_tiers
from lmde_core.corpus.corpus import Corpus
from lmde_core.pipeline.step import Key
from lmde_core.report.agreement.page import standalone_agreement
from lmde_core.report.agreement.sections import agreement_sections
from lmde_core.report.agreement.tidy import TIDY_TABLES
from lmde_core.report.export import as_csv
from lmde_core.study.agreement import TierAgreement
from lmde_core.study.planning.agreement import agreement_plan
from webapp.common.downloads import attachment, exhibit_file
from webapp.common.forms import Form, ListField
from webapp.common.storage import ProjectStorage
from webapp.datasets.models import Dataset
from webapp.jobs.plans import ensure_computed
from webapp.teams.access import user_of

_plan = lru_cache(maxsize=8)(agreement_plan)


class AgreementForm(Form):
    """It is sent by GET and stores nothing, so it carries no marks of what was shown."""

    bound_field_class = forms.BoundField
    edits_stored_values = False

    first = forms.ChoiceField(label="First coder’s tier")
    second = forms.ChoiceField(label="Second coder’s tier")
    tolerance = forms.FloatField(
        label="Tolerance (s)",
        min_value=0,
        max_value=MOST_SECONDS,
        help_text="How far apart two onsets of one event may be.",
    )
    point_width = forms.FloatField(
        label="Width of a point (s)",
        min_value=LEAST_WIDTH,
        max_value=MOST_SECONDS,
        help_text="For kappa, how long an event without duration lasts.",
    )
    labels = ListField(label="Only these labels", help_text="Between commas. Empty means all.")

    def __init__(self, corpus: Corpus, query: QueryDict, pair: tuple[str, str] | None = None):
        """`pair` is offered until the query names tiers."""
        values: dict[str, Any] = {"tolerance": TOLERANCE, "point_width": POINT_WIDTH}
        if "first" in query:
            values |= {name: text for name, text in query.dict().items() if text}
            super().__init__(QueryDict(urlencode(values)))
        else:
            values["first"], values["second"] = pair or ("", "")
            super().__init__(initial=values)
        choices = [(tier.name, tier.name) for tier in annotation_tiers(corpus)]
        for name in ("first", "second"):
            field = self.fields[name]
            assert isinstance(field, forms.ChoiceField)
            field.choices = [("", "Choose a tier"), *choices]

    def query(self) -> str:
        """That asks for the same comparison."""
        return "?" + urlencode({name: self.data[name] for name in self.fields if name in self.data})

    def result(self, request: HttpRequest, dataset: Dataset) -> TierAgreement | None:
        values = self.cleaned_data
        settings = AgreementSettings(**{key: values[key] for key in AgreementSettings.model_fields})
        return computed_agreement(request, dataset, values["first"], values["second"], settings)


def computed_agreement(
    request: HttpRequest, dataset: Dataset, first: str, second: str, settings: AgreementSettings
) -> TierAgreement | None:
    """None until the workers have it."""
    if dataset.is_being_read():
        return None
    plan = _plan(dataset.corpus(), first, second, settings, str(dataset))
    if not ensure_computed(dataset.project, user_of(request), plan):
        return None
    [key] = plan.steps
    return _loaded(dataset.project_id, key)


@lru_cache(maxsize=4)
def _loaded(project_id: int, key: Key) -> TierAgreement:
    return TierAgreement.of_bundle(ProjectStorage(project_id).workspace().load(key))


def agreement_file(result: TierAgreement, name: str) -> HttpResponse:
    if name in TIDY_TABLES:
        return attachment(name, as_csv(TIDY_TABLES[name](result)))
    if name == "agreement.json":
        return attachment(name, result.model_dump_json())
    if name == "agreement.html":
        return attachment(name, standalone_agreement(result))
    return exhibit_file(agreement_sections(result), name)
