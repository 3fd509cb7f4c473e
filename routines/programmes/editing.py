"""Writing, changing and deleting programmes."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from django.db import transaction
from django.db.models import QuerySet
from pydantic import Field

from holistic.accounts.actors import Actor
from holistic.accounts.models import Member
from holistic.api.schemas import Schema
from holistic.errors import Forbidden
from holistic.jobs.models import Job
from routines.common.field_types import Text, Title
from routines.models import Enrolment, Programme
from routines.programmes.applying import may_be_running
from routines.programmes.enrolling import Work, carry_out, lock_programme
from routines.programmes.steps import (
    MAX_STEPS,
    ProgrammeCommitment,
    Week,
    as_request,
    checked_steps,
)

SHARED = (
    "Other coaches' members are enrolled in this programme, so only a Lead can change it. "
    "You can make a copy, and change that."
)


class NewProgramme(Schema):
    name: Title
    description: Text = ""
    weeks: Week
    commitments: Annotated[list[ProgrammeCommitment], Field(max_length=MAX_STEPS)] = []


def add_programme(*, new: NewProgramme, now: datetime) -> Programme:
    steps = checked_steps(new.commitments, weeks=new.weeks, before=(), today=now.date())
    return Programme.objects.create(
        name=new.name, description=new.description, weeks=new.weeks, steps=steps
    )


def may_change(actor: Actor, programme: Programme, now: datetime) -> bool:
    """A change reaches everyone who is in it, so it takes someone who reaches them all."""
    return not _has_others(actor, programme.enrolments.filter(may_be_running(now)))


def _has_others(actor: Actor, enrolments: QuerySet[Enrolment]) -> bool:
    return enrolments.filter(member__in=Member.objects.outside_caseload(actor.coach_id)).exists()


@transaction.atomic
def change_programme(
    *,
    actor: Actor,
    programme: Programme,
    now: datetime,
    name: str | None = None,
    description: str | None = None,
    weeks: int | None = None,
    commitments: Sequence[ProgrammeCommitment] | None = None,
) -> tuple[Programme, Job | None]:
    """Members' commitments follow: at once, or by the job that is returned."""
    stored = lock_programme(programme.pk)
    if not may_change(actor, stored, now):
        raise Forbidden(SHARED)
    before = (stored.weeks, stored.steps)
    stored.name, stored.weeks = name or stored.name, weeks or stored.weeks
    stored.description = stored.description if description is None else description
    given = [as_request(step) for step in stored.steps] if commitments is None else commitments
    stored.steps = checked_steps(given, weeks=stored.weeks, before=stored.steps, today=now.date())
    is_changed = (stored.weeks, stored.steps) != before
    stored.revision += is_changed
    stored.save()
    running = stored.enrolments.filter(may_be_running(now))
    work = Work(action="update", programme_id=stored.pk, member_ids=_members_of(running))
    done = carry_out(actor, work, now) if is_changed else None
    return stored, done if isinstance(done, Job) else None


@transaction.atomic
def delete_programme(*, actor: Actor, programme: Programme, now: datetime) -> Job | None:
    """Its enrolments are ended and deleted first: at once, or by the job that is returned."""
    enrolments = lock_programme(programme.pk).enrolments.all()
    if _has_others(actor, enrolments):
        raise Forbidden("Other coaches' members have been in it, so only a Lead can delete it.")
    work = Work(action="delete", programme_id=programme.pk, member_ids=_members_of(enrolments))
    done = carry_out(actor, work, now)
    return done if isinstance(done, Job) else None


def _members_of(enrolments: QuerySet[Enrolment]) -> list[int]:
    return sorted(set(enrolments.values_list("member", flat=True)))
