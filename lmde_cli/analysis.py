"""`lmde analyse`."""

import sys
from argparse import Namespace
from itertools import count
from pathlib import Path

from lmde_cli.agreement import compare_coders
from lmde_cli.corpus import checked_corpus, tell, tell_unused
from lmde_core.corpus.checks.absent_labels import check_labels
from lmde_core.errors import InputError
from lmde_core.pipeline.graph import Planned
from lmde_core.pipeline.local import core_count, run_plan
from lmde_core.report.findings.checks import evidence, fix_toml
from lmde_core.report.findings.page import files
from lmde_core.report.findings.sentences import (
    effect_sentence,
    leading_and_other,
    limits,
    supported_comparisons,
    verdict,
)
from lmde_core.study.findings import Findings
from lmde_core.study.planning.findings import findings_plan
from lmde_core.study.planning.tidy import table_step
from lmde_core.study.tidy.tables import FRAMES, TIDY_TABLES


def analyse(arguments: Namespace) -> None:
    _check_apart(arguments.corpus, arguments.out)
    if arguments.agreement:
        compare_coders(arguments)
        return
    if arguments.label or (arguments.tolerance, arguments.point_width) != (None, None):
        raise InputError("--tolerance, --point-width and --label need --agreement TIER TIER")
    with checked_corpus(arguments.corpus, arguments.skip_bad_files) as (corpus, store):
        if corpus.settings.mapping:
            check_labels(corpus, corpus.settings.mapping, store)
        plan = findings_plan(corpus, None, corpus.settings.name or arguments.corpus.resolve().stem)
        arguments.out.mkdir(parents=True, exist_ok=True)
        numbers = count(1)

        def report_progress(planned: Planned) -> None:
            if sys.stderr.isatty():
                tell(f"[{next(numbers)}/{len(plan.steps)}] {planned.title}")

        collected = run_plan(plan, store, arguments.workers or core_count(), report_progress)
        if (arguments.out / "findings.json").exists():
            # An earlier result's would be taken for a part of this one.
            (arguments.out / FRAMES).unlink(missing_ok=True)
        tables = [name for name in TIDY_TABLES if name != FRAMES or arguments.frames]
        for name in tables:
            with (arguments.out / name).open("wb") as stream:
                stream.writelines(table_step(plan, name).pieces(store))
    findings = Findings.of_bundle(collected)
    written = files(findings)
    for name, make in written.items():
        (arguments.out / name).write_text(make(), "utf-8", "replace", newline="")
    tell_unused(corpus)
    already_told = corpus.unused_notes()
    for note in findings.setup.notes:
        if note not in already_told:
            tell(note)
    _print_findings(findings)
    _print_suspicions(findings)
    print(f"Wrote {', '.join([*written, *tables])} to {arguments.out}")


def _check_apart(corpus: Path, out: Path) -> None:
    """Files in the corpus's folder would replace its own, or be read as a part of it next time."""
    if out.resolve().is_relative_to(corpus.resolve()):
        raise InputError(
            f"--out {out} is within the corpus, where the results would overwrite its sessions.csv "
            "or be read as annotations; choose a folder outside it"
        )
    if (out / "sessions.csv").exists() and not (out / "findings.json").exists():
        raise InputError(
            f"--out {out} has a sessions.csv that is no earlier result and would be overwritten; "
            "choose another folder"
        )


def _print_findings(findings: Findings) -> None:
    simulated = " (simulated data)" if findings.setup.simulated else ""
    print(f"{findings.setup.dataset}{simulated}: {verdict(findings.cues)}")
    leading, _ = leading_and_other(findings.cues.effects)
    for effect in leading:
        print(effect_sentence(effect))
    for sentence in supported_comparisons(findings.cues):
        print(sentence)
    print(" ".join(limits(findings.cues)))


def _print_suspicions(findings: Findings) -> None:
    suspicions = findings.checks.suspicions()
    for suspicion in suspicions:
        print(evidence(suspicion))
    if suspicions:
        print("If the recordings bear this out, set in dataset.toml:")
        print(f"\n{fix_toml(*suspicions)}")
