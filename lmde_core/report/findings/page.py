"""A dataset's findings in reading order, and their files: for the tab, the command and the API."""

from collections.abc import Callable, Iterator
from functools import partial

from lmde_core.report.export import as_csv, exported
from lmde_core.report.findings.checks import checks_section
from lmde_core.report.findings.comparisons import combination_section, condition_sections
from lmde_core.report.findings.descriptives import descriptives_section, sessions_table
from lmde_core.report.findings.effects import (
    forest_sections,
    lag_name,
    lag_sections,
    lag_table,
    summary_section,
)
from lmde_core.report.findings.estimate_tables import (
    combinations_table,
    conditions_table,
    effects_table,
)
from lmde_core.report.findings.methods import methods_paragraph
from lmde_core.report.findings.site import Site
from lmde_core.report.pages import render, standalone_page
from lmde_core.report.sections import Section
from lmde_core.study.findings import Findings


def sections(findings: Findings, site: Site | None = None) -> Iterator[Section]:
    # The tab has its own warnings at the top, with buttons.
    has_checks_first = site is None and bool(findings.checks.suspicions())
    if has_checks_first:
        yield checks_section(findings)
    yield summary_section(findings, site)
    yield from forest_sections(findings, site)
    yield from lag_sections(findings, site)
    yield combination_section(findings.cues)
    yield from condition_sections(findings.cues)
    yield descriptives_section(findings)
    if not has_checks_first:
        yield checks_section(findings)


def files(findings: Findings) -> dict[str, Callable[[], str]]:
    """What the command writes and the tab offers, by name. Each is made when it is called."""
    return {
        "report.html": lambda: standalone_report(findings),
        "effects.csv": lambda: as_csv(effects_table(findings.cues)),
        "combinations.csv": lambda: as_csv(combinations_table(findings.cues)),
        "conditions.csv": lambda: as_csv(conditions_table(findings.cues)),
        "sessions.csv": lambda: as_csv(sessions_table(findings)),
        "findings.json": partial(findings.model_dump_json, indent=1),
    }


def file_named(findings: Findings, name: str) -> str | None:
    """One of `files`, or any table or figure as CSV or LaTeX."""
    if make := files(findings).get(name):
        return make()
    stem, _, extension = name.rpartition(".")
    if extension not in ("csv", "tex"):
        return None
    for number, curve in enumerate(findings.cues.curves):
        if stem.removesuffix("-table") == lag_name(number):
            return exported(lag_table(curve), extension)
    for section in sections(findings):
        for exhibit in section.exhibits:
            if exhibit.name == stem:
                return exported(exhibit.values or exhibit.content, extension)
    return None


def findings_fragment(findings: Findings, site: Site | None = None) -> str:
    return render(
        "findings.html",
        setup=findings.setup,
        shown=list(sections(findings, site)),
        methods=methods_paragraph(findings),
        files=[*files(findings), *site.tables] if site else [],
        exports=site.files if site else "",
        query="",
    )


def standalone_report(findings: Findings) -> str:
    return standalone_page(f"Findings in {findings.setup.dataset}", findings_fragment(findings))
