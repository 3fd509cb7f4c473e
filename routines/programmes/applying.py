"""Brings a member's commitments into line with an enrolment, from their current day on.

For each step, the enrolment remembers the values that it last `gave`. Whatever differs from those
was changed by a person, and is the member's `own` from then on. A commitment that a person deleted,
or made a medication, is `left` alone for good. A step that is a medication is given only as a
person `confirmed` it.
"""

from datetime import date, datetime, timedelta
from typing import Any
from uuid import UUID, uuid4

from django.db.models import Q
from django.utils import timezone

from holistic.accounts.models import Member
from holistic.alerts.models import Gravity, Kind
from holistic.alerts.raising import clear_alerts, raise_alert
from holistic.errors import Invalid
from routines.commitments.checks import check_commitment
from routines.commitments.editing import room_for_commitments
from routines.common.medication_words import looks_like_medication
from routines.constraints.member_limits import MemberLimits
from routines.constraints.queries import limits_for
from routines.models import Commitment, Enrolment, Programme
from routines.profiles.current_day import current_day
from routines.profiles.refit import PROFILE_CHANGED, request_refit
from routines.programmes.holding_back import Reason, reason_to_hold
from routines.programmes.steps import CONTENT, CONTENT_FIELDS, Values, commitment_from, values_of
from routines.timing.repeats import dates_due

SOURCE = "enrolment"
DAY = timedelta(days=1)


def may_be_running(now: datetime) -> Q:
    """Wherever the member is. `current_day` then says for certain."""
    return Q(end__gte=now.date() - 2 * DAY)


def apply_enrolments(member: Member, now: datetime) -> None:
    """Call it under the member's lock when their limits have changed."""
    for enrolment in member.enrolments.filter(may_be_running(now)).select_related("programme"):
        catch_up(enrolment, current_day(member, now))


def follow_profile(member: Member, reason: str) -> None:
    """New hours may move a meal, or all of their free time, into hours that are closed."""
    if reason == PROFILE_CHANGED:
        apply_enrolments(member, timezone.now())


def catch_up(enrolment: Enrolment, today: date) -> None:
    """Apply the programme as it now is. One that they have finished stays as it was."""
    programme, is_running = enrolment.programme, enrolment.end >= today
    if is_running:
        last = max(programme.last_day(enrolment.start), today - DAY)
        enrolment.end = min(enrolment.end, last) if enrolment.ends_early else last
        apply_enrolment(enrolment, today)
    else:
        _note(enrolment, held=[])


def steps_by_id(programme: Programme) -> dict[str, Values]:
    """Each has its last week filled in."""
    return {
        step["id"]: step | {"last_week": step["last_week"] or programme.weeks}
        for step in programme.steps
    }


def apply_enrolment(enrolment: Enrolment, today: date) -> None:
    """Call it under the member's lock. It saves the enrolment, and calls no model."""
    member, limits = enrolment.member, limits_for(enrolment.member)
    steps = steps_by_id(enrolment.programme)
    rows = member.commitments.in_bulk(enrolment.commitment_ids)
    # A new enrolment may be dated back. After that, the past stays as it is.
    since = today if enrolment.steps else min(today, enrolment.start)
    room, held, is_changed = room_for_commitments(member, today), [], False
    for step_id in dict.fromkeys([*steps, *enrolment.steps]):
        pk = enrolment.commitment_id(step_id)
        row, memo = rows.get(pk), enrolment.steps.setdefault(step_id, {})
        _notice_adjustments(memo, row)
        if memo.get("left"):
            continue
        wanted = _wanted(enrolment, steps.get(step_id), memo, since)
        if wanted:
            reason = _reason(wanted, steps[step_id], memo, member, limits)
            if not (row and _lasts(row, today)):
                reason = reason or (None if room > 0 else Reason.TOO_MANY)
                room -= not reason
            if reason and _lasts(wanted, today):
                held.append({"id": step_id, "title": wanted.title, "reason": reason.value})
            if reason:
                # A medication that they are taking goes on as it was confirmed.
                goes_on = row and (row.is_medication or reason == Reason.MEDICATION)
                wanted = _wanted(enrolment, memo.get("confirmed") if goes_on else None, memo, since)
        before = row and values_of(row)
        row = _store(member, pk, row, wanted, today)
        memo["gave"] = row and values_of(row)
        is_changed |= memo["gave"] != before
    if is_changed:
        request_refit(member, "a programme's commitments changed")
    _note(enrolment, held)


