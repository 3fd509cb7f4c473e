from datetime import timedelta

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone
from django_otp.oath import totp

from holistic.accounts.second_factor import app_of

SETUP, LOGIN = "/admin/second-factor/", "/admin/login/?next=/admin/second-factor/"


def code_of(user):
    return f"{totp(app_of(user).bin_key):06}"


def with_password(user):
    client = Client()
    client.force_login(user)
    return client


def is_in(client):
    return client.get(SETUP).status_code == 200


@pytest.fixture
def coach(signed_in, time_machine):
    """A client that has turned it on, with its recovery `codes`, and an `earlier` session."""
    time_machine.move_to(timezone.now(), tick=False)
    client = signed_in("Coach")
    client.earlier = with_password(client.user)
    client.post(SETUP, {"action": "begin"})
    assert is_in(client.earlier)
    turned_on = client.post(SETUP, {"action": "codes", "code": code_of(client.user)})
    client.codes = turned_on.context["codes"]
    return client


def test_a_password_alone_no_longer_lets_anyone_in(coach, time_machine):
    other = coach.earlier
    assert (is_in(coach), is_in(other)) == (True, False)
    assert "has been used" in other.post(LOGIN, {"code": code_of(coach.user)}).text
    assert "Wait a little" in other.post(LOGIN, {"code": "000000"}).text
    time_machine.shift(timedelta(minutes=1))
    assert other.post(LOGIN, {"code": code_of(coach.user)})["Location"] == SETUP
    assert is_in(other)


def test_whoever_else_has_the_password_never_learns_the_secret(signed_in):
    owner = signed_in("Coach")
    other = with_password(owner.user)
    seen = other.post(SETUP, {"action": "begin"}, follow=True).context["key"]
    assert owner.post(SETUP, {"action": "begin"}, follow=True).context["key"] != seen
    assert 'id="key"' not in other.get(SETUP).text


def test_a_recovery_code_works_once(coach):
    first, second = coach.earlier, with_password(coach.user)
    assert "is wrong" in first.post(LOGIN, {"code": "a\0"}).text
    for client in (first, second):
        client.post(LOGIN, {"code": f" {coach.codes[0].upper()}"})
    assert (len(set(coach.codes)), is_in(first), is_in(second)) == (10, True, False)


def test_turning_it_off_takes_a_code(coach):
    coach.post(SETUP, {"action": "off", "code": "1"})
    assert not is_in(coach.earlier)
    coach.post(SETUP, {"action": "off", "code": coach.codes[0]})
    assert is_in(coach.earlier)


@pytest.mark.parametrize("in_admin", [False, True])
def test_an_operator_resets_it(coach, admin_client, in_admin):
    if in_admin:
        asked = {"action": "reset_second_factor", "_selected_action": coach.user.pk}
        admin_client.post("/admin/accounts/user/", asked)
    else:
        call_command("reset_second_factor", "coach")
    assert is_in(coach.earlier)
