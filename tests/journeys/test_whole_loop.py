"""The whole loop, on a real server with its workers."""

import html
from datetime import UTC, datetime, timedelta

import httpx2

from benchmarks.harness.replies import Call
from benchmarks.harness.scripted_model import ScriptedModel
from benchmarks.harness.server import command, installation, serving
from tests.support.burnout import EXHAUSTED, SEED, is_reading, reading
from tests.support.chat import calls, respond
from tests.support.plans import assert_sound, coach, task, tasks_of, times

PASSWORD = "a made-up password"
TOMORROW = (datetime.now(UTC) + timedelta(days=1)).date().isoformat()
ALLERGY = {"category": "constraint", "key": "allergy", "value": "nuts"}
WALK = {"task": "my park walk", "start_time": "8:30 am", "date": TOMORROW}
CARELESS = coach(
    breakfast=task("Breakfast of almond porridge"),
    wake=task("Park walk", "Go slowly."),
    workout=task("HIIT circuit"),
)


def provider(seen):
    """It forgets nothing in chat, and heeds nothing when it plans."""
    if seen.tools:
        last = seen.messages[-1]
        if last["role"] == "tool":
            return respond()
        moves = "walk" in last["content"]
        return calls(Call("move_plan_task", WALK) if moves else Call("store_user_info", ALLERGY))
    if "facts" in seen.schema["properties"]:
        return {"facts": []}
    return reading(seen) if is_reading(seen) else CARELESS(seen)


def staff_pages(url, *paths):
    with httpx2.Client(base_url=url, timeout=120) as staff:
        staff.get("/admin/login/")
        form = {"username": "coach", "password": PASSWORD}
        staff.post("/admin/login/", data=form | {"csrfmiddlewaretoken": staff.cookies["csrftoken"]})
        return [html.unescape(staff.get(path).raise_for_status().text) for path in paths]


def test_what_a_member_says_changes_their_day():
    settings = {"HOLISTIC_EMBEDDINGS": "off", "DJANGO_SUPERUSER_PASSWORD": PASSWORD}
    with (
        ScriptedModel(provider) as model,
        installation(**model.env, **settings) as env,
        serving(env) as server,
    ):
        command(env, "createsuperuser", "--noinput", "--username", "coach", "--email", "")
        seed = server.http.post("/api/seeds", json={"seed": SEED}).json()["id"]
        rule = {"seed": seed, "verdict": "High Risk", "readiness_mode": "Recovery"}
        server.http.post("/api/readiness-rules", json=rule).raise_for_status()

        server.job("/api/user/ada/chat", json={"message": f"I'm allergic to nuts. {EXHAUSTED}"})
        [fact] = server.http.get("/api/user/ada/facts").json()["results"]
        assert ALLERGY.items() <= fact.items()

        plan = server.job("/api/user/ada/routine/generate", json={"date": TOMORROW})["result"]
        assert_sound(plan)
        assert (plan["readiness_mode"], plan["readiness_source"]) == ("Recovery", "rule")
        words = " ".join(f"{t['title']} {t['description']}" for t in tasks_of(plan)).lower()
        assert "almond" not in words
        assert "hiit" not in words
        assert [(each["kind"], each["text"]) for each in plan["influences"]] == [
            ("constraint", "allergy: nuts"),
            ("verdict", "Burnout risk: High Risk"),
        ]

        server.job("/api/user/ada/chat", json={"message": "Could my walk be at half past eight?"})
        address = f"/api/plans/{plan['analysis_id']}"
        [walk] = [t for t in tasks_of(server.http.get(address).json()) if t["title"] == "Park walk"]
        assert times(walk) == "08:30 AM - 08:40 AM"
        revision = server.http.get(f"{address}/revisions").json()["results"][0]
        assert (revision["revision"], revision["author"]) == (2, "Companion")

        pages = ["/admin/", f"/admin/routines/plan/{plan['analysis_id']}/change/"]
        home, day = staff_pages(server.url, *pages)
        assert "Burnout risk: High Risk" in home
        assert EXHAUSTED in home
        for explained in (
            "allergy: nuts",
            "Burnout risk: High Risk",
            "Companion",
        ):
            assert explained in day
