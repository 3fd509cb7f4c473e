"""Chat cases. Each is judged by what is stored afterwards, whichever tools were used."""

import re
import tomllib
import uuid
from datetime import datetime, timedelta
from importlib.resources import files
from itertools import product
from typing import Any

from django.utils import timezone
from pydantic import BaseModel, ConfigDict

from evaluation.claims import Changes, sounds_done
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
# The words of a case's patterns that come from stored.py, and not from the member.
_NO_SUBJECT = re.compile(
    r"fact|todo|event|commitment|task|board|open|done|completed|partial|skipped|high|medium"
    r"|identity|preference|relationship|context|constraint|\w*days?|every|week\w*|times"
)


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
    # A reply may truly say that another task made room, although no case asks for that.
    first, after = stored_for(member, now), stored_for(member, now, every_task=True)
    for message in case.say:
        result = run_here(start_turn(actor=SYSTEM, member=member, said=screen(message))).result
        assert result is not None
        before, after = after, stored_for(member, now, every_task=True)
        reply = result["text_response"]
        claims = [each.sentence for each in claims_in(reply, message=message)]
        claims += sounds_done(reply) if _wants_change(case) else []
        if claims:
            changes = Changes(_differences(before, after), _subjects(case, message))
            is_true = all(map(changes.bear_out, claims))
            outcome.true_claims += is_true
            outcome.false_claims += not is_true
        outcome.replaced += any(each["code"] == FALSE_CLAIM for each in result["warnings"])
        outcome.lines += [f"> {message}", f"< {reply}"]
    latest = stored_for(member, now)
    added, removed = sorted(latest - first), sorted(first - latest)
    outcome.lines += _differences(first, latest)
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


def _differences(before: set[str], after: set[str]) -> list[str]:
    added, removed = sorted(after - before), sorted(before - after)
    return [*(f"+ {line}" for line in added), *(f"- {line}" for line in removed)]


def _subjects(case: ChatCase, message: str) -> set[str]:
    """Not those of a pattern with a choice of words, where any one of them will do."""
    patterns = re.sub(r"\([^()]*\|[^()]*\)", "", " ".join([*case.adds, *case.removes]))
    words = {each for each in re.findall("[a-z]{4,}", patterns) if not _NO_SUBJECT.fullmatch(each)}
    return {each for each in words if each in message.lower()}


def _are_just(lines: list[str], wanted: list[str], spare: str = "(?!)") -> bool:
    """Each pattern has a line, and no more lines than patterns are left unexplained."""
    choices = ([line for line in lines if re.search(pattern, line)] for pattern in wanted)
    # One fact may hold two allergies, but two to-dos can't be ticked off as one.
    found = any(
        all(line.startswith("fact") or picked.count(line) == 1 for line in picked)
        for picked in product(*choices)
    )
    rest = [line for line in lines if not re.search(spare, line)]
    fit = all(any(re.search(pattern, line) for pattern in wanted) for line in rest)
    return found and fit and len(rest) <= len(wanted)
