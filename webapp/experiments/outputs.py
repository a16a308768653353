"""An experiment's files, for its page, its shared links and the API."""

from django.http import Http404, HttpResponse

from lmde_core.pipeline.bundle import Bundle
from lmde_core.report.experiment.page import sections, standalone_report
from lmde_core.report.experiment.predictions import needed_arrays, predictions_csv
from webapp.common.downloads import attachment, exhibit_file
from webapp.common.storage import ProjectStorage
from webapp.experiments.models import Experiment


def output_file(experiment: Experiment, name: str) -> HttpResponse:
    if not experiment.results_digest:
        raise Http404("The experiment has not finished.")
    stored = {"results.json": experiment.results_digest, "model.lmde": experiment.model_digest}
    if name in stored:
        return attachment(
            name, ProjectStorage(experiment.project_id).locate(stored[name]).read_bytes()
        )
    results = experiment.results()
    if name == "spec.json":
        return attachment(name, results.setup.spec.model_dump_json(indent=1))
    if name == "report.html":
        return attachment(name, standalone_report(results, experiment.name))
    if name == "predictions.csv":
        curves = ProjectStorage(experiment.project_id).locate(experiment.curves_digest)
        return attachment(
            name, predictions_csv(results, Bundle.load(curves, *needed_arrays(results)))
        )
    return exhibit_file(sections(results), name)
