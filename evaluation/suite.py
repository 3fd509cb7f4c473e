"""The suite's cases. Each runs a real job of the product, and says whether the model did well."""

import tomllib
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from importlib.resources import files
from typing import Any

from django.utils import timezone

from evaluation.chat import chat_cases, stores_the_right_thing
from evaluation.outcome import Outcome
from evaluation.seeds import gives_a_sound_seed, policy_cases
from formulas.language import load
from formulas.runs.extraction.reader import Reader
from holistic.accounts.actors import SYSTEM
from holistic.accounts.models import Member
from holistic.jobs.runner import run_here
from routines.planning.jobs import request_plan
from routines.planning.requests import PlanOrder

Case = Callable[[], bool | Outcome]

REPLY_FAULTS = ["model_invalid_reply", "model_cut_off", "model_refused", "model_empty_reply"]


def parts(*, short: bool) -> Iterator[tuple[str, list[Case]]]:
    suite = tomllib.loads((files("evaluation") / "suite.toml").read_text(encoding="utf-8"))
    extraction = suite["extraction"]
    for name, trial, cases in (
        ("plans", valid_at_first_try, suite["plans"]),
        ("extraction", partial(reads_the_label, extraction), extraction["notes"]),
    ):
        yield (
            name,
            [partial(trial, case) for case in cases if case.pop("short", False) or not short],
        )
    yield "seeds", [partial(gives_a_sound_seed, p) for p in policy_cases() if p.short or not short]
    for name, file in (("chat", "chat_cases.toml"), ("kept-aside", "chat_cases_kept_aside.toml")):
        if chats := [case for case in chat_cases(file) if case.short or not short]:
            yield name, [partial(stores_the_right_thing, case) for case in chats]


def _new_member() -> Member:
    return Member.objects.create(user_id=uuid.uuid4().hex, name="Alex")


def valid_at_first_try(order: dict[str, Any]) -> bool:
    job = request_plan(
        actor=SYSTEM, member=_new_member(), order=PlanOrder(**order), now=timezone.now()
    )
    return not run_here(job).model_calls.filter(outcome__in=REPLY_FAULTS).exists()


def reads_the_label(extraction: dict[str, Any], note: dict[str, Any]) -> bool:
    name, values = extraction["field"], extraction["values"]
    seed = {
        "task_name": name,
        "filter": {"keywords": []},
        "extract": {"fields": [{"name": name, "type": "enum", "values": values}]},
        "compute": [{"name": "NOTES", "op": "count"}],
        "output": ["NOTES"],
    }
    fields = Reader(load(seed), None).read(note["text"], on_call=lambda: None).fields
    return bool((fields[name] if fields else "Unstated") == note["label"])
