"""The whole loop, through the routes, the job queue and a scripted model."""

from benchmarks.harness.replies import Call
from tests.support.burnout import EXHAUSTED, SEED, is_reading, reading
from tests.support.chat import calls, chat, respond
from tests.support.plans import (
    DAY,
    assert_sound,
    block,
    fetch,
    generate,
    reply,
    task,
    tasks_of,
    times,
)

ALLERGY = {"category": "constraint", "key": "allergy", "value": "nuts"}
WALK = {"task": "my park walk", "start_time": "8:30 am", "date": DAY}
CARELESS = reply(
    morning_block=block(
        task("Breakfast of almond porridge", task_type="nutrition", preferred_start="06:30"),
        task("Park walk", task_type="exercise", preferred_start="07:30"),
    ),
    evening_routine=block(task("HIIT circuit", task_type="exercise"), task("Read"), task("Tidy")),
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
    return reading(seen) if is_reading(seen) else CARELESS


def test_what_a_member_says_changes_their_day(api, model, admin_client, monkeypatch):
    monkeypatch.setenv("HOLISTIC_EMBEDDINGS", "off")
    model.default = provider
    seed = api.post("/api/seeds", {"seed": SEED}).json()["id"]
    rule = {"seed": seed, "verdict": "High Risk", "readiness_mode": "Recovery"}
    assert api.post("/api/readiness-rules", rule).status_code == 201

    chat(api, f"I'm allergic to nuts. {EXHAUSTED}")
    [fact] = api.get("/api/user/ada/facts").json()["results"]
    assert ALLERGY.items() <= fact.items()

    plan = generate(api)
    assert_sound(plan)
    assert (plan["readiness_mode"], plan["readiness_source"]) == ("Recovery", "rule")
    words = " ".join(f"{t['title']} {t['description']}" for t in tasks_of(plan)).lower()
    assert "almond" not in words
    assert "hiit" not in words
    assert [(each["kind"], each["text"]) for each in plan["influences"]] == [
        ("constraint", "allergy: nuts"),
        ("verdict", "Burnout risk: High Risk"),
    ]

    chat(api, "Could my walk be at half past eight?")
    [walk] = [each for each in tasks_of(fetch(api)) if each["title"] == "Park walk"]
    assert times(walk) == "08:30 AM - 08:50 AM"
    revision = api.get(f"/api/plans/{plan['analysis_id']}/revisions").json()["results"][0]
    assert (revision["revision"], revision["author"]) == (2, "Companion")

    home = admin_client.get("/admin/").text
    assert "Burnout risk: High Risk" in home
    assert EXHAUSTED in home
    day = admin_client.get(f"/admin/routines/plan/{plan['analysis_id']}/change/", follow=True).text
    for explained in ("allergy: nuts", "Burnout risk: High Risk", "Companion", "almond porridge"):
        assert explained in day
