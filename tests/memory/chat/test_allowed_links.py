import pytest

from memory.chat.allowed_links import is_under


@pytest.mark.parametrize(
    ("link", "prefix", "allowed"),
    [
        ("spotify:track:1", "spotify:", True),
        ("Spotify://", "spotify:", True),
        ("https://example.org", "https://example.org", True),
        ("https://example.org/yoga?day=1", "https://example.org/yoga", True),
        ("https://example.org/yoga/sun", "https://example.org/yoga/", True),
        ("spotify", "spotify:", False),
        ("javascript:alert(1)//spotify:", "spotify:", False),
        ("https://example.org.other.test", "https://example.org", False),
        ("https://example.org@other.test", "https://example.org", False),
        ("https://example.org:1@other.test", "https://example.org", False),
        ("https://example.org/yogamats", "https://example.org/yoga", False),
        ("https://example.org/yoga/%2e%2E/shop", "https://example.org/yoga", False),
        ("https://example.org/yoga/.\t./shop", "https://example.org/yoga", False),
    ],
)
def test_is_under(link, prefix, allowed):
    assert is_under(link, prefix) is allowed