def _reason(
    wanted: Commitment, step: Values, memo: dict[str, Any], member: Member, limits: MemberLimits
) -> Reason | None:
    reason = reason_to_hold(wanted, member, limits)
    if reason in (Reason.UNKNOWN_EXERCISE, Reason.UNKNOWN_FOOD) and wanted.title != step["title"]:
        # Their own name for it may be anything.
        as_named = commitment_from(values_of(wanted) | {"title": step["title"]})
        reason = reason_to_hold(as_named, member, limits)
    is_dose = step["is_medication"] or "confirmed" in memo or looks_like_medication(step["title"])
    return reason or (Reason.MEDICATION if is_dose and memo.get("confirmed") != step else None)


def _notice_adjustments(memo: dict[str, Any], row: Commitment | None) -> None:
    if not memo.get("gave"):
        return
    if row is None or (row.is_medication and not memo["gave"]["is_medication"]):
        # Nothing is kept of what a member deleted.
        memo.clear()
        memo["left"] = True
        return
    now = values_of(row)
    for group in (*CONTENT, ("start",), ("end",)):
        if any(now[name] != memo["gave"][name] for name in group):
            memo["own"] = memo.get("own", {}) | {name: now[name] for name in group}


def _wanted(
    enrolment: Enrolment, step: Values | None, memo: dict[str, Any], since: date
) -> Commitment | None:
    """What they should have from `since` on, starting on a day on which it is due."""
    if step is None or enrolment.end < since:
        return None
    first = enrolment.start + timedelta(weeks=step["first_week"] - 1)
    dates = {"start": first, "end": enrolment.start + timedelta(weeks=step["last_week"], days=-1)}
    own = memo.get("own", {})
    wanted = commitment_from(step | dates | own)
    if own and not _is_sound(wanted, since):
        # As when the step has outgrown their window. Their version stands.
        wanted = commitment_from((memo["gave"] or step) | dates | (own if memo["gave"] else {}))
    if enrolment.ends_early or "end" not in own:
        wanted.end = min(wanted.end or date.max, enrolment.end)
    wanted.start = _next_due(wanted, max(since, wanted.start or first))
    return wanted if wanted.start else None


def _is_sound(commitment: Commitment, today: date) -> bool:
    try:
        check_commitment(commitment, today)
    except Invalid:
        return False
    return True


def _lasts(commitment: Commitment, today: date) -> bool:
    return commitment.end is None or commitment.end >= today


def _next_due(commitment: Commitment, since: date) -> date | None:
    """A rule such as "every other day" counts from its start, which may move only to a due day."""
    first = max(since, commitment.start or since)
    last = first + timedelta(366 if commitment.rrule else 0)
    due = dates_due(commitment.rrule, commitment.start, commitment.end, first, last)
    return due[0] if due else None


def _store(
    member: Member, pk: UUID, row: Commitment | None, wanted: Commitment | None, today: date
) -> Commitment | None:
    """The step's commitment afterwards. It keeps its id, so a task that is done is not repeated."""
    has_past = row is not None and (row.start is None or row.start < today)
    if row and wanted is None:
        if not has_past:
            row.delete()
            return None
        return _ending(row, today - DAY) if _lasts(row, today) else row
    if wanted is None:
        return None
    if row and all(getattr(row, name) == getattr(wanted, name) for name in CONTENT_FIELDS):
        longer = commitment_from(values_of(row) | {"end": wanted.end})
        if _lasts(row, today - DAY) and _next_due(longer, today) == wanted.start:
            return _ending(row, wanted.end)
    if row and has_past and room_for_commitments(member, today) > 0:
        earlier = commitment_from(values_of(row) | {"end": min(row.end or today, today - DAY)})
        earlier.member, earlier.created_at = member, row.created_at
        earlier.save(force_insert=True)
    wanted.pk, wanted.member = pk, member
    wanted.created_at = row.created_at if row else wanted.created_at
    wanted._state.adding = row is None
    wanted.save()
    return wanted


def _ending(row: Commitment, end: date | None) -> Commitment:
    if row.end != end:
        row.end = end
        row.save(update_fields=["end"])
    return row


def _note(enrolment: Enrolment, held: list[dict[str, str]]) -> None:
    member, key = enrolment.member, f"programme:{enrolment.pk}"
    if held and held != enrolment.held_back:
        raise_alert(
            member=member,
            kind=Kind.CONSTRAINT,
            key=key,
            summary="Part of their programme is held back.",
            gravity=Gravity.MEDIUM,
            evidence=[uuid4() for each in held if each not in enrolment.held_back],
            source=SOURCE,
            source_id=enrolment.pk,
        )
    elif enrolment.held_back and not held:
        clear_alerts(member.alerts.filter(kind=Kind.CONSTRAINT, key=key))
    enrolment.held_back, enrolment.revision = held, enrolment.programme.revision
    enrolment.save()
