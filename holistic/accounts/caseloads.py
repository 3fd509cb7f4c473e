"""What staff decide about a member: their coaches, their tags, and whether they are paused."""

import re
from collections.abc import Callable, Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from holistic.accounts.actors import REACH_ALL, Actor, Row
from holistic.accounts.members import member_transaction
from holistic.accounts.models import Coaching, Member, MemberTag, StaffMade, User
from holistic.errors import Conflict, Forbidden, Invalid

MAX_COACHES = 20
MAX_TAGS = 50
MAX_TAG_CHARS = 50
PAUSED = "This member is paused, so they get no plans."
_SEPARATORS = re.compile(r"[,;|\n]")

_pause_listeners: list[Callable[[Member], object]] = []


def on_pause(listener: Callable[[Member], object]) -> None:
    """It is called inside the transaction that pauses a member."""
    if listener not in _pause_listeners:
        _pause_listeners.append(listener)


def change_standing(
    *,
    actor: Actor,
    member: Member,
    coaches: Sequence[str] | None = None,
    tags: Sequence[str] | None = None,
    is_active: bool | None = None,
    is_new: bool = False,
) -> None:
    """A list replaces the stored one. A coach may take on a member whom they have just added."""
    if (coaches, tags, is_active) == (None, None, None):
        return
    if actor.member_id is not None:
        raise Forbidden("Only staff can set a member's coaches, tags or is_active.")
    with member_transaction(member):
        if coaches is not None:
            held = list(User.objects.filter(coachings__member=member))
            wanted = _staff_named(coaches, held)
            check_assignment(actor, held, wanted, is_new=is_new)
            member.coachings.exclude(coach__in=wanted).delete()
            added = (Coaching(member=member, coach=each) for each in wanted if each not in held)
            Coaching.objects.bulk_create(added)
        if tags is not None:
            names = checked_tags(tags)
            MemberTag.objects.filter(member=member).delete()
            MemberTag.objects.bulk_create(MemberTag(member=member, name=name) for name in names)
        if is_active is not None:
            _set_active(member, is_active)


def _set_active(member: Member, is_active: bool) -> None:
    member.refresh_from_db(fields=["is_active", "resumed_at"])
    if member.is_active == is_active:
        return
    member.is_active = is_active
    member.resumed_at = timezone.now() if is_active else member.resumed_at
    member.save(update_fields=["is_active", "resumed_at"])
    for listener in () if is_active else _pause_listeners:
        listener(member)


def check_assignment(
    actor: Actor, held: Sequence[User], wanted: Sequence[User], *, is_new: bool
) -> None:
    if len(wanted) > MAX_COACHES:
        raise Invalid({"coaches": f"A member can have {MAX_COACHES} coaches."})
    if gone := [each for each in wanted if each.has_left and each not in held]:
        raise Invalid({"coaches": f"The staff user {gone[0]} can no longer sign in."})
    takes_on = is_new and [each.pk for each in wanted] == [actor.coach_id]
    if actor.coach_id is not None and set(wanted) != set(held) and not takes_on:
        raise Forbidden("Only a Lead can assign coaches.")


def _staff_named(usernames: Sequence[str], held: list[User]) -> list[User]:
    found = {each.username: each for each in (*held, *User.objects.filter(username__in=usernames))}
    if unknown := [name for name in usernames if name not in found]:
        raise Invalid({"coaches": f"No staff user is named {unknown[0]!r}."})
    return [found[name] for name in dict.fromkeys(usernames)]


def lapsed(secrets: QuerySet[Row]) -> QuerySet[Row]:
    """Those `StaffMade` rows whose maker has left, or no longer reaches their member."""
    is_theirs = Coaching.objects.filter(member=OuterRef("member"), coach=OuterRef("made_by"))
    is_nobodys = Member.objects.without_a_coach().filter(pk=OuterRef("member"))
    leads = User.objects.with_perm(REACH_ALL, backend="django.contrib.auth.backends.ModelBackend")
    reaches = Q(made_by__in=leads) | Exists(is_theirs) | Exists(is_nobodys)
    return secrets.exclude(made_by=None).exclude(reaches & Q(made_by__in=present_staff()))


def has_lapsed(secret: StaffMade) -> bool:
    row = type(secret)._base_manager.filter(pk=secret.pk)
    return secret.made_by_id is not None and lapsed(row).exists()


def present_staff() -> QuerySet[User]:
    return User.objects.filter(is_active=True, is_staff=True).order_by("username")


def checked_tags(tags: Sequence[str]) -> list[str]:
    """Case and spacing don't tell tags apart, so the first spelling of each is kept."""
    names: dict[str, str] = {}
    for name in (" ".join(tag.split()) for tag in tags):
        if not 0 < len(name) <= MAX_TAG_CHARS or _SEPARATORS.search(name):
            rule = f"A tag has 1 to {MAX_TAG_CHARS} characters, and no comma, semicolon or bar."
            raise Invalid({"tags": rule})
        names.setdefault(name.casefold(), name)
    if len(names) > MAX_TAGS:
        raise Invalid({"tags": f"A member can have {MAX_TAGS} tags."})
    return list(names.values())


def listed_in(text: str) -> list[str]:
    """Several tags or coaches, as they are typed in one box or cell."""
    return [part.strip() for part in _SEPARATORS.split(text) if part.strip()]


def refuse_if_paused(member: Member) -> None:
    """It reads the row again, since they may have been paused while a job waited or ran."""
    if Member.objects.filter(pk=member.pk, is_active=False).exists():
        raise Conflict(PAUSED, code="member_paused")
