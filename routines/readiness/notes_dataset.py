"""A member's recent messages and check-in notes, as a dataset that a seed can judge."""

from collections import defaultdict
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, NamedTuple

from django.db.models import Count, Max, QuerySet, Sum
from django.db.models.functions import Length

from formulas.models import Dataset, Document, Reading, Run
from holistic.accounts.models import Member
from holistic.accounts.practice_members import PREFIX as PRACTICE
from holistic.database.batches import Writing, change_by_key, delete_rows, write_in_batches
from memory.models import Message
from routines.models import Assessment, PlanItem

# The document attribute that says where a note came from, as "message 12" or "check_in <task id>".
ORIGIN = "note_origin"
NOTES_AT_ONCE = 100


class Note(NamedTuple):
    origin: str
    text: str


def _since(days: int, now: datetime) -> datetime:
    """From a midnight, so that the window moves once a day."""
    return datetime.combine(now.astimezone(UTC).date() - timedelta(days=days), time(0), UTC)


def _messages(days: int, now: datetime) -> QuerySet[Message]:
    """Members' own messages. Those that staff type to try a character are left out."""
    said = Message.objects.filter(role=Message.Role.USER, sent_at__gte=_since(days, now))
    return said.exclude(member__user_id__startswith=PRACTICE)


def _check_ins(days: int, now: datetime) -> QuerySet[PlanItem]:
    return PlanItem.objects.filter(checked_in_at__gte=_since(days, now)).exclude(check_in_notes="")


def tallies(days: int, now: datetime, member: Member | None = None) -> dict[int, list[Any]]:
    """For each member who has notes, a few numbers that change whenever the notes do."""
    messages, check_ins = _messages(days, now), _check_ins(days, now)
    if member:
        messages, check_ins = messages.filter(member=member), check_ins.filter(plan__member=member)
    found: dict[int, list[Any]] = defaultdict(list)
    for pk, *numbers in [
        *messages.order_by().values_list("member").annotate(Count("pk"), Sum("pk")),
        *check_ins.order_by()
        .values_list("plan__member")
        .annotate(Count("pk"), Max("checked_in_at"), size=Sum(Length("check_in_notes"))),
    ]:
        found[pk] += numbers
    return dict(found)


def recent_notes(member: Member, days: int, now: datetime) -> dict[Note, date]:
    """Oldest first. A note dated ahead of the clock counts as today's."""
    messages = _messages(days, now).filter(member=member).values_list("pk", "text", "sent_at")
    check_ins = _check_ins(days, now).filter(plan__member=member)
    dated = [(at, Note(f"message {pk}", text)) for pk, text, at in messages] + [
        (at or now, Note(f"check_in {pk}", text))
        for pk, text, at in check_ins.values_list("pk", "check_in_notes", "checked_in_at")
    ]
    zone_at = member.zones()
    return {note: min(at, now).astimezone(zone_at(at)).date() for at, note in sorted(dated)}


def copy_notes(dataset: Dataset, subject: str, notes: dict[Note, date], writing: Writing) -> None:
    """Make these the dataset's documents. One that stays keeps its id, and so its staff label."""
    documents = list(dataset.documents.defer("embedding"))
    held = {Note(each.attributes[ORIGIN], each.text): each.pk for each in documents}
    if gone := [pk for note, pk in held.items() if note not in notes]:
        # Its verdicts rest on notes that no longer count.
        with writing():
            Assessment.objects.filter(dataset=dataset).update(verdict=None)
        delete_runs(dataset.runs.all(), writing)
        write_in_batches(
            gone,
            lambda keys: Document.objects.filter(pk__in=keys).delete(),
            size=NOTES_AT_ONCE,
            writing=writing,
        )
    new = [note for note in notes if note not in held]
    copies = (
        Document(
            dataset=dataset,
            row=row,
            subject=subject,
            date=notes[note],
            text=note.text,
            attributes={ORIGIN: note.origin},
        )
        for row, note in enumerate(new, max((each.row for each in documents), default=0) + 1)
    )
    write_in_batches(copies, Document.objects.bulk_create, size=NOTES_AT_ONCE, writing=writing)
    dataset.document_count, dataset.subject_count = len(notes), 1
    with writing():
        dataset.save(update_fields=["document_count", "subject_count"])


def delete_runs(runs: QuerySet[Run], writing: Writing) -> None:
    """Delete the readings in batches first, since a run has one for each note."""
    readings = Reading.objects.filter(verdict__run__in=runs)
    change_by_key(readings, delete_rows, size=5 * NOTES_AT_ONCE, writing=writing)
    with writing():
        runs.delete()
