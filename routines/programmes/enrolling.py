"""Enrolling members, and whatever else is done to each member of a programme in turn."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Literal

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone
from pydantic import BaseModel

from holistic.accounts.actors import Actor
from holistic.accounts.members import lock_member, member_transaction
from holistic.accounts.models import Member
from holistic.accounts.practice_members import real_members
from holistic.database.batches import write_in_batches
from holistic.errors import Conflict, Invalid, NotFound
from holistic.jobs.context import JobContext
from holistic.jobs.models import Job
from holistic.jobs.periodic import periodic
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import job
from routines.commitments.editing import refuse_double_doses
from routines.models import Enrolment, Programme
from routines.profiles.current_day import current_day
from routines.programmes.applying import DAY, apply_enrolment, catch_up, may_be_running, steps_by_id
from routines.programmes.holding_back import Reason

# Up to this many members are changed in the caller's transaction. More are left to a job.
AT_ONCE = 40
MAX_NAMED = 10_000


class Work(BaseModel):
    action: Literal["enrol", "update", "delete"]
    programme_id: int
    member_ids: list[int]
    start: date | None = None


class Enrolled(BaseModel):
    enrolled: int = 0
    already_enrolled: int = 0
    held_back: int = 0
    """How many of the newly enrolled don't get all of it."""


def enrol(
    *,
    actor: Actor,
    programme: Programme,
    user_ids: Sequence[str] = (),
    tag: str = "",
    start: date | None,
    now: datetime,
) -> Enrolled | Job:
    """With no `start`, each begins on their current day. A tag leaves out paused members."""
    if not programme.steps:
        raise Conflict("This programme has no commitments yet. Add one first.")
    if not user_ids and not tag:
        raise Invalid({"user_ids": "Name a member or a tag."})
    reached = real_members().filter(pk__in=Member.objects.for_actor(actor))
    named = dict(reached.filter(user_id__in=user_ids).values_list("user_id", "pk"))
    if unknown := [each for each in user_ids if each not in named]:
        raise Invalid({"user_ids": f"There is no member with the id “{unknown[0]}”."})
    members = set(named.values())
    if tag:
        tagged = reached.filter(pk__in=Member.objects.tagged(tag), is_active=True)
        if not (found := set(tagged.values_list("pk", flat=True))):
            raise Invalid({"tag": f"None of your active members has the tag “{tag}”."})
        members |= found
    work = Work(action="enrol", programme_id=programme.pk, member_ids=sorted(members), start=start)
    return carry_out(actor, work, now)


def change_enrolment(
    *, enrolment: Enrolment, now: datetime, start: date | None = None, end: date | None = None
) -> Enrolment:
    """Move it, or give it a last day. Days that have passed stay as they were."""
    with member_transaction(enrolment.member):
        stored, today = _stored(enrolment), current_day(enrolment.member, now)
        was_over = stored.end < today
        if start and start != stored.start:
            stored.start, stored.ends_early = start, False
            stored.end = stored.programme.last_day(start)
        if end and end != stored.end:
            if end > (last := stored.programme.last_day(stored.start)):
                raise Invalid({"end": f"The programme's last day for them is {last}."})
            stored.end, stored.ends_early = end, end < last
        if stored.end < today and was_over:
            return _stored(enrolment)
        stored.end = max(stored.end, today - DAY)
        if stored.end >= today and _overlapping(stored, today):
            raise Conflict("They have another enrolment in this programme.", code="duplicate")
        apply_enrolment(stored, today)
    return stored


def confirm_medication(*, enrolment: Enrolment, step_id: str, now: datetime) -> Enrolment:
    """A person has judged it right for this member. An edit of the step must be confirmed again."""
    member = enrolment.member
    with member_transaction(member):
        stored, today = _stored(enrolment), current_day(member, now)
        waiting = {each["id"] for each in stored.held_back if each["reason"] == Reason.MEDICATION}
        if step_id not in waiting or stored.revision != stored.programme.revision:
            raise Conflict("No such medication is waiting. The programme may have been changed.")
        stored.steps[step_id]["confirmed"] = steps_by_id(stored.programme)[step_id]
        catch_up(stored, today)
        given = member.commitments.filter(pk=stored.commitment_id(step_id))
        refuse_double_doses(member, list(given), today)
    return stored


def end_enrolment(*, enrolment: Enrolment, now: datetime) -> Enrolment:
    """From their current day on, they have none of it."""
    yesterday = current_day(enrolment.member, now) - DAY
    return change_enrolment(enrolment=enrolment, end=min(yesterday, enrolment.end), now=now)


def delete_enrolment(*, enrolment: Enrolment, now: datetime) -> None:
    """It is ended first. What they did stays in their plans and their commitments."""
    with member_transaction(enrolment.member):
        ended = end_enrolment(enrolment=enrolment, now=now)
        catch_up(ended, current_day(enrolment.member, now))
        ended.delete()


