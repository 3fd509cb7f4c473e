import re
from datetime import timedelta
from io import StringIO

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from holistic.accounts.demo import demo_member
from holistic.accounts.models import ApiKey, Member, User
from holistic.api.jobs import prune
from memory.messages.editing import add_message
from tests.support.admin_pages import staff


@pytest.fixture
def coach(client, db):
    client.force_login(staff("Coach"))
    return client


def make(client, member, **fields):
    return client.post(f"/admin/accounts/member/{member.pk}/link/", fields)


def holder_of(link):
    return Client(headers={"Authorization": f"Bearer {link.partition('#token=')[2]}"})


def works(link):
    return holder_of(link).get("/api/user/me").status_code == 200


def test_a_link_reaches_its_member_alone_until_it_expires(coach, ada, bob, time_machine):
    answer = make(coach, ada, days=7)
    link = answer.json()["link"]
    assert link.startswith("http://testserver/me/#token=hol_")
    assert "no-store" in answer["Cache-Control"]
    assert holder_of(link).get("/api/user/me").json()["user_id"] == "ada"
    assert holder_of(link).get("/api/user/bob").status_code == 404
    assert LogEntry.objects.get().change_message == "Made a link to their page, for 7 days."
    time_machine.move_to(timezone.now() + timedelta(days=7, seconds=-60))
    assert works(link)
    time_machine.shift(61)
    assert not works(link)


def test_a_new_link_or_revoking_ends_the_last_and_leaves_an_apps_tokens(coach, api, ada, bob):
    of_app = "#token=" + api.post("/api/user/ada/tokens", {}).json()["token"]
    first, second, bobs = (make(coach, member).json()["link"] for member in (ada, ada, bob))
    assert [works(link) for link in (first, second, bobs, of_app)] == [False, True, True, True]
    coach.post(f"/admin/accounts/member/{ada.pk}/link/revoke/")
    assert [works(link) for link in (second, bobs, of_app)] == [False, True, True]


def extend(client, member):
    return client.post(f"/admin/accounts/member/{member.pk}/link/extend/")


def home_after(client, time_machine, days):
    time_machine.move_to(timezone.now() + timedelta(days))
    client.force_login(User.objects.get(groups__name="Coach"))
    prune(timezone.now())
    return client.get("/admin/").text.partition('id="ending"')[2].partition("</section>")[0]


def test_home_offers_to_extend_a_link_that_is_ending(coach, api, ada, bob, time_machine):
    link, longer = (make(coach, m, days=days).json()["link"] for m, days in ((ada, 7), (bob, 90)))
    api.post("/api/user/bob/tokens", {})
    assert home_after(coach, time_machine, 0) == ""
    assert re.findall(r"/(\d+)/link/extend/", home_after(coach, time_machine, 3)) == [str(ada.pk)]
    assert [extend(coach, member).status_code for member in (ada, bob)] == [200, 200]
    time_machine.shift(timedelta(29))
    assert works(link)
    time_machine.shift(timedelta(2))
    assert (works(link), works(longer)) == (False, True)


def test_an_ended_link_stays_on_home_for_a_while_and_is_never_revived(coach, ada, time_machine):
    link = make(coach, ada, days=7).json()["link"]
    assert "Make a new link" in home_after(coach, time_machine, 20)
    assert (extend(coach, ada).status_code, works(link)) == (409, False)
    assert home_after(coach, time_machine, 2) == ""
    make(coach, ada, days=1)
    coach.post(f"/admin/accounts/member/{ada.pk}/link/revoke/")
    assert (extend(coach, ada).status_code, home_after(coach, time_machine, 0)) == (409, "")


def test_a_link_has_the_public_address_and_a_bounded_life(coach, ada, settings):
    settings.HOLISTIC_PUBLIC_URL = "https://coach.example.org"
    assert [make(coach, ada, days=days).status_code for days in (0, 91, "x")] == [400] * 3
    assert make(coach, ada, days=90).json()["link"].startswith("https://coach.example.org/me/#")


def test_only_staff_who_reach_what_a_link_shows_may_make_one(client, ada):
    clerk = User.objects.create_user("clerk", is_staff=True)
    clerk.user_permissions.set(Permission.objects.filter(codename__endswith="_member"))
    for user in (staff("Viewer"), staff("Analyst"), clerk):
        client.force_login(user)
        assert (make(client, ada).status_code, extend(client, ada).status_code) == (403, 403)
    ada.coaches.set([clerk])
    client.force_login(staff("Coach"))
    assert (make(client, ada).status_code, extend(client, ada).status_code) == (404, 404)
    assert not ApiKey.objects.exists()


def test_a_link_can_export_but_not_erase(coach, ada):
    holder = holder_of(make(coach, ada).json()["link"])
    assert holder.get("/api/user/me/export").status_code == 200
    assert holder.delete("/api/user/me").status_code == 403
    assert Member.objects.filter(pk=ada.pk).exists()


def test_the_page_needs_no_login_and_lets_nothing_out(client):
    page = client.get("/me/")
    assert (page.status_code, page["Referrer-Policy"]) == (200, "no-referrer")
    policy = page["Content-Security-Policy"]
    assert policy.startswith("default-src 'none';")
    assert set(re.findall(r"'.*?'|\*|\w+:", policy)) == {"'none'", "'self'", "'script'"}
    assert not page.cookies


def test_the_demo_prints_a_link_that_works(db, monkeypatch):
    monkeypatch.setattr("holistic.management.commands.demo.migrate", lambda upgrade: None)
    demo_member("demo-ada")
    call_command("demo", port=9000, stdout=(out := StringIO()))
    assert works(re.search(r"http://127.0.0.1:9000/me/\S+", out.getvalue())[0])


def test_messages_can_be_paged_from_the_newest(api, ada):
    for text in "abc":
        add_message(member=ada, role="user", text=text, sent_at=timezone.now())
    first = api.get("/api/user/ada/messages?newest_first=true&limit=2").json()
    rest = api.get(first["next"]).json()
    assert [each["text"] for each in first["results"] + rest["results"]] == ["c", "b", "a"]
