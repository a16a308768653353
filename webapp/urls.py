from django.contrib.auth.views import LogoutView
from django.urls import path

from webapp.api.routes import api
from webapp.datasets.views import (
    agreement,
    files,
    findings,
    fixes,
    history,
    mapping,
    media,
    overview,
    session,
    table,
    upload,
)
from webapp.experiments.views import (
    applying,
    batch,
    comparing,
    experiment,
    new,
    sharing,
    timeline,
)
from webapp.operations import health
from webapp.projects.views import dataset, experiments, people, project, queue, team
from webapp.teams import views as accounts

_PROJECT = "projects/<int:project_id>/"
_DATASET = "datasets/<int:dataset_id>/"
_FILE = _DATASET + "files/<slug:digest>/"
_EXPERIMENT = "experiments/<int:experiment_id>/"

urlpatterns = [
    path("api/", api.urls),
    path("healthz", health.healthz, name="healthz"),
    path("status/", health.status_page, name="status"),
    path("sign-in/", accounts.SignIn.as_view(), name="sign-in"),
    path("sign-in/<str:token>/", accounts.use_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", accounts.account, name="account"),
    path("account/tokens/", accounts.change_tokens, name="tokens"),
    path("people/", people.people, name="people"),
    path("join/<str:token>/", team.invitation_page, name="invitation"),
    path("shared/<str:token>/", sharing.shared, name="shared"),
    path("shared/<str:token>/<str:name>", sharing.shared, name="shared-file"),
    path("", project.project_list, name="projects"),
    path("demo/", project.load_demo, name="demo"),
    path("queue/", queue.queue_page, name="queue"),
    path("queue/cancel/", queue.cancel_run, name="cancel-run"),
    path(_PROJECT, project.project_page, name="project"),
    path(_PROJECT + "change/", project.change_project, name="change-project"),
    path(_PROJECT + "team/", team.team_page, name="team"),
    path(_PROJECT + "team/invitations/", team.change_invitations, name="invitations"),
    path(_PROJECT + "team/links/", sharing.revoke_link, name="revoke-link"),
    path(_PROJECT + "team/member/", team.change_member, name="member"),
    path(_PROJECT + "act/", experiments.act, name="act"),
    path(_PROJECT + "clone/", new.clone, name="clone"),
    path(_PROJECT + "compare/", comparing.compare, name="compare"),
    path(_PROJECT + "compare/<str:name>", comparing.compare, name="compare-file"),
    path(_PROJECT + "datasets/new/", upload.new_dataset, name="new-dataset"),
    path("batches/<int:batch_id>/", batch.batch_page, name="batch"),
    path("batches/<int:batch_id>/<str:name>", batch.batch_page, name="batch-file"),
    path(_DATASET, overview.dataset_page, name="dataset"),
    path(_DATASET + "change/", dataset.change_dataset, name="change-dataset"),
    path(_DATASET + "upload/", upload.add_files, name="add-files"),
    path(_DATASET + "uploads/", history.uploads_page, name="uploads"),
    path(_DATASET + "read-again/", files.read_again, name="read-again"),
    path(_DATASET + "reading/", upload.reading, name="reading"),
    path(_DATASET + "findings/", findings.findings_page, name="findings"),
    path(_DATASET + "findings/<str:name>", findings.download, name="findings-file"),
    path(_DATASET + "fix/", fixes.fix_session, name="fix-session"),
    path(_DATASET + "agreement/", agreement.agreement_page, name="agreement"),
    path(_DATASET + "agreement/<str:name>", agreement.agreement_page, name="agreement-file"),
    path(_DATASET + "mapping/", mapping.mapping_page, name="mapping"),
    path(_DATASET + "sessions/", dataset.change_sessions, name="change-sessions"),
    path(_DATASET + "session/", session.session_page, name="session"),
    path(_DATASET + "session/rows/", session.timeline_rows, name="timeline-rows"),
    path(_DATASET + "dataset.toml", files.settings_file, name="dataset-toml"),
    path(_DATASET + "align/", files.align_on_beeps, name="align"),
    path(_DATASET + "remove/", dataset.remove_file, name="remove-file"),
    path(_DATASET + "files/", files.files_page, name="files"),
    path(_DATASET + "run/", new.new_experiment, name="new-experiment"),
    path(_FILE, media.original, name="original"),
    path(_FILE + "columns/", table.table_page, name="table"),
    path(_FILE + "beep/", session.beep_after, name="beep"),
    path(_EXPERIMENT, experiment.experiment_page, name="experiment"),
    path(_EXPERIMENT + "progress/", experiment.progress, name="progress"),
    path(_EXPERIMENT + "details/", experiment.save_details, name="details"),
    path(_EXPERIMENT + "follow-up/", experiment.follow_up, name="follow-up"),
    path(_EXPERIMENT + "files/<str:name>", experiment.download, name="download"),
    path(_EXPERIMENT + "timeline/", timeline.timeline_page, name="predictions"),
    path(_EXPERIMENT + "timeline/<str:file>", timeline.timeline_page, name="predictions-file"),
    path(_EXPERIMENT + "share/", sharing.share_page, name="share"),
    path(_EXPERIMENT + "apply/", applying.apply_page, name="apply"),
    path(
        _EXPERIMENT + "apply/<int:application_id>/<slug:form>.zip",
        applying.predictions,
        name="applied",
    ),
]
