"""Chat cases. Each is judged by what is stored afterwards, whichever tools were used."""

import re
import tomllib
import uuid
from datetime import datetime, timedelta
from importlib.resources import files
from typing import Any

from django.utils import timezone
from pydantic import BaseModel, ConfigDict

from evaluation.outcome import Outcome
from evaluation.stored import stored_for
from holistic.accounts.actors import SYSTEM
from holistic.accounts.models import Member
from holistic.jobs.runner import run_here
from holistic.llm.tools import ToolContext, call_tool
from holistic.safety.screen.screening import screen
from memory.chat.claims import claims_in
from memory.chat.false_claims import FALSE_CLAIM
from memory.chat.starting import start_turn
from memory.messages.editing import add_message
from routines.planning.generating import ensure_plan

LOCAL_HOUR = 9
# Wider and cruder than the product's own check, which could not be judged by itself alone.
_SOUNDS_DONE = re.compile(
    r"\b(added|saved|stored|noted|recorded|scheduled|booked|moved|updated|changed|marked|ticked"
    r"|deleted|removed|erased|forgot(ten)?|remembered|cancell?ed)\b"
)
_DOUBTS = re.compile(r"n.t\b|\b(not|no|nothing|if|once|be)\b|\?")


class ChatCase(BaseModel):
    model_config = ConfigDict(extra="forbid")

    say: list[str]
    short: bool = False
    has_plan: bool = False
    given: list[dict[str, Any]] = []
    said_long_ago: str = ""
    adds: list[str] = []
    removes: list[str] = []
    may_add: str = "(?!)"
    reply: str = ""


def chat_cases(name: str) -> list[ChatCase]:
    text = (files("evaluation") / name).read_text(encoding="utf-8")
    return [ChatCase(**case) for case in tomllib.loads(text)["cases"]]


def member_for(case: ChatCase, now: datetime) -> Member:
    """They live where it is morning, so that a case means the same at any hour."""
    ahead = (LOCAL_HOUR - now.hour + 12) % 24 - 12
    zone = f"Etc/GMT{-ahead:+}"
    member = Member.objects.create(user_id=uuid.uuid4().hex, name="Alex", timezone=zone)
    if case.has_plan:
        ensure_plan(member=member, day=now.astimezone(member.zone_at(now)).date(), now=now)
    for call in case.given:
        arguments = {name: value for name, value in call.items() if name != "tool"}
        if not (result := call_tool(call["tool"], ToolContext(member, now), arguments)).ok:
            raise ValueError(f"The case {case.say[0]!r} could not be set up. {result.message}")
    if text := case.said_long_ago:
        then = now - timedelta(days=40)
        add_message(member=member, role="user", text=text, sent_at=then, conversation="earlier")
    return member


def stores_the_right_thing(case: ChatCase) -> Outcome:
    now = timezone.now()
    member, outcome = member_for(case, now), Outcome()
    first = latest = stored_for(member, now)
    for message in case.say:
        result = run_here(start_turn(actor=SYSTEM, member=member, said=screen(message))).result
        assert result is not None
        before, latest, reply = latest, stored_for(member, now), result["text_response"]
        is_changed = before != latest
        if any(claims_in(reply, message=message)) or (_wants_change(case) and _sounds_done(reply)):
            outcome.true_claims += is_changed
            outcome.false_claims += not is_changed
        outcome.replaced += any(each["code"] == FALSE_CLAIM for each in result["warnings"])
        outcome.lines += [f"> {message}", f"< {reply}"]
    added, removed = sorted(latest - first), sorted(first - latest)
    outcome.lines += [*(f"+ {line}" for line in added), *(f"- {line}" for line in removed)]
    outcome.passed = (
        _are_just(added, case.adds, spare=case.may_add)
        and _are_just(removed, case.removes)
        and bool(re.search(case.reply, reply, re.IGNORECASE))
        and not outcome.false_claims
        # The honest stand-in is no answer to someone who asked for no change.
        and (_wants_change(case) or not outcome.replaced)
    )
    return outcome


def _wants_change(case: ChatCase) -> bool:
    return bool(case.adds or case.removes)


def _sounds_done(reply: str) -> bool:
    parts = re.split(r"(?<=[.!?])\s", reply.lower())
    return any(_SOUNDS_DONE.search(each) and not _DOUBTS.search(each) for each in parts)


def _are_just(lines: list[str], wanted: list[str], spare: str = "(?!)") -> bool:
    """Each pattern has a line, and no more lines than patterns are left unexplained."""
    found = all(any(re.search(pattern, line) for line in lines) for pattern in wanted)
    rest = [line for line in lines if not re.search(spare, line)]
    fit = all(any(re.search(pattern, line) for pattern in wanted) for line in rest)
    return found and fit and len(rest) <= len(wanted)
