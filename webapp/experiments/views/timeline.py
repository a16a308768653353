"""A model's predictions over one tested session."""

from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.gzip import gzip_page

from lmde_core.pipeline.bundle import Bundle
from lmde_core.report.experiment.fusion import fusion_section
from lmde_core.report.pages import sections_fragment
from lmde_core.report.timeline import prediction_rows, replay_rows
from lmde_core.study.catalogue import LIVE
from lmde_core.study.protocols import TEST_SUFFIX
from lmde_core.study.timeline import load_streams
from webapp.common.downloads import exhibit_file
from webapp.common.storage import ProjectStorage
from webapp.experiments.access import get_experiment


@gzip_page
def timeline_page(request: HttpRequest, experiment_id: int, file: str = "") -> HttpResponse:
    """With `rows`, the JSON that the page draws."""
    experiment = get_experiment(request, experiment_id)
    if not experiment.results_digest:
        raise Http404
    results, storage = experiment.results(), ProjectStorage(experiment.project_id)
    hit_counts = results.models[results.main].sessions
    name = request.GET.get("name") or max(
        hit_counts, key=lambda name: hit_counts[name].backchannels > 0
    )
    if name not in hit_counts:
        raise Http404
    index = [info.name for info in results.setup.sessions].index(name)
    info = results.setup.sessions[index]
    data = experiment.test_data or experiment.data
    recording = info.recording.removesuffix(TEST_SUFFIX) if experiment.test_data else info.recording
    session = next(session for session in data.corpus().sessions if session.name == recording)
    if "rows" in request.GET:
        drawn = prediction_rows(
            results, Bundle.load(storage.locate(experiment.curves_digest), f"{index}/"), index
        )
        mapping = results.setup.spec.test_mapping or results.setup.spec.mapping
        streams = load_streams(session, mapping, storage.workspace())
        drawn["rows"] += replay_rows(session, mapping, name, drawn["onsets"], streams)
        return JsonResponse(drawn)
    fusions = []
    if results.fusions:
        number = next(n for n, fold in enumerate(results.folds, 1) if name in fold.test.sessions)
        fusions.append(fusion_section(results.fusions[f"Fold {number}"], "this session’s model"))
    if file:
        return exhibit_file(fusions, file)
    context = {
        "experiment": experiment,
        "tab": "timeline",
        "dataset": data.dataset,
        "session": session,
        "name": name,
        "hit_counts": hit_counts,
        "has_live": LIVE in results.models,
        "media": session.playable(),
        "version": data.pk,
        "sections": sections_fragment(fusions, request.path, f"?{urlencode({'name': name})}"),
    }
    return render(request, "experiments/timeline.html", context)
