"""Sessions that look swapped or misaligned: the evidence, and the lines that put each right."""

import tomli_w

from lmde_core.report.pages import render
from lmde_core.report.sections import Section
from lmde_core.study.findings import Findings
from lmde_core.study.session_checks import MisalignedFile, Suspicion, SwappedSession
from lmde_core.wording import counted, quoted


def evidence(suspicion: Suspicion) -> str:
    if isinstance(suspicion, MisalignedFile):
        shift = suspicion.shift
        return (
            f"{quoted(suspicion.file)} looks misaligned: its backchannels follow the speaker as "
            f"in the other sessions if they come {abs(shift.seconds):g} s "
            f"{'earlier' if shift.seconds > 0 else 'later'} (a fit of {shift.fit:.1f} standard "
            f"deviations above chance, against {shift.unshifted_fit:.1f} as they are)."
        )
    counts = suspicion.counts
    return (
        f"The roles in {quoted(suspicion.session)} look swapped: the listener’s transcript has "
        f"{counts.ratio:.1f} times as many annotations as the speaker’s "
        f"({counts.listener_words:,} and {counts.speaker_words:,}), against "
        f"{suspicion.usual_ratio:.2f} times in the median session."
    )


def fix_title(suspicion: Suspicion) -> str:
    if isinstance(suspicion, MisalignedFile):
        return f"Set its offset to {suspicion.offset:g} s"
    return "Pair the two people’s tiers and swap roles" if suspicion.counterparts else "Swap roles"


def fix_toml(*suspicions: Suspicion) -> str:
    """For dataset.toml, which overrules sessions.csv and offsets.csv."""
    tables: dict[str, dict[str, object]] = {}
    for suspicion in suspicions:
        if isinstance(suspicion, SwappedSession) and suspicion.counterparts:
            tables["counterparts"] = dict(suspicion.counterparts)
        for name, table in suspicion.fix().model_dump(exclude_defaults=True).items():
            tables.setdefault(name, {}).update(table)
    return tomli_w.dumps(tables)


def checks_section(findings: Findings) -> Section:
    checks = findings.checks
    recordings = counted(len({each.recording for each in findings.setup.sessions}), "session")
    hint = (
        f"Of {recordings}, {checks.roles_checked:,} could be checked for swapped roles, and "
        f"{checks.alignment_checked:,} for misaligned files. Roles need both people’s transcripts, "
        "and listeners who usually say less. Alignment needs enough backchannels, in another file "
        "than the speaker’s speech or cues."
    )
    suspicions = checks.suspicions()
    html = render(
        "findings_checks.html",
        sentences=[evidence(each) for each in suspicions],
        toml=fix_toml(*suspicions),
        checked=checks.roles_checked or checks.alignment_checked,
    )
    return Section("Checks of the sessions", hint, [], menu="Checks", html=html)
