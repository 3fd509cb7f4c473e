"""Settings, read from the environment. docs/operating.md lists the variables."""

import logging
import os
import re
import warnings
from contextlib import suppress
from datetime import timedelta
from ipaddress import ip_network
from typing import Any
from zoneinfo import ZoneInfo

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured

from holistic.data_folder import open_home, stored_secret
from holistic.staff.appearance import APPEARANCE

django_stubs_ext.monkeypatch()

env = environ.Env()
# `NAME=` in a unit file or a compose file means "not set".
env.ENVIRON = {name: value for name, value in os.environ.items() if value}


def _refuse(name: str, expected: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(f"{name} must be {expected}, not {env.str(name)!r}.")


def _positive(name: str, default: int) -> float:
    text = env.str(name, str(default))
    if not re.fullmatch(r"\d+(\.\d+)?", text) or not float(text):
        raise _refuse(name, "a number above zero")
    return float(text)


def _count(name: str, default: int) -> int:
    number = _positive(name, default)
    if not number.is_integer():
        raise _refuse(name, "a whole number")
    return int(number)


def _switch(name: str) -> bool:
    """django-environ reads every word that it does not know, such as "enabled", as off."""
    is_on = env.bool(name, False)
    if not is_on and env.str(name, "").strip().lower() not in {"", "0", "off", "false", "no", "n"}:
        raise _refuse(name, "on or off")
    return bool(is_on)


def _networks(name: str, default: str) -> list[str]:
    given = env.str(name, default).replace(",", " ").split()
    if given == ["*"]:
        return ["*"]
    with suppress(ValueError):
        return [str(ip_network(each, strict=False)) for each in given]
    raise _refuse(name, "addresses or networks, such as 127.0.0.1, 10.0.0.0/8")


def _database(url: str) -> dict[str, Any]:
    """Neither django-environ's complaints nor the address are shown: they may hold a password."""
    with suppress(ValueError), warnings.catch_warnings(action="ignore"):
        config = dict(env.db_url_config(url))
        is_named = config.get("NAME") or "service" in config.get("OPTIONS", {})
        if is_named and re.search("postg|sqlite", config["ENGINE"]):
            return config
    raise ImproperlyConfigured(
        "DATABASE_URL must look like postgres://user:password@host/name, "
        "with any punctuation in the password percent-encoded."
    )


try:
    HOLISTIC_HOME = open_home()
    SECRET_KEY = env.str("HOLISTIC_SECRET_KEY", "") or stored_secret(HOLISTIC_HOME / "secret_key")
except OSError as error:
    raise ImproperlyConfigured(f"HOLISTIC_HOME must be a writable folder: {error}") from None
DEBUG = _switch("HOLISTIC_DEBUG")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += env.str("HOLISTIC_ALLOWED_HOSTS", "").replace(",", " ").split()

HOLISTIC_HTTPS = _switch("HOLISTIC_HTTPS")
HOLISTIC_TRUSTED_PROXY = _networks("HOLISTIC_TRUSTED_PROXY", "127.0.0.1" if HOLISTIC_HTTPS else "")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HOLISTIC_HTTPS
# They ask for HSTS's `includeSubDomains` and `preload`, which bind the operator's other sites.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if HOLISTIC_HTTPS else 0
SECURE_REDIRECT_EXEMPT = [r"^healthz$"]

_origins = env.str("HOLISTIC_CORS_ORIGINS", "").lower().replace(",", " ").split()
CORS_ALLOW_ALL_ORIGINS = _origins == ["*"]
CORS_ALLOWED_ORIGINS = [] if CORS_ALLOW_ALL_ORIGINS else [each.rstrip("/") for each in _origins]
if not all(re.fullmatch(r"[a-z][\w+.-]*://[^/*?#@]+", each) for each in CORS_ALLOWED_ORIGINS):
    raise _refuse("HOLISTIC_CORS_ORIGINS", "origins such as https://app.example.org, or *")
CORS_URLS_REGEX = r"^/api/"
CORS_ALLOW_HEADERS = [
    *("authorization", "x-api-key", "content-type", "cache-control", "last-event-id"),
    *("idempotency-key", "if-match", "if-none-match", "prefer"),
]
CORS_EXPOSE_HEADERS = [
    "content-disposition",
    "etag",
    "location",
    "preference-applied",
    "retry-after",
]

HOLISTIC_RATE_LIMIT = env.str("HOLISTIC_RATE_LIMIT", "6000/min").lower()
if not re.fullmatch(
    r"off|[1-9]\d{0,11}/(s|sec|second|m|min|minute|h|hour|d|day)", HOLISTIC_RATE_LIMIT
):
    raise _refuse("HOLISTIC_RATE_LIMIT", "a rate such as 6000/min, or off")

_is_quota_off = env.str("HOLISTIC_MEMBER_CALLS_PER_DAY", "").lower() == "off"
HOLISTIC_MEMBER_CALLS_PER_DAY = (
    None if _is_quota_off else _count("HOLISTIC_MEMBER_CALLS_PER_DAY", 2000)
)

HOLISTIC_LLM_MODEL = env.str("HOLISTIC_LLM_MODEL", "")
HOLISTIC_PLAN_MODEL = env.str("HOLISTIC_PLAN_MODEL", "")
HOLISTIC_CHAT_MODEL = env.str("HOLISTIC_CHAT_MODEL", "")
HOLISTIC_JUDGE_MODEL = env.str("HOLISTIC_JUDGE_MODEL", "")
HOLISTIC_TRANSCRIPTION_MODEL = env.str("HOLISTIC_TRANSCRIPTION_MODEL", "")
HOLISTIC_IMAGE_MODEL = env.str("HOLISTIC_IMAGE_MODEL", "")
OPENAI_API_KEY = env.str("OPENAI_API_KEY", "").strip()
OPENAI_BASE_URL = env.str("OPENAI_BASE_URL", "https://api.openai.com/v1")
HOLISTIC_LLM_API = env.str(
    "HOLISTIC_LLM_API",
    "responses" if re.match(r"https://(\w+\.)?api\.openai\.com\b", OPENAI_BASE_URL) else "chat",
).lower()
if HOLISTIC_LLM_API not in {"chat", "responses"}:
    raise _refuse("HOLISTIC_LLM_API", "chat or responses")
_CALLS_TOOLS_WELL = r"https://((\w+\.)?api\.openai|generativelanguage\.googleapis)\.com(/|:|$)"
HOLISTIC_LLM_TOOLS = env.str(
    "HOLISTIC_LLM_TOOLS", "native" if re.match(_CALLS_TOOLS_WELL, OPENAI_BASE_URL) else "schema"
).lower()
if HOLISTIC_LLM_TOOLS not in {"native", "schema"}:
    raise _refuse("HOLISTIC_LLM_TOOLS", "native or schema")
HOLISTIC_LLM_TIMEOUT = _positive("HOLISTIC_LLM_TIMEOUT", 120)
HOLISTIC_LLM_CONCURRENCY = _count("HOLISTIC_LLM_CONCURRENCY", 8)
try:
    HOLISTIC_LLM_OPTIONS = dict(env.json("HOLISTIC_LLM_OPTIONS", {}))
except (TypeError, ValueError):
    raise _refuse("HOLISTIC_LLM_OPTIONS", 'a JSON object such as {"temperature": 0}') from None
HOLISTIC_CATALOG_FALLBACK = _switch("HOLISTIC_CATALOG_FALLBACK")

HOLISTIC_ALLOW_PRIVATE_URLS = _switch("HOLISTIC_ALLOW_PRIVATE_URLS")
HOLISTIC_METRICS_TOKEN = env.str("HOLISTIC_METRICS_TOKEN", "").strip()
HOLISTIC_PUBLIC_URL = env.str("HOLISTIC_PUBLIC_URL", "").rstrip("/")
EMAIL_HOST = env.str("EMAIL_HOST", "")
EMAIL_PORT = _count("EMAIL_PORT", 25)
EMAIL_HOST_USER = env.str("EMAIL_HOST_USER", "")
EMAIL_HOST_PASSWORD = env.str("EMAIL_HOST_PASSWORD", "")
EMAIL_USE_TLS = _switch("EMAIL_USE_TLS")
EMAIL_USE_SSL = _switch("EMAIL_USE_SSL")
if EMAIL_USE_TLS and EMAIL_USE_SSL:
    raise _refuse("EMAIL_USE_SSL", "off while EMAIL_USE_TLS is on")
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.str("DEFAULT_FROM_EMAIL", "holistic@localhost")

HOLISTIC_WORKERS = _count("HOLISTIC_WORKERS", 4)
HOLISTIC_CHAT_WORKERS = _count("HOLISTIC_CHAT_WORKERS", 4)
HOLISTIC_KEEP_DAYS = _count("HOLISTIC_KEEP_DAYS", 30)

DATABASES: dict[str, dict[str, Any]] = {
    "default": _database(env.str("DATABASE_URL"))
    if "DATABASE_URL" in env
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": HOLISTIC_HOME / "holistic.sqlite3"}
}
# Not Django's connection pool: it does not survive the cluster's forks.
DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        # holistic.checkpoints says why SQLite must not checkpoint by itself.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; "
        "PRAGMA wal_autocheckpoint=0; PRAGMA journal_size_limit=0",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# A queue message only wakes a worker: attempts, leases and time limits belong to the Job row.
Q_CLUSTER = {
    "name": "default",
    "orm": "default",
    "workers": HOLISTIC_WORKERS,
    "poll": 0.05,
    "queue_limit": 1,
    "bulk": 1,
    "max_attempts": 1,
    "ack_failures": True,
    "catch_up": False,
    "save_limit": -1,
    # For periodic chores. A job has no such limit: its heartbeat ends it if it stalls.
    "timeout": 24 * 3600,
    "retry": 49 * 3600,
    "log_level": "WARNING",
    "ALT_CLUSTERS": {"chat": {"workers": HOLISTIC_CHAT_WORKERS, "scheduler": False}},
}

INSTALLED_APPS = [
    "holistic.staff",
    "unfold.apps.BasicAppConfig",
    "unfold.contrib.filters",
    "unfold.contrib.forms",
    "holistic.staff.apps.StaffAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "corsheaders",
    "django_filters",
    "django_otp",
    "django_otp.plugins.otp_static",
    "django_otp.plugins.otp_totp",
    "django_q",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "holistic",
    "holistic.accounts",
    "holistic.events",
    "holistic.metrics",
    "holistic.jobs",
    "holistic.llm",
    "holistic.api",
    "holistic.alerts",
    "holistic.safety",
    "holistic.inbox",
    "holistic.member_page",
    "routines",
    "formulas",
    "memory",
    "evaluation",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "corsheaders.middleware.CorsMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "axes.middleware.AxesMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_otp.middleware.OTPMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "holistic.web.body_limits.admit_to_admin",
    "holistic.web.database_errors.DatabaseFailures",
    # It calls admin's views itself, so it comes last.
    "holistic.staff.repeated_forms.OnceOnly",
]
ROOT_URLCONF = "holistic.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
TIME_ZONE = env.str("HOLISTIC_TIME_ZONE", "UTC")
try:
    ZoneInfo(TIME_ZONE)
except (KeyError, OSError, ValueError):
    raise _refuse("HOLISTIC_TIME_ZONE", "an IANA name such as Europe/Paris") from None
USE_I18N = False
DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 1024 * 1024

AUTH_USER_MODEL = "accounts.User"
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
OTP_TOTP_ISSUER = "Holistic"
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = "holistic.accounts.login_throttle.failure_limit"
AXES_CLIENT_IP_CALLABLE = "holistic.accounts.login_throttle.address_of"
AXES_LOCKOUT_CALLABLE = "holistic.accounts.login_throttle.locked_out"
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False

# Served straight from the installed packages, so there is no collectstatic step to forget.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["holistic.api.authentication.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["holistic.api.authentication.KeyPermission"],
    "DEFAULT_THROTTLE_CLASSES": ["holistic.api.rate_limit.KeyThrottle"],
    "DEFAULT_PARSER_CLASSES": ["holistic.api.parsers.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "holistic.api.paging.CursorPaging",
    "DEFAULT_SCHEMA_CLASS": "holistic.api.openapi.RouteSchema",
    "EXCEPTION_HANDLER": "holistic.api.problems.handle",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Holistic",
    "DESCRIPTION": "Day plans, policy verdicts and a companion that remembers.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "POSTPROCESSING_HOOKS": ["holistic.api.openapi.defaults_into_words"],
}
UNFOLD = APPEARANCE

_log_level = env.str("HOLISTIC_LOG_LEVEL", "INFO").upper()
if _log_level not in logging.getLevelNamesMapping():
    raise _refuse("HOLISTIC_LOG_LEVEL", "DEBUG, INFO, WARNING or ERROR")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "holistic.privacy.logs.DiscreetFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        # Its warnings would put members' ids and secret feed addresses in the log.
        "django.request": {"level": "ERROR"},
        "holistic": {"level": _log_level},
        # It warns of expressions that the seed language goes on to refuse.
        "sqlglot": {"level": "ERROR"},
    },
}
