"""These only check text and numbers. Nothing is resolved or sent."""

import pytest

from holistic.outbound.addresses import AddressRefused, check_url

PRIVATE = """127.0.0.1 127.1 2130706433 0x7f000001 0177.0.0.1 localhost LOCALHOST. a.localhost
    10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 192.0.0.192 198.18.0.1 240.0.0.1 [::1] [fd00::1]
    [fec0::1] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::10.0.0.1] [2002:a00:1::] [2001::1]
    example.com@10.0.0.1 １２７.０.０.１"""
NEVER = "169.254.1.1 [fe80::1] [::ffff:169.254.1.1] 0.0.0.0 [::] 224.0.0.1"


def refused(hosts, *, allow_private):
    def is_refused(host):
        try:
            check_url(f"https://{host}/secret", allow_private=allow_private)
        except AddressRefused as refusal:
            return "secret" not in refusal.detail
        return False

    return list(filter(is_refused, hosts.split()))


def test_private_addresses_need_the_switch_however_they_are_spelled():
    assert refused(PRIVATE, allow_private=False) == PRIVATE.split()
    assert refused(PRIVATE, allow_private=True) == []
    assert refused(NEVER, allow_private=True) == NEVER.split()


def test_public_addresses_pass():
    hosts = "example.com bücher.example:8443 93.184.216.34 [2606:2800::1] [64:ff9b::93.184.216.34]"
    assert refused(hosts, allow_private=False) == []


@pytest.mark.parametrize(
    "url",
    [
        *("", "example.com/a.ics", "http://example.com/", "file:///a.ics", "ftp://example.com/"),
        *("https://", "https://[::1/", "https://a..b/", "https://example.com:99999/"),
        *("https://exa mple.com/", "https://example.com/\r\nX: y"),
        pytest.param("https://example.com/" + "a" * 2000, id="long"),
    ],
)
def test_anything_but_a_sound_https_address_is_refused(url):
    with pytest.raises(AddressRefused):
        check_url(url, allow_private=False)
