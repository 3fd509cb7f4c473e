"""Adding, changing and deleting commitments. Each change has the member's plans refitted."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from django.forms import model_to_dict

from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.errors import Conflict, Invalid, NotFound
from routines.commitments.checks import REPEATS, TIMINGS, check_commitment, is_set, repeats
from routines.commitments.requests import CommitmentChange, CommitmentFields, NewCommitment
from routines.models import Commitment
from routines.profiles.current_day import current_day
from routines.profiles.refit import request_refit
from routines.timing.repeats import needs_start, start_decides_days

MAX_CURRENT = 100
MAX_STORED = 1_000
USUAL_MINUTES = 15
MEDICATION_MINUTES = 5


def add_commitment(*, member: Member, new: NewCommitment, now: datetime) -> Commitment:
    return add_commitments(member=member, new=[new], now=now)[0]


def add_commitments(
    *, member: Member, new: Sequence[NewCommitment], now: datetime
) -> list[Commitment]:
    """All of them or none, with one refit."""
    with member_transaction(member):
        today = current_day(member, now)
        added = [_filled(Commitment(member=member), _sent(each), today) for each in new]
        refuse_double_doses(member, added, today)
        Commitment.objects.bulk_create(added)
        _check_count(member, today)
        if added:
            reason = "a commitment was added" if len(added) == 1 else "commitments were added"
            request_refit(member, reason)
    return added


def change_commitment(
    *, commitment: Commitment, change: CommitmentChange, now: datetime
) -> Commitment:
    member, sent = commitment.member, _sent(change)
    with member_transaction(member):
        stored = member.commitments.filter(pk=commitment.pk).first()
        if stored is None:
            raise NotFound("This commitment no longer exists.")
        before, today = model_to_dict(stored), current_day(member, now)
        _filled(stored, _replaced_by(sent) | sent, today)
        if model_to_dict(stored) != before:
            refuse_double_doses(member, [stored], today)
            stored.save()
            _check_count(member, today)
            request_refit(member, "a commitment was changed")
    return stored


def delete_commitment(*, commitment: Commitment) -> None:
    with member_transaction(commitment.member):
        if Commitment.objects.filter(pk=commitment.pk).delete()[0]:
            request_refit(commitment.member, "a commitment was deleted")


def draft_commitment(new: NewCommitment, today: date) -> Commitment:
    """Checked and with its defaults, but nobody's and not saved."""
    return _filled(Commitment(), _sent(new), today)


def room_for_commitments(member: Member, today: date) -> int:
    ends = list(member.commitments.values_list("end", flat=True))
    current = sum(end is None or end >= today for end in ends)
    return min(MAX_CURRENT - current, MAX_STORED - len(ends))


def _sent(fields: CommitmentFields) -> dict[str, Any]:
    return {name: getattr(fields, name) for name in fields.model_fields_set}


def _replaced_by(sent: dict[str, Any]) -> dict[str, None]:
    """The other kinds of time or of repeat, when a change gives one kind."""
    cleared: dict[str, None] = {}
    for kinds in (TIMINGS, REPEATS):
        given = [kind for kind in kinds if any(is_set(sent.get(name)) for name in kind)]
        if given:
            cleared |= {name: None for kind in kinds if kind not in given for name in kind}
    return cleared


def _filled(commitment: Commitment, values: dict[str, Any], today: date) -> Commitment:
    for name, value in values.items():
        field: Any = Commitment._meta.get_field(name)
        setattr(commitment, name, field.get_default() if value is None else value)
    if not commitment.minutes:
        commitment.minutes = MEDICATION_MINUTES if commitment.is_medication else USUAL_MINUTES
    if commitment.start is None and commitment.rrule and needs_start(commitment.rrule):
        if commitment.is_medication and start_decides_days(commitment.rrule):
            message = "Give the day of the next dose. The later days are counted from it."
            raise Invalid({"start": message})
        commitment.start = today
    check_commitment(commitment, today)
    return commitment


def refuse_double_doses(member: Member, new: list[Commitment], today: date) -> None:
    medications = [each for each in new if each.is_medication]
    others = member.commitments.filter(is_medication=True).exclude(end__lt=today)
    for each in medications:
        if any(repeats(each, held) for held in others if held.pk != each.pk):
            raise Conflict("They already have this medication at this time.", code="duplicate")


def _check_count(member: Member, today: date) -> None:
    if member.commitments.exclude(end__lt=today).count() > MAX_CURRENT:
        message = f"A member can have {MAX_CURRENT} commitments that have not ended."
        raise Conflict(f"{message} Delete or end some first.", code="too_many")
    if member.commitments.count() > MAX_STORED:
        message = f"A member can have {MAX_STORED:,} commitments in all."
        raise Conflict(f"{message} Delete some that have ended.", code="too_many")
