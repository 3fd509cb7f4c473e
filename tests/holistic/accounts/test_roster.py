from datetime import UTC, date, datetime, time
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from holistic.accounts.actors import SYSTEM, Actor
from holistic.accounts.models import Member, User
from holistic.accounts.practice_members import ensure_practice_member
from holistic.accounts.roster import check_roster
from holistic.accounts.roster_rows import RosterUpload
from holistic.jobs.models import Job, UploadChunk
from holistic.jobs.queue import retry
from holistic.privacy.erasure import erase_member
from routines.models import Plan, Profile
from routines.planning.prepare_tomorrow import prepare_tomorrow
from tests.support.admin_pages import staff
from tests.support.api import Api, run_jobs

ROSTER = """Our spring list

Client ID;First name;Surname;Time Zone;Country;Coach;Tags;Status
007;Zoë;Park;paris;France;Kim Lee;Spring, walkers;Active
ada;;;;uk;;;paused
bob;;;;;;;
007;Again;;;;;;
a/b;;;;;;;
c;;;Mars;;;;
d;;;;;nobody;;
;No;Id;;;;;
"""


@pytest.fixture
def kim(db):
    return User.objects.create(username="kim", first_name="Kim", last_name="Lee", is_staff=True)


def imported(api, text, **fields):
    file = SimpleUploadedFile("roster.csv", text.encode())
    return api.job("/api/users/import", {"file": file, **fields}, format="multipart")


def found(api, query=""):
    return [each["user_id"] for each in api.get(f"/api/users?{query}").json()["results"]]


def test_a_roster_is_read_as_people_spell_it_and_again_changes_nothing(api, ada, bob, kim):
    result = imported(api, ROSTER)["result"]
    assert [result[name] for name in ("added", "updated", "unchanged")] == [1, 1, 1]
    assert [each.split()[1] for each in result["left_out"]] == ["7", "8", "9", "10", "11"]
    assert api.get("/api/user/007").json() == {
        "user_id": "007",
        "name": "Zoë Park",
        "timezone": "Europe/Paris",
        "country": "FR",
        "coaches": ["kim"],
        "tags": ["Spring", "walkers"],
        "is_active": True,
    }
    ada.refresh_from_db()
    assert (ada.name, ada.country, ada.is_active) == ("Ada", "GB", False)
    assert imported(api, ROSTER)["result"]["unchanged"] == 3
    ensure_practice_member(1)
    assert found(api) == ["007", "ada", "bob"]
    assert found(api, "q=park+zo") == found(api, "coach=kim") == found(api, "tag=SPRING") == ["007"]


def test_a_file_with_no_ids_is_refused_and_not_kept_until_the_column_is_named(api):
    text = "Name,Email\nCy,cy@example.org\n"
    assert imported(api, text)["error"]["code"] == "missing_column"
    assert len(imported(api, "1,Cy\n2,Di\n")["error"]["detail"]) < 300
    assert imported(api, text, user_id_column="Email", tags_column="x")["status"] == "failed"
    assert not Member.objects.exists()
    assert not UploadChunk.objects.exists()
    imported(api, text, user_id_column="Email", tag="Été")
    assert found(api, "tag=été") == ["cy@example.org"]


def checked(text, actor=SYSTEM):
    return check_roster(actor=actor, file=BytesIO(text.encode()), name="r", upload=RosterUpload())


def test_a_time_zone_is_read_as_it_is_meant_or_not_at_all(db):
    meant = {
        "UTC": "UTC",
        "São Paulo": "America/Sao_Paulo",
        "buenos aires": "America/Buenos_Aires",
        "Istanbul": "Europe/Istanbul",
        "Eastern": "America/New_York",
        "Pacific Standard Time": "America/Los_Angeles",
    }
    cells = [*meant, "GMT+1", "UTC-5", "EST", "North", "San Juan"]
    roster = checked("id,tz\n" + "".join(f"{each},{each}\n" for each in cells))
    assert {row.user_id: row.timezone for row in roster.added} == meant


