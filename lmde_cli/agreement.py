"""`lmde analyse --agreement`."""

from argparse import Namespace

from lmde_cli.corpus import checked_corpus, tell
from lmde_core.analysis.agreement_results import POINT_WIDTH, TOLERANCE, AgreementSettings
from lmde_core.pipeline.local import run_plan
from lmde_core.report.agreement.page import standalone_agreement
from lmde_core.report.agreement.sections import score_table
from lmde_core.report.agreement.tidy import TIDY_TABLES
from lmde_core.report.export import as_csv
from lmde_core.study.agreement import TierAgreement
from lmde_core.study.planning.agreement import agreement_plan


def compare_coders(arguments: Namespace) -> None:
    settings = AgreementSettings.checked(
        TOLERANCE if arguments.tolerance is None else arguments.tolerance,
        POINT_WIDTH if arguments.point_width is None else arguments.point_width,
        tuple(arguments.label or ()),
    )
    first, second = arguments.agreement
    with checked_corpus(arguments.corpus, arguments.skip_bad_files) as (corpus, store):
        name = corpus.settings.name or arguments.corpus.resolve().stem
        plan = agreement_plan(corpus, first, second, settings, name)
        arguments.out.mkdir(parents=True, exist_ok=True)
        result = TierAgreement.of_bundle(run_plan(plan, store, 1, lambda _: None))
    for file, table in TIDY_TABLES.items():
        (arguments.out / file).write_text(as_csv(table(result)), "utf-8", "replace", newline="")
    (arguments.out / "agreement.html").write_text(standalone_agreement(result), "utf-8", "replace")
    for note in result.setup.notes:
        tell(note)
    for measure, value, interval in score_table(result).rows:
        print(f"{measure:46}{value:>6}  {interval}".replace("\xa0", " "))
    print(f"Wrote agreement.csv, disagreements.csv and agreement.html to {arguments.out}")
