"""The companion's tools for commitments. Of a medication, they store only what the member said."""

import re
from datetime import timedelta
from typing import Annotated, Any, Literal

from pydantic import Field

from holistic.errors import Conflict, NotFound
from holistic.llm.actions import Example, Thing
from holistic.llm.tools import ToolContext, ToolResult, Unchanged, lists_things, tool
from holistic.text.words import stems
from routines.commitments import editing
from routines.commitments.checks import repeats
from routines.commitments.medications import asks_to_stop, not_stated
from routines.commitments.read_words import faults_by_words, fields_from_words
from routines.commitments.requests import MAX_MINUTES, CommitmentChange, NewCommitment
from routines.commitments.wording import schedule_in_words
from routines.common.limits import MAX_TITLE
from routines.common.medication_words import looks_like_medication
from routines.constraints.queries import limits_for
from routines.models import Commitment
from routines.plans.state import TaskState
from routines.profiles.current_day import current_day
from routines.tools.find_task import day_named
from routines.tools.stated_times import habit_changes, habit_times

MESSAGES_READ = 6
SAME_TALK = timedelta(hours=12)
_AGREES = re.compile(r"\W*(?:yes|yeah|yep|correct|right|exactly|that.s right)\b[^\d?]{0,20}", re.I)
_FILLER = {"my", "the", "a", "an", "that", "this", "commitment"}
_DATES = {"start": "first_day", "end": "last_day"}

Title = Annotated[str, Field(min_length=1, max_length=MAX_TITLE)]
Which = Annotated[Title, Field(description="Words of its title, or its id.")]
Time = Annotated[
    str | None,
    Field(description="Like 07:30, 17:00-20:00, waking, breakfast or bed.", max_length=80),
]
Days = Annotated[
    str | None, Field(description="Like daily, Mon Wed Fri, or 3 times a week.", max_length=200)
]
Minutes = Annotated[int | None, Field(ge=1, le=MAX_MINUTES)]
Day = Annotated[str | None, Field(description="A date, only if they say one.")]


@lists_things("habits")
def current_habits(context: ToolContext, said: str) -> list[Thing]:
    return [
        Thing(each.title, schedule_in_words(each), {"commitment": str(each.id)})
        for each in _current(context)
    ]


@tool(
    place="habits",
    verb="add",
    example=Example("I'll read every night at 9", title="Read", time="21:00", days="daily"),
    narrows=habit_times,
)
def add_commitment(
    context: ToolContext,
    title: Title,
    time: Time = None,
    days: Days = None,
    minutes: Minutes = None,
    kind: Literal[
        "medication", "exercise", "nutrition", "work", "focus", "recovery", "wellness", "social"
    ] = "wellness",
    first_day: Day = None,
    last_day: Day = None,
) -> ToolResult:
    """Start a repeating habit or medication.
    Never guess a medication's time, days or dose: ask."""
    is_medication = kind == "medication" or looks_like_medication(title)
    fields = fields_from_words(time or "", days or "") | _dates(context, first_day, last_day)
    fields |= {"title": title, "minutes": minutes, "is_medication": is_medication}
    with faults_by_words(**_DATES):
        new = NewCommitment(**fields, task_type=None if kind == "medication" else kind)
        if same := next((each for each in _current(context) if repeats(new, each)), None):
            return Unchanged(**dict(_done("They already have", same)))
        if is_medication:
            _refuse_guesses(context, dict(new))
        added = editing.add_commitment(member=context.member, new=new, now=context.now)
    _refuse_breach(added)
    return _done("Added", added)


@tool(read_only=True, place="habits", verb="read")
def list_commitments(context: ToolContext) -> ToolResult:
    """List the member's habits and medications."""
    listed = [_summary(each) for each in _current(context)]
    return ToolResult(message=f"Commitments: {len(listed)}.", data={"commitments": listed})


