"""A calendar's address lets anyone read it, so it is stored encrypted and never shown."""

import re
from base64 import urlsafe_b64encode
from contextlib import suppress
from urllib.parse import urlsplit

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.utils.crypto import salted_hmac

from holistic.errors import Invalid
from holistic.outbound.addresses import AddressRefused, check_url, is_local


def checked_address(url: str) -> tuple[str, str]:
    """The address to ask, and its host. webcal means https, except on a private network."""
    url = url.strip()
    with suppress(ValueError):
        if webcal := re.match(r"webcal(s?)(?=://)", url, re.IGNORECASE):
            is_plain = not webcal[1] and is_local(urlsplit(url).hostname or "")
            url = ("http" if is_plain else "https") + url[webcal.end() :]
    try:
        return url, check_url(url, allow_private=settings.HOLISTIC_ALLOW_PRIVATE_URLS).host
    except AddressRefused as refusal:
        raise Invalid({"url": refusal.detail}) from None


def seal(url: str) -> str:
    return _cipher().encrypt(url.encode()).decode()


def unseal(sealed: str) -> str | None:
    """None if the server's secret key has changed since."""
    with suppress(InvalidToken):
        return _cipher().decrypt(sealed).decode()
    return None


def _cipher() -> Fernet:
    key = salted_hmac("calendar addresses", "", algorithm="sha256")
    return Fernet(urlsafe_b64encode(key.digest()))
