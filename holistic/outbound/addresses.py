"""Which addresses may be asked. An address can be a secret, so no refusal repeats it."""

import re
import socket
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import quote, unquote, urlsplit

from holistic.errors import Problem

MAX_URL = 2_000
_PORTS = {"http": 80, "https": 443}
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_IPV6 = ip_network("2000::/3")
# Some Python releases call these global, although they lead to a relay or a local service.
_NOT_PUBLIC = [ip_network(each) for each in ("192.0.0.0/24", "2001::/23", "2002::/16")]
_SWITCH = "The server's operator can allow that with HOLISTIC_ALLOW_PRIVATE_URLS."

IpAddress = IPv4Address | IPv6Address


class AddressRefused(Problem):
    code = "address_refused"


@dataclass(frozen=True)
class Target:
    is_secure: bool
    host: str
    port: int
    path: str = field(repr=False)
    authorization: str = field(repr=False)


def check_url(url: str, *, allow_private: bool) -> Target:
    """All that can be checked with no name resolution."""
    target = _parse(url)
    if literal := _literal(target.host):
        check_ip(literal, allow_private=allow_private)
    elif is_local(target.host) and not allow_private:
        raise _private()
    if not target.is_secure and not allow_private:
        raise AddressRefused(f"The address uses plain http, which is not encrypted. {_SWITCH}")
    return target


def check_ip(ip: IpAddress, *, allow_private: bool) -> None:
    ip = _unwrapped(ip)
    # Cloud hosts hand out their credentials at a link-local address.
    if ip.is_link_local or ip.is_multicast or ip.is_unspecified:
        raise AddressRefused("The address is link-local or names no single server.")
    if not allow_private and not _is_public(ip):
        raise _private()


def is_local(host: str) -> bool:
    """Whether the host is plainly this machine or a private network, with no name resolution."""
    if literal := _literal(host):
        return not _is_public(_unwrapped(literal))
    return host.rstrip(".").rpartition(".")[2] == "localhost"


def _parse(url: str) -> Target:
    if len(url) > MAX_URL:
        raise AddressRefused(f"An address can have {MAX_URL:,} characters.")
    with suppress(ValueError):
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna").decode()
        is_named = re.fullmatch(r"[\w.:-]{1,253}", host) and parts.port != 0
        if url.isprintable() and parts.scheme in _PORTS and is_named:
            path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
            login = unquote(f"{parts.username}:{parts.password or ''}").encode()
            return Target(
                is_secure=parts.scheme == "https",
                host=host,
                port=parts.port or _PORTS[parts.scheme],
                path=quote(path, safe="%/:=&?~+!$,;'@()*[]"),
                authorization=f"Basic {b64encode(login).decode()}" if parts.username else "",
            )
    raise AddressRefused("This is not a web address. It should start with https://.")


def _literal(host: str) -> IpAddress | None:
    with suppress(ValueError):
        return ip_address(host)
    # Resolvers also take 127.1, 0x7f000001 and the like.
    with suppress(OSError):
        return ip_address(socket.inet_aton(host.rstrip(".")))
    return None


def _unwrapped(ip: IpAddress) -> IpAddress:
    if isinstance(ip, IPv6Address):
        return ip.ipv4_mapped or (IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip)
    return ip


def _is_public(ip: IpAddress) -> bool:
    is_routed = ip.is_global and (ip.version == 4 or ip in _GLOBAL_IPV6)
    return is_routed and not any(ip in network for network in _NOT_PUBLIC)


def _private() -> AddressRefused:
    return AddressRefused(f"The address is private, or on the server itself. {_SWITCH}")
