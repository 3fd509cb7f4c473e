"""Real ids and values, without which most generated requests would stop at a 404 or a 400."""

import re
from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.harness import workload
from benchmarks.harness.server import Server
from benchmarks.harness.site import Page, Site
from benchmarks.harness.topic_seed import result_of

ADA = "/api/user/demo-ada"
AGENDA = Path(__file__).parents[2] / "formulas" / "examples" / "overtraining.md"
HOURS = {"start": "2026-02-01T23:00", "end": "2026-02-02T07:00"}
ROW = {"STRAIN": "Tired", "ABOUT": "Self", "LOST_SLEEP": False, "TOOK_REST": False}
FILES = {
    "datasets": b"subject,text\nada,Slept well.\n",
    "sleep": b"start,end\n2026-01-10 00:30,2026-01-10 07:30\n",
    "routine": b"## Morning (7:00 AM - 9:00 AM)\n- 7:00 AM - 7:30 AM: Walk\n",
    "calendar": b"BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20260110\nEND:VEVENT\nEND:VCALENDAR",
    "chat": b"\x89PNG",
}


class RealValues:
    def __init__(self, server: Server, site: Site) -> None:
        """Adds one of each resource that the demo lacks."""
        self.http = server.http
        self.url = f"{site.url}/work.ics"
        site.pages["/work.ics"] = Page(FILES["calendar"])
        seed = self.first("/api/seeds")
        # The oldest. The others hold members' notes, and judging those again replaces their runs.
        dataset = self.http.get("/api/datasets").json()["results"][-1]["id"]
        here = f"/api/seeds/{seed['id']}"
        agenda = AGENDA.read_text()
        result_of(server.job("/api/seeds/compile", json={"agenda": agenda, "approach": "outline"}))
        self.made(f"{here}/versions", seed=seed["seed"], draft=True)
        compared = server.job(f"{here}/comparisons", json={"dataset": dataset, "max_calls": 0})
        comparison = result_of(compared)["id"]
        chat = server.job(f"{ADA}/chat", files={"file": ("lunch.png", FILES["chat"])})
        export = self.http.get(f"{ADA}/export").json()
        path, options = workload.plan("demo-ada")
        day = result_of(server.job(path, **options))
        # Another member's, so that replanning Ada's day can't remove it.
        block = self.first("/api/plans?user_id=demo-chen")["time_blocks"][0]
        example = self.made(f"{here}/examples", name="Rested", rows=[ROW], verdict="Low Risk")
        document = self.first(f"/api/datasets/{dataset}/documents")["id"]
        self.http.put(f"{here}/labels/{document}", json={"fields": ROW}).raise_for_status()
        case = self.http.get(f"{here}/versions/2/cases").json()["cases"][0]["key"]
        listed = ("alerts", "assessments", "compilations", "programmes", "readiness-rules")
        # By the part of the path that comes before the parameter.
        self.ids: dict[str, Any] = {
            **{name: self.first(f"/api/{name}")["id"] for name in listed},
            **{name: self.first(f"{ADA}/{name}")["id"] for name in ("facts", "messages", "sleep")},
            "attachments": export["attachments"][0]["id"],
            "calendars": self.made(f"{ADA}/calendars", url=f"{self.url}?first")["id"],
            "commitments": self.first(f"{ADA}/commitments")["id"],
            "comparisons": comparison,
            "constraints": self.first("/api/user/demo-chen/constraints")["id"],
            "datasets": dataset,
            "documents": document,
            "enrolments": self.first("/api/user/demo-eli/enrolments")["id"],
            "events": self.made(f"{ADA}/calendar/events", summary="Night shift", **HOURS)["id"],
            "examples": example["id"],
            "feeds": re.split(r"[/.]", self.made(f"{ADA}/calendar/feed")["url"])[-2],
            "inbox": self.made(f"{ADA}/inbox", text="How was the week?")["id"],
            "jobs": chat["id"],
            "keys": self.made(f"{ADA}/tokens")["id"],
            "labels": document,
            "measurements": self.first("/api/user/demo-eli/measurements")["id"],
            "plan-items": block["tasks"][0]["id"],
            "plans": self.first("/api/plans?user_id=demo-ben")["analysis_id"],
            "revisions": 1,
            "routine": workload.DAY,
            "runs": self.http.get(f"/api/comparisons/{comparison}").json()["after"]["id"],
            "seeds": seed["id"],
            "time-blocks": block["id"],
            "tools": "task_action",
            "trips": self.first("/api/user/demo-chen/trips")["id"],
            "user": "demo-ada",
            "versions": 2,
            "webhooks": self.made("/api/webhooks", url=self.url, events=["task.due"])["id"],
        }
        self.fields: dict[str, Any] = {
            **HOURS,
            **dict.fromkeys(("before", "version"), 1),
            "after": 2,
            "agenda": agenda,
            "analysis_id": block["analysis_id"],
            "archetype": day["archetype"],
            "as_of": workload.DAY,
            "dataset": dataset,
            "date": workload.DAY,
            "fields": ROW,
            "layout": "Office day",
            "rows": [ROW],
            "seed": seed["seed"],
            "seed_id": seed["id"],
            "start_time": day["time_blocks"][0]["tasks"][0]["start_time"],
            "time_block_id": block["id"],
            "timezone": "Europe/Paris",
            "user_id": "demo-ada",
            "user_ids": ["demo-ada"],
            "task": day["time_blocks"][0]["tasks"][0]["title"],
            "verdict": "Low Risk",
        }
        # For the routes whose fields must agree with each other.
        self.bodies: dict[str, dict[str, Any]] = {
            "/api/plan-items": {"title": "Stretch", "time_block_id": block["id"], "minutes": 5},
            "/api/user/{user_id}/commitments": {"title": "Stretch", "at": "07:30", "minutes": 5},
            "/api/seeds/{id}/versions/{number}/cases": {"cases": [case]},
            "/api/programmes": {"name": "Walks", "weeks": 2, "commitments": [{"title": "Walk"}]},
            "/api/seeds/compile": {"agenda": agenda, "approach": "outline"},
            "/api/seeds/evaluate": {
                "seed_id": seed["id"],
                "cases": [{"rows": [ROW]}],
                "trace": True,
            },
        }

    def first(self, path: str) -> dict[str, Any]:
        return dict(self.http.get(path).raise_for_status().json()["results"][0])

    def made(self, path: str, **body: Any) -> dict[str, Any]:
        return dict(self.http.post(path, json=body).raise_for_status().json())

    def path_parameters(self, path: str) -> dict[str, Any]:
        pairs = re.findall(r"([\w-]+)/\{(\w+)\}", path)
        return {name: self.ids[resource] for resource, name in pairs}

    def mixed_in(self, path: str, given: Mapping[str, Any], chance: Random) -> dict[str, Any]:
        """Generated fields, most of those that we have a real value for replaced by it."""
        real = self.fields | {"file": next((FILES[word] for word in FILES if word in path), b"")}
        if "readiness-rules" in path:
            real["seed"] = real["seed_id"]
        mixed = {
            name: real[name] if name in real and chance.random() < 0.8 else value
            for name, value in given.items()
        }
        # The server would fetch a generated address, which could be anyone's.
        return mixed | {"url": self.url} if "url" in mixed else mixed