def _stored(enrolment: Enrolment) -> Enrolment:
    if stored := enrolment.member.enrolments.filter(pk=enrolment.pk).first():
        return stored
    raise NotFound("This enrolment no longer exists.")


def _overlapping(enrolment: Enrolment, today: date) -> bool:
    """Whether they are in the programme already, or were on some of the same days."""
    others = enrolment.member.enrolments.filter(programme=enrolment.programme)
    meets = Q(end__gte=enrolment.start, start__lte=enrolment.end) & Q(end__gte=F("start"))
    is_coming = Q(end__gte=today) & Q(end__gte=F("start"))
    return others.exclude(pk=enrolment.pk).filter(meets | is_coming).exists()


def lock_programme(pk: int) -> Programme:
    """Take this before any member's lock. Nothing that holds a member waits for it."""
    if programme := Programme.objects.select_for_update(no_key=True).filter(pk=pk).first():
        return programme
    raise NotFound("This programme no longer exists.")


def carry_out(actor: Actor, work: Work, now: datetime) -> Enrolled | Job:
    if len(work.member_ids) > AT_ONCE:
        kind = enrol_members if work.action == "enrol" else update_enrolments
        extra = dict(Enrolled()) if work.action == "enrol" else None
        return enqueue(kind, work, actor=actor, lane=f"programme:{work.programme_id}", extra=extra)
    with transaction.atomic():
        counts = _for_members(work, work.member_ids, now)
        _finish(work, now)
    return Enrolled(**counts)


def _in_batches(job_context: JobContext, work: Work) -> dict[str, int]:
    """A member is changed wholly or not at all, and doing one again changes nothing."""
    counts: Counter[str] = Counter()

    def write(batch: list[tuple[int, int]]) -> None:
        counts.update(_for_members(work, [pk for _, pk in batch], timezone.now()))
        job_context.progress(batch[-1][0], len(work.member_ids))

    write_in_batches(enumerate(work.member_ids, 1), write, size=2, writing=job_context.writing)
    with job_context.writing():
        _finish(work, timezone.now())
        is_enrolling = work.action == "enrol"
        return job_context.finish(dict(Enrolled(**counts) if is_enrolling else counts))


enrol_members = job("routines.enrol_members")(_in_batches)
update_enrolments = job("routines.update_enrolments")(_in_batches)


def _for_members(work: Work, member_ids: list[int], now: datetime) -> Counter[str]:
    programme, counts = lock_programme(work.programme_id), Counter[str]()
    for member in Member.objects.filter(pk__in=member_ids).order_by("pk"):
        with suppress(NotFound):  # They have just been erased.
            lock_member(member)
            counts.update(_ACTIONS[work.action](work, programme, member, now))
    return counts


def _enrol(work: Work, programme: Programme, member: Member, now: datetime) -> list[str]:
    today = current_day(member, now)
    start = work.start or today
    enrolment = Enrolment(
        programme=programme, member=member, start=start, end=programme.last_day(start)
    )
    if _overlapping(enrolment, today):
        return ["already_enrolled"]
    enrolment.created_at = now
    apply_enrolment(enrolment, today)
    return ["enrolled", "held_back"] if enrolment.held_back else ["enrolled"]


def _update(work: Work, programme: Programme, member: Member, now: datetime) -> list[str]:
    for enrolment in member.enrolments.filter(programme=programme):
        catch_up(enrolment, current_day(member, now))
    return ["updated"]


def _delete(work: Work, programme: Programme, member: Member, now: datetime) -> list[str]:
    for enrolment in member.enrolments.filter(programme=programme):
        delete_enrolment(enrolment=enrolment, now=now)
    return ["removed"]


_ACTIONS: dict[str, Callable[[Work, Programme, Member, datetime], list[str]]] = {
    "enrol": _enrol,
    "update": _update,
    "delete": _delete,
}


def _finish(work: Work, now: datetime) -> None:
    if work.action == "delete":
        programme = lock_programme(work.programme_id)
        # Someone may have been enrolled while the job ran.
        _for_members(work, list(programme.enrolments.values_list("member", flat=True)), now)
        programme.delete()


@periodic("routines.catch_up_enrolments", minutes=60)
def catch_up_enrolments(now: datetime) -> None:
    """Closes alerts about steps whose weeks have passed, and mends an update that was cancelled."""
    is_behind = may_be_running(now) & ~Q(revision=F("programme__revision"))
    due = Enrolment.objects.filter(is_behind | ~Q(held_back=[])).select_related("member")

    def write(batch: list[Enrolment]) -> None:
        with suppress(NotFound), member_transaction(batch[0].member):
            catch_up(_stored(batch[0]), current_day(batch[0].member, now))

    write_in_batches(list(due.defer("steps")), write, size=1)
