"""All that is stored for a member and that chat can change, as lines that a case can match."""

from collections.abc import Iterator
from datetime import date, datetime

from holistic.accounts.models import Member
from memory.facts.editing import current_facts
from memory.models import Chat, ChecklistItem
from routines.commitments.wording import schedule_in_words
from routines.models import CalendarEvent
from routines.plans.model_mapping import plan_state


def stored_for(member: Member, now: datetime, *, every_task: bool = False) -> set[str]:
    return {line.lower() for line in _lines(member, now, every_task)}


def _lines(member: Member, now: datetime, every_task: bool) -> Iterator[str]:
    zone = member.zone_at(now)

    def day(when: date) -> str:
        return f"{when:%A} day {(when - now.astimezone(zone).date()).days}"

    for fact in current_facts(member):
        yield f"fact {fact.category} {fact.key}: {fact.value}"
    for item in ChecklistItem.objects.filter(member=member):
        yield f"todo {'done' if item.completed_at else 'open'} {item.priority}: {item.text}"
    for event in CalendarEvent.objects.filter(member=member):
        start, end = event.starts_at.astimezone(zone), event.ends_at.astimezone(zone)
        yield f"event {day(start.date())} {start:%H:%M}-{end:%H:%M}: {event.summary}"
    for commitment in member.commitments.all():
        yield f"commitment {commitment.title}: {schedule_in_words(commitment)}"
    for plan in member.plans.all():
        # What the planner placed moves aside by itself, so only a check-in on it counts.
        for task in plan_state(plan).tasks():
            if task.starts_at and (every_task or task.origin == "added" or task.status):
                at = f"{day(plan.date)} {task.starts_at.astimezone(zone):%H:%M}"
                yield f"task {at} {task.status or 'open'}: {task.title}"
    for chat in Chat.objects.filter(member=member).exclude(last_mover=""):
        yield f"board {chat.board}"
