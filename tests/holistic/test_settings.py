import runpy
import traceback

import pytest
from django.core.exceptions import ImproperlyConfigured


@pytest.fixture
def load(monkeypatch, tmp_path):
    def load(**variables):
        monkeypatch.setattr("os.environ", {"HOLISTIC_HOME": str(tmp_path / "home"), **variables})
        return runpy.run_module("holistic.settings", run_name="fresh")

    return load


pytestmark = pytest.mark.filterwarnings("ignore:.*found in sys.modules")


def test_the_defaults_are_safe(load, tmp_path):
    settings = load(HOLISTIC_LLM_MODEL="", DATABASE_URL="")
    assert (settings["DEBUG"], settings["HOLISTIC_LLM_MODEL"]) == (False, "")
    assert settings["ALLOWED_HOSTS"] == ["localhost", "127.0.0.1", "[::1]"]
    assert settings["DATABASES"]["default"]["NAME"] == tmp_path / "home" / "holistic.sqlite3"
    assert settings["SECRET_KEY"] == load()["SECRET_KEY"]
    assert (tmp_path / "home" / "secret_key").stat().st_mode & 0o777 == 0o600


def test_the_wire_format_follows_the_provider(load):
    assert load()["HOLISTIC_LLM_API"] == "responses"
    assert load(OPENAI_BASE_URL="http://127.0.0.1:11434/v1")["HOLISTIC_LLM_API"] == "chat"


def test_cookies_are_secure_only_with_https(load):
    assert [load(HOLISTIC_HTTPS=on)["SESSION_COOKIE_SECURE"] for on in ("Off", "1")] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("HOLISTIC_LLM_TIMEOUT", "soon"),
        ("HOLISTIC_LLM_CONCURRENCY", "0"),
        ("HOLISTIC_WORKERS", "1.5"),
        ("HOLISTIC_LLM_API", "grpc"),
        ("HOLISTIC_LLM_OPTIONS", "temperature=0"),
        ("HOLISTIC_RATE_LIMIT", "fast"),
        ("HOLISTIC_CORS_ORIGINS", "app.example.org"),
        ("HOLISTIC_TIME_ZONE", "Paris"),
        ("HOLISTIC_TIME_ZONE", "Europe"),
        ("HOLISTIC_LOG_LEVEL", "loud"),
        ("HOLISTIC_HTTPS", "enabled"),
        ("HOLISTIC_TRUSTED_PROXY", "proxy.example.com"),
        ("HOLISTIC_TRUSTED_PROXY", "10.0.0.0/33"),
        ("HOLISTIC_HOME", __file__),
    ],
)
def test_a_bad_value_is_refused_by_name(load, name, value):
    with pytest.raises(ImproperlyConfigured, match=name):
        load(**{name: value})


@pytest.mark.parametrize(
    "url",
    [
        "s3cret",
        "//me:s3cret@db/holistic",
        "postgres://me:s3cret/more@db/holistic",
        "postgres://me:s3cret@db",
        "mysql://me:s3cret@db/holistic",
    ],
)
def test_a_bad_database_address_is_refused_without_its_password(load, recwarn, url):
    with pytest.raises(ImproperlyConfigured, match="DATABASE_URL") as refusal:
        load(DATABASE_URL=url)
    shown = [*traceback.format_exception(refusal.value), *map(str, recwarn)]
    assert "s3cret" not in "".join(shown)


@pytest.mark.parametrize(
    "url", ["postgresql://me:a%2Fb@db/holistic", "postgres://?service=main", "sqlite:////a.sqlite3"]
)
def test_other_forms_of_database_address_are_taken(load, url):
    assert load(DATABASE_URL=url)["DATABASES"]["default"]["ENGINE"]


@pytest.mark.parametrize(
    ("given", "networks"),
    [
        ("10.0.0.7", ["10.0.0.7/32"]),
        ("10.1.2.3/8, ::1 127.0.0.1,", ["10.0.0.0/8", "::1/128", "127.0.0.1/32"]),
        ("*", ["*"]),
    ],
)
def test_trusted_proxies_are_addresses_or_networks(load, given, networks):
    assert load(HOLISTIC_TRUSTED_PROXY=given)["HOLISTIC_TRUSTED_PROXY"] == networks


def test_no_proxy_is_trusted_unless_https_is_on_or_one_is_named(load):
    trusted = [load(HOLISTIC_HTTPS=on)["HOLISTIC_TRUSTED_PROXY"] for on in ("off", "on")]
    assert trusted == [[], ["127.0.0.1/32"]]


def test_hsts_binds_this_host_alone(load):
    hsts = {name: value for name, value in load(HOLISTIC_HTTPS="on").items() if "HSTS" in name}
    assert hsts == {"SECURE_HSTS_SECONDS": 31_536_000}


def test_host_names_may_have_spaces_between_them(load):
    hosts = load(HOLISTIC_ALLOWED_HOSTS="a.example.com, b.example.com,")["ALLOWED_HOSTS"]
    assert hosts[3:] == ["a.example.com", "b.example.com"]
