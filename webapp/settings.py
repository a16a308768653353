"""Settings come from the environment; docs/configuration.md lists them."""

from importlib.metadata import version
from pathlib import Path

import environ

from lmde_core import limits
from lmde_core.report.pages import STATIC, plotly_folder
from webapp.secret import stored_secret

env = environ.Env()
_HERE = Path(__file__).parent

DATA_DIR = Path(env.str("LMDE_DATA_DIR", "") or "~/.local/share/lmde").expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

DEBUG = False
SECRET_KEY = env.str("LMDE_SECRET_KEY", "") or stored_secret(DATA_DIR)
ALLOWED_HOSTS = [*(env.list("LMDE_ALLOWED_HOSTS", default=[]) or ["localhost"]), "127.0.0.1"]

if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db("DATABASE_URL")}
    if password_file := env.str("LMDE_DATABASE_PASSWORD_FILE", ""):
        DATABASES["default"]["PASSWORD"] = Path(password_file).read_text().strip()
else:
    DATABASES = {
        "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "lmde.sqlite3"}
    }
DATABASES["default"].update(CONN_MAX_AGE=600, CONN_HEALTH_CHECKS=True)
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A deferred transaction that starts writing late fails at once instead of waiting its turn.
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL",
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    }

REDIS_URL = env.str("REDIS_URL", "")
STEPS_PER_USER = env.int("LMDE_STEPS_PER_USER", 0)  # 0: one more than there are workers
JOB_TIMEOUT_SECONDS = env.float("LMDE_JOB_TIMEOUT", 20.0)
VISIBILITY_SECONDS = env.int("LMDE_VISIBILITY_TIMEOUT", 6 * 3600)
CACHE_BYTES = int(env.float("LMDE_CACHE_GB", 2.0) * limits.GIGABYTE)

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "ninja",
    "webapp.teams",
    "webapp.jobs",
    "webapp.datasets",
    "webapp.experiments",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "webapp.common.middleware.private_pages",
    "webapp.common.refusals.json_errors",
    "webapp.common.middleware.end_polling",
    "webapp.common.repeats.remember_answers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "webapp.common.middleware.SignInRequired",
    "webapp.common.repeats.RepeatAnswers",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "webapp.operations.health.NameLostStorage",
    "webapp.bodies.bounded_bodies",  # still before the checks above that read the body
]
ROOT_URLCONF = "webapp.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_HERE / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.contrib.humanize.templatetags.humanize", "webapp.common.filters"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_I18N = False
TIME_ZONE = "UTC"

AUTH_USER_MODEL = "teams.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "projects"
# Behind a proxy that speaks HTTPS to the browsers.
HTTPS = env.bool("LMDE_HTTPS", False)
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if HTTPS else 0
# Whether HSTS covers subdomains, or is preloaded, is for the domain's owner to decide.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
# Cookies ignore ports, so other sites on localhost would otherwise sign people out.
SESSION_COOKIE_NAME = "lmde_session"
CSRF_COOKIE_NAME = "lmde_csrf"

MEDIA_ROOT = Path(env.str("LMDE_STORAGE_DIR", "") or DATA_DIR / "storage").expanduser().resolve()
MEDIA_URL = "/never-served/"
# Nothing is spooled to the temporary folder. Uploads get a handler of their own, once admitted.
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.MemoryFileUploadHandler"]
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES
DATA_UPLOAD_MAX_NUMBER_FILES = 200  # the page sends more in several requests
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000

# Files are served from the installed packages, so there is nothing to collect or build.
STATIC_URL = "/static/"
STATICFILES_DIRS = [_HERE / "static", STATIC, (f"plotly-{version('plotly')}", plotly_folder())]
WHITENOISE_USE_FINDERS = True
WHITENOISE_IMMUTABLE_FILE_TEST = r"^/static/plotly-"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": env.str("LMDE_LOG_LEVEL", "WARNING")},
    "loggers": {
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        "celery": {"level": "WARNING"},
    },
}
