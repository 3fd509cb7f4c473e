"""Reading finished turns in the background for the facts that the chat's model did not store."""

from contextlib import suppress
from datetime import datetime, timedelta
from itertools import accumulate

from django.db import transaction
from django.db.models import Count, Max, Q, QuerySet
from django.utils import timezone

from holistic.accounts.actors import SYSTEM
from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.alerts.models import Gravity, Kind
from holistic.alerts.raising import clear_alerts, raise_alert
from holistic.database.batches import Writing
from holistic.errors import NotFound
from holistic.jobs.context import JobContext
from holistic.jobs.models import Job
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import NoInput, job
from holistic.llm import gateway
from holistic.llm.failures import ModelFailure
from holistic.llm.quota import allowed_calls
from memory.facts.extraction import PURPOSE, find_facts, store_found
from memory.models.facts import Fact
from memory.models.messages import Message

TURNS_A_CALL = 8
CHARACTERS_A_CALL = 8_000
# Fewer turns than a full call wait until the member has been silent this long.
QUIET = timedelta(seconds=45)
RETRY_DELAYS = [timedelta(minutes=minutes) for minutes in (1, 10, 60, 360, 1_440)]
UNREAD = "unread"


def mark_for_extraction(message: Message) -> None:
    """Call it with the member's message when its turn ends."""
    Message.objects.filter(pk=message.pk).update(extraction_due=message.sent_at + QUIET)


def queue_extractions(now: datetime) -> None:
    """A job for each member who has fallen silent, or has said enough to fill a call."""
    if not gateway.configured("chat"):
        return
    waiting = (
        Message.objects.unread()
        .values("member")
        .annotate(due=Max("extraction_due"), turns=Count("pk"), failures=Max("extraction_failures"))
        .filter(Q(due__lte=now) | Q(turns__gte=TURNS_A_CALL, failures=0))
    )
    busy = Job.objects.filter(kind=extract.name, member__isnull=False).unfinished()
    members = Member.objects.filter(pk__in=waiting.values("member"))
    for member in filter(_may_read, members.exclude(pk__in=busy.values("member"))):
        enqueue(extract, NoInput(), actor=SYSTEM, member=member, lane=f"facts:{member.pk}")


def _may_read(member: Member) -> bool:
    """Past the day's allowance their messages wait, and a person is told."""
    if allowed_calls(member, PURPOSE):
        return True
    # They may have been erased since they were found.
    with suppress(NotFound):
        raise_alert(
            member=member,
            kind=Kind.CONSTRAINT,
            key=UNREAD,
            summary="They wrote more than can be read in a day, so a constraint may be missing.",
            gravity=Gravity.MEDIUM,
        )
    return False


@job("memory.extract_facts")
def extract(job_context: JobContext, request: NoInput) -> dict[str, int]:
    return {"facts": len(extract_facts(job_context.member, writing=job_context.writing))}


def extract_facts(member: Member, *, writing: Writing = transaction.atomic) -> list[Fact]:
    """Read the waiting messages, oldest first, and return the new facts. A model call may fail."""
    new: list[Fact] = []
    while batch := _next_batch(member):
        if not _may_read(member):
            return new
        unread = Message.objects.unread().filter(pk__in=[message.pk for message in batch])
        try:
            found = find_facts(member, batch)
        except ModelFailure:
            with writing():
                _retry_later(unread, timezone.now())
            raise
        with writing(), member_transaction(member):
            # During the call, a message may have been deleted, or read by another process.
            still = set(unread.values_list("pk", flat=True))
            new += store_found(member, [pair for pair in found if pair[0].pk in still])
            unread.update(extraction_due=None)
    with writing():
        clear_alerts(member.alerts.filter(kind=Kind.CONSTRAINT, key=UNREAD))
    return new


def _next_batch(member: Member) -> list[Message]:
    oldest = list(
        Message.objects.unread().filter(member=member).order_by("sent_at", "pk")[:TURNS_A_CALL]
    )
    sizes = accumulate(len(message.text) for message in oldest)
    return oldest[: max(1, sum(size <= CHARACTERS_A_CALL for size in sizes))]


def _retry_later(messages: QuerySet[Message], now: datetime) -> None:
    """After the last delay a message is given up, so that it can't block later ones for ever."""
    for message in messages:
        delays = RETRY_DELAYS[message.extraction_failures :]
        message.extraction_due = now + delays[0] if delays else None
        message.extraction_failures += 1
        message.save(update_fields=["extraction_due", "extraction_failures"])
