"""Encrypting what the server must read again: calendars' addresses and webhooks' secrets."""

from base64 import urlsafe_b64encode
from contextlib import suppress

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def seal(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def unseal(sealed: str) -> str | None:
    """None if the server's secret key has changed since."""
    with suppress(InvalidToken):
        return _cipher().decrypt(sealed).decode()
    return None


def _cipher() -> Fernet:
    # Stored values depend on this salt.
    key = salted_hmac("calendar addresses", "", algorithm="sha256")
    return Fernet(urlsafe_b64encode(key.digest()))
