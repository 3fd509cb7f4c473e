import gzip
import socket
import ssl
from datetime import UTC, datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from holistic.outbound import addresses, fetch
from holistic.outbound.addresses import AddressRefused
from holistic.outbound.fetch import FetchFailed, FetchTimedOut
from tests.support.site import Page, Site

NAME = "calendar.test"


def get(url, **options):
    return fetch.fetch(url, **{"seconds": 10, "max_bytes": 1000} | options)


def moved(location):
    return Page(status=302, headers={"Location": location})


def certificate(path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={NAME}")
    first, last = (datetime(year, 1, 1, tzinfo=UTC) for year in (2020, 2200))
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, first, last)
    made = made.add_extension(x509.SubjectAlternativeName([x509.DNSName(NAME)]), critical=False)
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private = key.private_bytes(pem, form, serialization.NoEncryption())
    path.write_bytes(private + made.sign(key, hashes.SHA256()).public_bytes(pem))
    return path


@pytest.fixture
def public(own_servers, monkeypatch, tmp_path):
    """An https server on 127.0.0.1, which alone passes for a public address."""
    allowed, names = own_servers
    path, tls = certificate(tmp_path / "own.pem"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(path)
    monkeypatch.setattr(fetch, "_tls", lambda: ssl.create_default_context(cafile=path))
    monkeypatch.setattr(addresses, "_is_public", lambda ip: str(ip) == "127.0.0.1")
    names |= {NAME: ["127.0.0.1"], "other.test": ["127.0.0.1"], "inner.test": ["127.0.0.2"]}
    names["mixed.test"] = ["127.0.0.1", "127.0.0.2"]
    with Site(tls) as server:
        allowed.add(server.server_address)
        server.url = server.url.replace("127.0.0.1", NAME)
        server.pages["/"] = Page(b"hello")
        yield server


def test_a_name_is_resolved_once_and_its_certificate_checked(public, monkeypatch):
    resolve, names = socket.getaddrinfo, iter([NAME, "other.test"])
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, port, **__: resolve(next(names), port))
    assert get(public.url).body == b"hello"
    assert public.asked[0]["Host"] == f"{NAME}:{public.server_port}"
    with pytest.raises(FetchFailed, match="not trusted"):
        get(public.url.replace(NAME, "other.test"))


@pytest.mark.parametrize(
    "inner", ["https://inner.test", "https://mixed.test", "https://127.0.0.2", f"http://{NAME}"]
)
def test_a_private_or_plain_address_is_refused_at_once_and_after_a_redirect(public, inner):
    public.pages["/away"] = moved(f"{inner}:{public.server_port}/")
    for url in (f"{inner}:{public.server_port}/", f"{public.url}/away"):
        with pytest.raises(AddressRefused):
            get(url)
    assert len(public.asked) == 1


def test_loopback_needs_the_switch(site, own_servers, settings):
    own_servers[1][NAME], site.pages["/"] = ["127.0.0.1"], Page(b"hello")
    with pytest.raises(AddressRefused, match="private"):
        get(f"https://{NAME}:{site.server_port}")
    settings.HOLISTIC_ALLOW_PRIVATE_URLS = True
    assert get(site.url).body == b"hello"


def test_redirects_are_few_and_take_no_password_elsewhere(public):
    public.pages |= {"/loop": moved("/loop"), "/away": moved(public.url)}
    assert get(public.url.replace("//", "//ada:pw@") + "/away").body == b"hello"
    assert [each["Authorization"] for each in public.asked] == ["Basic YWRhOnB3", None]
    assert get(f"{public.url}/away", body=b"{}").status == 302
    with pytest.raises(FetchFailed, match="more than 5 times"):
        get(f"{public.url}/loop")


def test_size_and_time_are_bounded(site):
    packed = {"Content-Encoding": "gzip"}
    site.pages |= {
        "/fits": Page(gzip.compress(bytes(1000)), headers=packed),
        "/packed": Page(gzip.compress(bytes(100_000)), headers=packed),
        "/large": Page(bytes(1001)),
        "/unmeasured": Page(bytes(1001), headers={"Content-Length": ""}),
        "/cut": Page(b"half", headers={"Content-Length": "8"}),
        "/drip": Page(headers={f"X-{n}": "1" for n in range(90)}, delay=0.05),
    }
    assert get(f"{site.url}/fits", allow_private=True).body == bytes(1000)
    causes = dict.fromkeys(["packed", "large", "unmeasured"], "larger") | {"cut": "cut off"}
    for path, cause in causes.items():
        with pytest.raises(FetchFailed, match=cause):
            get(f"{site.url}/{path}", allow_private=True)
    with pytest.raises(FetchTimedOut):
        get(f"{site.url}/drip", seconds=0.15, allow_private=True)
