"""`lmde run`."""

import sys
from argparse import Namespace
from contextlib import ExitStack
from itertools import count

from lmde_cli.corpus import checked_corpus, tell, tell_unused
from lmde_core.corpus.checks.absent_labels import check_labels
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.storage import Store
from lmde_core.pipeline.graph import Planned
from lmde_core.pipeline.local import core_count, run_plan
from lmde_core.report.experiment.page import standalone_report
from lmde_core.report.experiment.predictions import predictions_csv
from lmde_core.report.experiment.scores import score_table
from lmde_core.report.tables import Cell, show
from lmde_core.study.planning.experiment import TestData, make_plan
from lmde_core.study.recipes import changed, read_spec, recipe
from lmde_core.study.results import Results
from lmde_core.study.steps.score import Scoring


def run(arguments: Namespace) -> None:
    spec = recipe(arguments.recipe)
    if arguments.spec:
        spec = read_spec(arguments.spec, spec)
    with ExitStack() as stack:
        corpus, store = stack.enter_context(
            checked_corpus(arguments.corpus, arguments.skip_bad_files)
        )
        if mapping := spec.mapping or corpus.settings.mapping:
            check_labels(corpus, mapping, store)
        name = corpus.settings.name or arguments.corpus.resolve().stem
        test = None
        if arguments.test:
            other, theirs = stack.enter_context(
                checked_corpus(arguments.test, arguments.skip_bad_files)
            )
            test = TestData(other, other.settings.name or arguments.test.resolve().stem)
            spec = changed(spec, {"protocol": "transfer"})
            store = _joined_store([(corpus, store), (other, theirs)])
        plan = make_plan(corpus, spec, name, test)
        arguments.out.mkdir(parents=True, exist_ok=True)
        numbers = count(1)

        def report_progress(planned: Planned) -> None:
            done = next(numbers)
            # In a log, a refusal must stay one line, and refusals come before any fit.
            if sys.stderr.isatty() or isinstance(planned.step, Scoring):
                tell(f"[{done}/{len(plan.steps)}] {planned.title}")

        collected = run_plan(plan, store, arguments.workers or core_count(), report_progress)
    results = Results.of_bundle(collected)
    collected.get_bundle("model").save(arguments.out / "model.lmde")
    (arguments.out / "results.json").write_text(results.model_dump_json(indent=1), "utf-8")
    (arguments.out / "report.html").write_text(standalone_report(results, name), "utf-8")
    predictions = predictions_csv(results, collected.get_bundle("curves"))
    (arguments.out / "predictions.csv").write_text(predictions, "utf-8", newline="")
    tell_unused(corpus)
    already_told = corpus.unused_notes()
    for note in results.setup.notes:
        if note not in already_told:
            tell(note)
    for title, reason in results.left_out.items():
        tell(f"{title} is left out: {reason}.")
    _print_scores(results)
    print(f"Wrote results.json, report.html, predictions.csv and model.lmde to {arguments.out}")


def _joined_store(corpora: list[tuple[Corpus, Store]]) -> Store:
    """It finds the files of all, and has the first one's cache."""
    paths = {}
    for corpus, store in corpora:
        for entry in corpus.entries:
            if entry.digest:
                paths[entry.digest] = store.locate(entry.digest)
    _, first = corpora[0]
    return Store(paths.__getitem__, first.cache)


def _print_scores(results: Results) -> None:
    setup, table = results.setup, score_table(results, results.models)
    simulated = " (simulated data)" if setup.simulated else ""
    print(f"{setup.dataset}{simulated}: {setup.protocol}, pooled; offline unless named live")
    for name, *cells in [list[Cell](table.columns), *table.rows]:
        print(f"{show(name):26}" + "".join(f"{show(cell):>11}" for cell in cells[:4]))
