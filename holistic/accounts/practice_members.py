"""The stand-in member that each staff user chats as, so that no real member's memory is written."""

from django.db.models import Q

from holistic.accounts.models import Member, MemberQuerySet
from holistic.privacy.erasure import erase_member

# No real id may hold a slash, so no real member can be taken for one of these.
PREFIX = "practice/"


def is_practice(member: Member) -> bool:
    return member.user_id.startswith(PREFIX)


def practice_members() -> Q:
    return Q(user_id__startswith=PREFIX)


def real_members() -> MemberQuerySet:
    return Member.objects.exclude(practice_members())


def practice_id(staff_id: object) -> str:
    return f"{PREFIX}{staff_id}"


def find_practice_member(staff_id: object) -> Member | None:
    return Member.objects.filter(user_id=practice_id(staff_id)).first()


def ensure_practice_member(staff_id: object) -> Member:
    defaults = {"name": "Practice member"}
    return Member.objects.get_or_create(user_id=practice_id(staff_id), defaults=defaults)[0]


def erase_practice_member(staff_id: object) -> None:
    if member := find_practice_member(staff_id):
        erase_member(member=member)
