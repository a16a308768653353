from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from webapp.datasets.views import files, mapping, overview, session, table, upload
from webapp.experiments import views as experiments
from webapp.health import healthz
from webapp.teams import account_views as accounts
from webapp.teams import project_views as projects

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("sign-in/", LoginView.as_view(template_name="teams/sign_in.html"), name="sign-in"),
    path("sign-in/<str:token>/", accounts.use_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", accounts.account, name="account"),
    path("", projects.project_list, name="projects"),
    path("demo/", projects.load_demo, name="demo"),
    path("projects/<int:project_id>/", projects.project_page, name="project"),
    path("projects/<int:project_id>/datasets/new/", upload.new_dataset, name="new-dataset"),
    path("datasets/<int:dataset_id>/", overview.dataset_page, name="dataset"),
    path("datasets/<int:dataset_id>/upload/", upload.add_files, name="add-files"),
    path("datasets/<int:dataset_id>/reading/", upload.reading, name="reading"),
    path("datasets/<int:dataset_id>/mapping/", mapping.mapping_page, name="mapping"),
    path("datasets/<int:dataset_id>/sessions/", overview.change_sessions, name="change-sessions"),
    path("datasets/<int:dataset_id>/session/", session.session_page, name="session"),
    path("datasets/<int:dataset_id>/session/rows/", session.timeline_rows, name="timeline-rows"),
    path("datasets/<int:dataset_id>/dataset.toml", files.settings_file, name="dataset-toml"),
    path("datasets/<int:dataset_id>/align/", files.align_on_beeps, name="align"),
    path("datasets/<int:dataset_id>/remove/", files.remove_file, name="remove-file"),
    path("datasets/<int:dataset_id>/files/", files.files_page, name="files"),
    path("datasets/<int:dataset_id>/files/<slug:digest>/", files.original, name="original"),
    path("datasets/<int:dataset_id>/files/<slug:digest>/columns/", table.table_page, name="table"),
    path("datasets/<int:dataset_id>/files/<slug:digest>/beep/", session.beep_after, name="beep"),
    path("datasets/<int:dataset_id>/run/", experiments.new_experiment, name="new-experiment"),
    path("experiments/<int:experiment_id>/", experiments.experiment_page, name="experiment"),
    path("experiments/<int:experiment_id>/progress/", experiments.progress, name="progress"),
    path("experiments/<int:experiment_id>/cancel/", experiments.cancel, name="cancel"),
    path("experiments/<int:experiment_id>/files/<str:name>", experiments.download, name="download"),
]
