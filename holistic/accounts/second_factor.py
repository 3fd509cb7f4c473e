"""A staff user's second factor, through django-otp: an authenticator app, and recovery codes."""

import django_otp
from django.db import transaction
from django.http import HttpRequest
from django_otp.models import Device
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from holistic.accounts.models import User
from holistic.errors import Invalid

RECOVERY_CODES = 10
_AWAITS = "holistic.awaits_code"


def app_of(user: User) -> TOTPDevice | None:
    """It is not `confirmed` until its owner has entered a code from it."""
    return TOTPDevice.objects.filter(user=user).order_by("-confirmed", "pk").first()


def recovery_codes_left(user: User) -> int:
    return int(StaticToken.objects.filter(device__user=user).count())


def awaits_code(request: HttpRequest) -> bool:
    """Also true of a session that began before the second factor was turned on."""
    if _AWAITS not in request.META:
        apps = TOTPDevice.objects.filter(user=request.user.pk, confirmed=True)
        request.META[_AWAITS] = not getattr(request.user, "otp_device", None) and apps.exists()
    return bool(request.META[_AWAITS])


@transaction.atomic
def begin(user: User) -> TOTPDevice:
    """Each set-up has a new secret, since someone else with the password may have seen the last."""
    TOTPDevice.objects.filter(user=user, confirmed=False).delete()
    app: TOTPDevice = app_of(user) or TOTPDevice.objects.create(
        user=user, name="App", confirmed=False
    )
    return app


def check_code(user: User, code: str) -> Device:
    """Each code works once, and each wrong one doubles the wait before the next is looked at."""
    code, app = "".join(code.split()).lower(), app_of(user)
    is_apps = code.isdecimal() and len(code) <= 6
    device = app if is_apps else StaticDevice.objects.filter(user=user).first()
    if device is not None and not device.verify_is_allowed()[0]:
        raise Invalid({"code": "Too many wrong codes. Wait a little, then try again."})
    is_readable = device is not None and code.isascii() and code.isalnum()
    if (
        device
        and is_readable
        and (found := django_otp.verify_token(user, device.persistent_id, code))
    ):
        return found
    raise Invalid({"code": "That code is wrong, or has been used."})


@transaction.atomic
def new_recovery_codes(user: User) -> list[str]:
    """They replace any earlier ones. Call it once a code has been checked: it confirms the app."""
    TOTPDevice.objects.filter(user=user).update(confirmed=True)
    device, _ = StaticDevice.objects.get_or_create(user=user, name="Recovery codes")
    device.token_set.all().delete()
    codes = [StaticToken.random_token() for _ in range(RECOVERY_CODES)]
    StaticToken.objects.bulk_create(StaticToken(device=device, token=code) for code in codes)
    return codes


@transaction.atomic
def turn_off(user: User) -> None:
    for kind in (TOTPDevice, StaticDevice):
        kind.objects.filter(user=user).delete()
