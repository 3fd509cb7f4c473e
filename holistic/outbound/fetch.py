"""One HTTP request, bounded in time and size, and only to addresses that were checked.

It uses `http.client`, which lets the caller open the socket, and which logs no address.
"""

import socket
import ssl
import threading
import zlib
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import dataclass
from email.message import Message
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPResponse, IncompleteRead
from ipaddress import ip_address
from urllib.parse import urljoin

import certifi
from django.conf import settings

from holistic.errors import Problem
from holistic.outbound.addresses import Target, check_ip, check_url

MAX_REDIRECTS = 5
_REDIRECTS = {301, 302, 303, 307, 308}
_CAUSES: list[tuple[type[Exception], str]] = [
    (socket.gaierror, "The server's name was not found."),
    (ssl.SSLCertVerificationError, "The server's certificate is not trusted."),
    (ssl.SSLError, "No secure connection could be made to the server."),
    (OSError, "The server could not be reached, or hung up."),
    (Exception, "The server's answer was malformed or cut off."),
]


class FetchFailed(Problem):
    status = 502
    code = "fetch_failed"


class FetchTimedOut(FetchFailed):
    status = 504
    code = "fetch_timed_out"


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Message
    body: bytes
    """Empty unless the status is a success, and `max_bytes` is above zero."""


def fetch(
    url: str,
    *,
    seconds: float,
    max_bytes: int,
    headers: Mapping[str, str] | None = None,
    body: bytes | None = None,
    allow_private: bool = False,
) -> Answer:
    """GET, following redirects. With a `body` it is a POST, which follows none.

    `seconds` covers everything, from name resolution on. `allow_private` is for addresses that
    only staff can set. Raises `AddressRefused` or `FetchFailed`, which never hold the address.
    """
    allow_private = allow_private or settings.HOLISTIC_ALLOW_PRIVATE_URLS
    call = _Call(seconds, max_bytes, headers or {}, body, allow_private)
    # Neither a resolver nor a server that drips its answer can be bounded by a socket's timeout.
    threading.Thread(target=call.run, args=[url], daemon=True).start()
    try:
        return call.outcome.result(seconds)
    except TimeoutError:
        raise FetchTimedOut(f"The server took more than {seconds:g} seconds.") from None
    finally:
        call.hang_up()


class _Call:
    def __init__(
        self,
        seconds: float,
        max_bytes: int,
        headers: Mapping[str, str],
        body: bytes | None,
        allow_private: bool,
    ) -> None:
        self.seconds, self.max_bytes, self.allow_private = seconds, max_bytes, allow_private
        self.headers, self.body = headers, body
        self.outcome: Future[Answer] = Future()
        self._lock, self._is_over = threading.Lock(), False
        self._sockets: list[socket.socket] = []

    def run(self, url: str) -> None:
        try:
            self.outcome.set_result(self._follow(url))
        except (Problem, TimeoutError) as error:
            self.outcome.set_exception(error)
        except (OSError, HTTPException, ValueError, zlib.error) as error:
            cause = next(text for kind, text in _CAUSES if isinstance(error, kind))
            self.outcome.set_exception(FetchFailed(cause))

    def hang_up(self) -> None:
        with self._lock:
            self._is_over = True
            for each in self._sockets:
                with each, suppress(OSError):
                    each.shutdown(socket.SHUT_RDWR)

    def _follow(self, url: str) -> Answer:
        for _ in range(MAX_REDIRECTS + 1):
            answer = self._ask(check_url(url, allow_private=self.allow_private))
            location = answer.headers["Location"]
            if answer.status not in _REDIRECTS or not location or self.body is not None:
                return answer
            url = urljoin(url, location)
        raise FetchFailed(f"The server redirected more than {MAX_REDIRECTS} times.")

    def _ask(self, target: Target) -> Answer:
        headers = {"User-Agent": "Holistic", "Accept-Encoding": "gzip", **self.headers}
        if target.authorization:
            headers["Authorization"] = target.authorization
        with closing(HTTPConnection(target.host, target.port)) as connection:
            connection.sock = self._connect(target)
            if target.is_secure:
                connection.default_port = 443
                connection.sock = _tls().wrap_socket(connection.sock, server_hostname=target.host)
            method = "GET" if self.body is None else "POST"
            connection.request(method, target.path, self.body, headers)
            with connection.getresponse() as response:
                is_wanted = self.max_bytes and response.status // 100 == 2
                body = self._read(response) if is_wanted else b""
                return Answer(response.status, response.headers, body)

    def _connect(self, target: Target) -> socket.socket:
        """The name is resolved once, so that it can't be changed after the check."""
        found = socket.getaddrinfo(target.host, target.port, type=socket.SOCK_STREAM)
        for *_, address in found:
            check_ip(ip_address(address[0]), allow_private=self.allow_private)
        failure = OSError()
        for family, kind, protocol, _, address in found:
            try:
                return self._open(socket.socket(family, kind, protocol), address, len(found))
            except OSError as error:
                failure = error
        raise failure

    def _open(self, new: socket.socket, address: tuple[object, ...], choices: int) -> socket.socket:
        with new:
            with self._lock:
                if self._is_over:
                    raise TimeoutError
                self._sockets.append(new.dup())
            # An address that never answers must leave time for the next.
            new.settimeout(self.seconds / min(choices, 3))
            new.connect(address)
            new.settimeout(self.seconds)
            return new.dup()

    def _read(self, response: HTTPResponse) -> bytes:
        most = self.max_bytes
        too_large = FetchFailed(f"The answer is larger than {most:,} bytes.")
        if (response.length or 0) > most:
            raise too_large
        body = response.read(most + 1)
        if response.length:
            raise IncompleteRead(b"")
        if len(body) <= most and response.getheader("Content-Encoding", "").lower() == "gzip":
            body = zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(body, most + 1)
        if len(body) > most:
            raise too_large
        return body


@cache
def _tls() -> ssl.SSLContext:
    """The system's authorities, and the usual ones for a system that has none."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context