def test_a_surname_and_a_coachs_email_are_read(kim):
    User.objects.update(email="Kim@example.org")
    rows = "Client No.,Name,Surname,Coach email\n1,Anna,Ann,kim@example.org\n2,Bo Li,Li,\n3,,Wu,\n"
    found = [(row.name, row.coaches) for row in checked(rows).added]
    assert found == [("Anna Ann", [kim]), ("Bo Li", None), ("Wu", None)]


def test_a_row_whose_member_changed_since_the_check_is_left_out(ada):
    coach = Actor.of(staff("Coach"))
    roster = checked("id,name\nada,X\nnew,X\n", coach)
    erase_member(member=ada)
    Member.objects.create(user_id="new")
    roster.store(coach, roster.updated[0], is_new=False)
    roster.store(coach, roster.added[0], is_new=True)
    assert list(Member.objects.values_list("user_id", "name", "coaches")) == [("new", "", None)]
    assert (roster.added, roster.updated, roster.left_out.rows) == ([], [], 2)


def test_an_erasure_takes_the_file_of_a_stopped_import(api, ada):
    file = SimpleUploadedFile("roster.csv", b"id,name\nada,Ada\n")
    job = api.post("/api/users/import", {"file": file}, format="multipart")["Location"]
    api.post(f"{job}/cancel", {})
    assert UploadChunk.objects.exists()
    api.delete("/api/user/ada")
    assert not UploadChunk.objects.exists()
    retry(Job.objects.get())
    run_jobs()
    assert "Upload it again" in api.get(job).json()["error"]["detail"]


def test_a_coach_imports_only_into_their_own_caseload(ada, bob, kim):
    ada.coaches.add(kim)
    coach = staff("Coach")
    roster = checked("id,name,coach\nada,X,\nbob,X,coach\nc,,kim\nd,,\n", Actor.of(coach))
    assert ([(row.user_id, row.coaches) for row in roster.added], roster.updated) == (
        [("d", [coach])],
        [],
    )
    assert roster.left_out.rows == 3


@pytest.mark.parametrize("change", [{"coaches": []}, {"tags": ["a"]}, {"is_active": False}])
def test_a_members_key_sets_nothing_that_staff_decide(ada, change):
    own = Api(member=ada)
    assert own.patch("/api/user/ada", change | {"name": "New"}).status_code == 403
    assert own.get("/api/user/ada").json()["name"] == "Ada"
    assert own.get("/api/users").status_code == 403


@pytest.mark.parametrize("change", [{"coaches": ["nobody"]}, {"tags": [" "]}, {"tags": ["a,b"]}])
def test_a_bad_coach_or_tag_changes_nothing(api, kim, change):
    good = {"coaches": ["kim"], "tags": ["b", "a"]}
    api.patch("/api/user/ada", good)
    refused = api.patch("/api/user/ada", {"coaches": [], "tags": []} | change)
    assert list(refused.json()["errors"]) == list(change)
    assert good.items() <= api.get("/api/user/ada").json().items()


def test_a_paused_member_gets_no_plan_by_any_route(api, ada):
    generate = "/api/user/ada/routine/generate"
    waiting = api.post(generate, {})["Location"]
    api.patch("/api/user/ada", {"is_active": False})
    run_jobs()
    assert api.get(waiting).json()["error"]["code"] == "member_paused"
    assert api.post(generate, {}).json()["code"] == "member_paused"
    file = SimpleUploadedFile("plan.md", b"## Morning (7:00-9:00)\n- 7:00 Walk (20 min)\n")
    job = api.job("/api/user/ada/routine/import", {"file": file}, format="multipart")
    assert job["error"]["code"] == "member_paused"
    Profile.objects.create(member=ada, prepare_tomorrow=True, wake_time=time(7), bed_time=time(23))
    evening = datetime(2099, 1, 1, 21, tzinfo=UTC)
    prepare_tomorrow(evening)
    run_jobs()
    assert not Plan.objects.exists()
    api.patch("/api/user/ada", {"is_active": True})
    prepare_tomorrow(evening)
    run_jobs()
    assert Plan.objects.get().date == date(2099, 1, 2)
