"""`lmde run`."""

import sys
from argparse import Namespace
from itertools import count

from lmde_cli.corpus import checked_corpus, tell, tell_unused
from lmde_core.report.pages import standalone_report
from lmde_core.report.tables import Cell, score_table, show
from lmde_core.study.graph import Planned
from lmde_core.study.local import core_count, run_plan
from lmde_core.study.plan import make_plan
from lmde_core.study.results import Results
from lmde_core.study.spec import read_spec, recipe


def run(arguments: Namespace) -> None:
    spec = recipe(arguments.recipe)
    if arguments.spec:
        spec = read_spec(arguments.spec, spec)
    with checked_corpus(arguments) as (corpus, store):
        name = corpus.settings.name or arguments.corpus.resolve().stem
        plan = make_plan(corpus, spec, name)
        arguments.out.mkdir(parents=True, exist_ok=True)
        numbers = count(1)

        def report_progress(planned: Planned) -> None:
            done = next(numbers)
            # In a log, a refusal must stay one line, and refusals come before any fit.
            if sys.stderr.isatty() or planned.step.kind == "fuse":
                tell(f"[{done}/{len(plan.steps)}] {planned.title}")

        conclusion = run_plan(plan, store, arguments.workers or core_count(), report_progress)
    results = Results.of_conclusion(conclusion)
    conclusion.get_bundle("model").save(arguments.out / "model.lmde")
    (arguments.out / "results.json").write_text(results.model_dump_json(indent=1), "utf-8")
    (arguments.out / "report.html").write_text(standalone_report(results, name), "utf-8")
    tell_unused(corpus)
    for note in plan.notes:
        tell(note)
    _print_scores(results)
    print(f"Wrote results.json, report.html and model.lmde to {arguments.out}")


def _print_scores(results: Results) -> None:
    setup, table = results.setup, score_table(results)
    simulated = " (simulated data)" if setup.simulated else ""
    print(f"{setup.dataset}{simulated}: {results.mode} scores, {setup.protocol}, pooled")
    for name, *cells in [list[Cell](table.columns), *table.rows]:
        print(f"{show(name):16}" + "".join(f"{show(cell):>11}" for cell in cells[:4]))
