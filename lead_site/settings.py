"""Everything that differs between installations comes from the environment: see docs/reference.md."""

import os
from pathlib import Path
from typing import Any

import dj_database_url

from lead_site.environment import address, json_object, number, public_address
from lead_site.home import made_home, secret_key

env = os.environ.get

LEAD_HOME = made_home()
LEAD_DEMO = bool(env("LEAD_DEMO"))
# A job whose process has been silent for this long is taken to be dead.
LEAD_LEASE_SECONDS = number("LEAD_LEASE_SECONDS", 30, least=0.1)

LEAD_SCOPUS_URL = env("LEAD_SCOPUS_URL") or "https://api.elsevier.com/content/"
LEAD_OPENALEX_URL = env("LEAD_OPENALEX_URL") or "https://api.openalex.org/"
LEAD_ORCID_URL = env("LEAD_ORCID_URL") or "https://pub.orcid.org/v3.0/"
LEAD_API_LIMITS: dict[str, dict[str, Any]] = json_object("LEAD_API_LIMITS")
LEAD_RETRY_SECONDS = number("LEAD_RETRY_SECONDS", 0.5)
# Checked where they are used, by matching.llm.server.
LEAD_LLM = {name: text.strip() for name, text in os.environ.items() if name.startswith("LEAD_LLM_") and text.strip()}

# The wheel carries templates/ and static/ inside this package; a checkout has them beside it.
PACKAGE = Path(__file__).resolve().parent
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

DEBUG = False
SECRET_KEY = env("LEAD_SECRET_KEY") or secret_key(LEAD_HOME)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env("LEAD_HOSTS", "").replace(",", " ").split()]

# Behind a TLS proxy. lead_site/serving.py has waitress read the proxy's headers.
LEAD_PUBLIC_URL = public_address()
LEAD_PROXY = env("LEAD_PROXY") or "127.0.0.1"
if LEAD_PUBLIC_URL:
    ALLOWED_HOSTS.append(str(LEAD_PUBLIC_URL.hostname))
    SECURE_SSL_HOST = LEAD_PUBLIC_URL.netloc.lower().removesuffix(":443")
    CSRF_TRUSTED_ORIGINS = [f"https://{SECURE_SSL_HOST}"]
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_HSTS_SECONDS = 180 * 24 * 3600

INSTALLED_APPS = [
    "lead_site",
    "matching",
    "annotation",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "drf_spectacular_sidecar",
    "rest_framework",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "lead_site.security.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]
ROOT_URLCONF = "lead_site.urls"
WSGI_APPLICATION = "lead_site.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "lead_site.context.installation",
            ]
        },
    }
]
DATA_UPLOAD_MAX_NUMBER_FILES = 400
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
STORAGES = {"staticfiles": {"BACKEND": "lead_site.assets.VersionedStorage"}}
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 365 * 24 * 3600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

SQLITE: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": LEAD_HOME / "lead.sqlite3",
    "CONN_MAX_AGE": None,
    "OPTIONS": {
        # Readers never wait under WAL; a writer that takes its lock at once waits instead of failing halfway.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA journal_size_limit=67108864; PRAGMA cache_size=-65536",
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
    },
}
DATABASES = {"default": SQLITE}
if address("DATABASE_URL", "postgres", "postgresql"):
    server = dj_database_url.parse(os.environ["DATABASE_URL"].strip(), conn_max_age=600, conn_health_checks=True)
    # A server that has vanished must not hold a page or a job for hours.
    patience = {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
    DATABASES["default"] = {**server, "OPTIONS": patience | server.get("OPTIONS", {})}
elif not SQLITE["NAME"].exists():
    SQLITE["NAME"].touch(mode=0o600)  # A home that was already there may be open to the machine's other users.
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = os.environ["REDIS_URL"].strip() if address("REDIS_URL", "redis", "rediss") else ""
CELERY_BROKER_URL = REDIS_URL or f"sqla+sqlite:///{LEAD_HOME / 'broker.sqlite3'}"
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"socket_connect_timeout": 2, "socket_timeout": 10} if REDIS_URL else {"connect_args": {"timeout": 60}}
)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "default"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1

AUTH_USER_MODEL = "lead_site.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "/"

LEAD_REQUESTS_PER_MINUTE = int(number("LEAD_REQUESTS_PER_MINUTE", 6000, least=1))
# Authentication, roles and limits are set in annotation/api/base.py, which commands never load.
REST_FRAMEWORK = {"DEFAULT_SCHEMA_CLASS": "annotation.api.describing.Schema", "DEFAULT_AUTHENTICATION_CLASSES": []}
SPECTACULAR_SETTINGS = {
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": [],
    "SCHEMA_PATH_PREFIX": "/api/",
    "COMPONENT_SPLIT_REQUEST": True,
}

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("it", "Italiano")]
LOCALE_PATHS = [PACKAGE / "locale"]
TIME_ZONE = "Europe/Rome"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"class": "lead_site.logs.Formatter", "format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # At DEBUG, httpcore logs response headers, in which Scopus has been seen to repeat the key.
    "loggers": {"waitress.queue": {"level": "ERROR"}, "httpcore": {"level": "WARNING"}},
}
