import re
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from holistic.accounts.keys import find_key
from holistic.accounts.models import ApiKey, Member

pytestmark = pytest.mark.django_db


def test_the_command_prints_only_a_key_that_is_stored_hashed():
    out = StringIO()
    call_command("create_key", "watch", "--user", "ada", "--read-only", stdout=out)
    [secret] = out.getvalue().splitlines()
    key = find_key(secret)
    assert (key.name, key.member.user_id, key.read_only) == ("watch", "ada", True)
    assert secret not in str(list(ApiKey.objects.values()))


def test_a_refused_key_leaves_no_member_behind():
    with pytest.raises(CommandError, match="name: This field cannot be blank"):
        call_command("create_key", "", "--user", "ada")
    assert not Member.objects.exists()


def test_admin_shows_a_new_key_once_and_revokes_it(admin_client):
    page = admin_client.post("/admin/accounts/apikey/add/", {"name": "app"}).text
    secret = re.search(r"hol_[\w-]{40,}", page)[0]
    key = find_key(secret)
    assert secret not in admin_client.get(f"/admin/accounts/apikey/{key.pk}/change/").text
    admin_client.post("/admin/accounts/apikey/", {"action": "revoke", "_selected_action": key.pk})
    assert find_key(secret) is None


def test_admin_checks_a_members_time_zone(admin_client):
    form = {"user_id": "ada", "name": "Ada", "timezone": "Europe/Pariss"}
    assert (
        "Did you mean Europe/Paris" in admin_client.post("/admin/accounts/member/add/", form).text
    )
    admin_client.post("/admin/accounts/member/add/", {**form, "timezone": "europe/paris"})
    assert list(Member.objects.values_list("name", "timezone")) == [("Ada", "Europe/Paris")]