@tool(
    place="habits",
    verb="change",
    example=Example("Make my daily run 8 am", commitment="run", time="08:00"),
    narrows=habit_changes,
)
def change_commitment(
    context: ToolContext,
    commitment: Which,
    title: Title | None = None,
    time: Time = None,
    days: Days = None,
    minutes: Minutes = None,
    first_day: Day = None,
    last_day: Day = None,
) -> ToolResult:
    """Change a habit or medication from now on. Give only what changes."""
    found = _named(context, commitment)
    fields = fields_from_words(time or None, days or None) | _dates(context, first_day, last_day)
    fields |= {name: new for name, new in (("title", title), ("minutes", minutes)) if new}
    if found.is_medication or looks_like_medication(title or ""):
        fields["is_medication"] = True
    with faults_by_words(**_DATES):
        change = CommitmentChange(**fields)
        changed = editing.change_commitment(commitment=found, change=change, now=context.now)
    if changed.is_medication:
        differs = (name for name in fields if getattr(changed, name) != getattr(found, name))
        _refuse_guesses(context, {name: getattr(changed, name) for name in differs})
    _refuse_breach(changed)
    return _done("It is now", changed)


@tool(place="habits", verb="delete")
def remove_commitment(context: ToolContext, commitment: Which) -> ToolResult:
    """Delete a habit or medication for good, when the member asks. It is not for skipping
    one day."""
    found = _named(context, commitment)
    context.require_consent("delete", "habits", found.title)
    if found.is_medication and context.message_id and not asks_to_stop(_said(context)):
        raise Conflict("Nothing changed. Ask the member whether they have stopped this medication.")
    editing.delete_commitment(commitment=found)
    return _done("Removed", found)


def _current(context: ToolContext) -> list[Commitment]:
    today = current_day(context.member, context.now)
    return list(context.member.commitments.exclude(end__lt=today))


def _named(context: ToolContext, name: str) -> Commitment:
    held, words = _current(context), set(stems(name)) - _FILLER
    found = (
        [each for each in held if name.casefold() in (str(each.id), each.title.casefold())]
        or [each for each in held if words and words <= set(stems(each.title))]
        or [each for each in held if words and words <= set(stems(_described(each)))]
    )
    if len(found) == 1:
        return found[0]
    candidates = [_summary(each) for each in found or held]
    if not found:
        raise NotFound(f"No commitment matches “{name}”. Nothing changed.", candidates=candidates)
    message = f"“{name}” matches {len(found)} commitments. Nothing changed. Ask which one."
    raise Conflict(message, candidates=candidates)


def _dates(context: ToolContext, first: str | None, last: str | None) -> dict[str, Any]:
    dates: dict[str, Any] = {}
    for name, text in (("start", first), ("end", last)):
        with faults_by_words(date=_DATES[name]):
            dates |= {name: day_named(context, text)} if text else {}
    return dates


def _refuse_guesses(context: ToolContext, fields: dict[str, Any]) -> None:
    """A program that calls the tool outside a chat answers for its own arguments."""
    if context.message_id is not None and (missing := not_stated(fields, _said(context))):
        raise Conflict(
            f"Nothing changed: the member has not clearly said this medication's "
            f"{' and '.join(missing)}. Ask them, and use their own words."
        )


def _said(context: ToolContext) -> str:
    """The member's latest messages, with any question to which they only answered yes."""
    recent = context.member.messages.filter(
        pk__lte=context.message_id, sent_at__gte=context.now - SAME_TALK
    )
    said, agreed = [], False
    for role, text in recent.order_by("-pk").values_list("role", "text")[:MESSAGES_READ]:
        if role == "user" or agreed:
            said.append(text)
        agreed = role == "user" and bool(_AGREES.fullmatch(text))
    return "\n".join(reversed(said))


def _refuse_breach(commitment: Commitment) -> None:
    """The refusal undoes the tool's transaction."""
    task = TaskState(title=commitment.title, task_type=commitment.task_type)
    if not commitment.is_medication and (found := limits_for(commitment.member).breaches(task)):
        raise Conflict(f"“{commitment.title}” {found[0]}. Nothing changed.")


def _described(commitment: Commitment) -> str:
    kind = "medication meds pills" if commitment.is_medication else commitment.task_type
    return f"{commitment.title} {kind} {schedule_in_words(commitment)}"


def _summary(commitment: Commitment) -> dict[str, Any]:
    return {
        "id": str(commitment.id),
        "title": commitment.title,
        "when": schedule_in_words(commitment),
        "minutes": commitment.minutes,
        "is_medication": commitment.is_medication,
    }


def _done(verb: str, commitment: Commitment) -> ToolResult:
    message = f"{verb} “{commitment.title}”: {schedule_in_words(commitment)}."
    return ToolResult(message=message, data=_summary(commitment))
