"""A server of the test's own, and a fence that keeps every fetch on it."""

import socket

import pytest

from benchmarks.harness.site import Page, Site
from holistic.outbound import fetch

__all__ = ["Page", "Site"]


@pytest.fixture
def own_servers(monkeypatch):
    """The addresses that a fetch may connect to, and the names that it can resolve.

    If the guard were broken, a test would fail here before anything was sent.
    """
    allowed, strays = set(), []
    names = {"127.0.0.1": ["127.0.0.1"], "localhost": ["127.0.0.1"]}
    connect = fetch._Call._open

    def fenced(call, new, address, choices):
        if address not in allowed:
            strays.append(address)
            new.close()
            raise OSError
        return connect(call, new, address, choices)

    def resolve(host, port, *_, **__):
        if host not in names:
            raise socket.gaierror
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (ip, port)) for ip in names[host]]

    monkeypatch.setattr(fetch._Call, "_open", fenced)
    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    yield allowed, names
    assert not strays


@pytest.fixture
def site(own_servers):
    with Site() as server:
        own_servers[0].add(server.server_address)
        yield server
