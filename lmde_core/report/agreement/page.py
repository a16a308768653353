"""Coder agreement as HTML, and its disagreements as a row of a timeline."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlencode

from lmde_core.analysis.agreement_results import Disagreement
from lmde_core.annotations.tiers import Annotation, Tier
from lmde_core.report.agreement.sections import agreement_sections, methods_paragraph
from lmde_core.report.pages import render, standalone_page
from lmde_core.report.timeline import Row, spans_row
from lmde_core.study.agreement import AgreementSetup, TierAgreement
from lmde_core.wording import quoted

_MOST_LISTED = 500  # in a report that stands alone
_GROUP = "Coder agreement"


def agreement_fragment(
    result: TierAgreement,
    listed: Sequence[Disagreement],
    exports: str = "",
    query: str = "",
    timeline: str = "",
) -> str:
    """`query` repeats the comparison at the addresses of the `exports` and of a `timeline`."""

    def link(each: Disagreement) -> str:
        place = {"name": result.setup.sessions[each.session].name, "t": f"{each.start:.3f}"}
        return f"{timeline}{query}&{urlencode(place)}"

    return render(
        "agreement.html",
        setup=result.setup,
        total=len(result.agreement.disagreements),
        listed=listed,
        in_words=_in_words,
        link=link if timeline else None,
        shown=agreement_sections(result),
        methods=methods_paragraph(result),
        exports=exports,
        query=query,
    )


def standalone_agreement(result: TierAgreement) -> str:
    fragment = agreement_fragment(result, result.agreement.disagreements[:_MOST_LISTED])
    simulated = " (simulated data)" if result.setup.simulated else ""
    return standalone_page(f"Coder agreement in {result.setup.dataset}{simulated}", fragment)


def _in_words(setup: AgreementSetup, each: Disagreement) -> str:
    if each.first and each.second:
        return f"{quoted(each.first.label)} against {quoted(each.second.label)}"
    return f"only in {setup.first if each.first else setup.second}"


def agreement_rows(result: TierAgreement, session: str, tiers: Mapping[str, Tier]) -> list[Row]:
    """The two compared `tiers`, over the session's disagreements."""
    setup = result.setup
    marks = [
        Annotation(each.start, each.end, _in_words(setup, each))
        for each in result.agreement.disagreements
        if setup.sessions[each.session].name == session
    ]
    rows = [spans_row(_GROUP, name, tier.annotations) for name, tier in tiers.items()]
    return [*rows, spans_row(_GROUP, "disagreements", marks) | {"colour": "#a8321a"}]
