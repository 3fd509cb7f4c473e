"""What is known about a member. Every change to it goes through here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.accounts.validation import validate
from holistic.errors import Conflict, Invalid, NotFound
from holistic.text.sanitize import storable
from memory.facts import forgotten
from memory.facts.protection import SetByStaff, binds_plans, refer_to_staff
from memory.messages.redaction import redact_facts
from memory.models.facts import Fact, key_match, value_match
from memory.models.keys import names_something

MAX_CURRENT_FACTS = 2_000

Mode = Literal["replace", "add"]


@dataclass(frozen=True)
class FactChange:
    member: Member
    added: list[Fact]
    removed: list[Fact]
    """The facts that were current, and are now replaced, corrected or forgotten."""
    forgotten: list[Fact] = field(default_factory=list)
    """Every row that was erased, history included. Each still has its id."""
    by_staff: bool = False


Listener = Callable[[FactChange], None]
_listeners: list[Listener] = []


def on_change(listener: Listener) -> Listener:
    """Call `listener` inside the transaction of each change, so both are kept or neither is."""
    _listeners.append(listener)
    return listener


def current_facts(member: Member, category: str | None = None) -> list[Fact]:
    """Constraints come first, then identity, then the newest, so a prompt can drop the last."""
    facts = member.facts.current().order_by("-stated_at", "-pk")
    return sorted(
        facts.filter(category=category) if category else facts,
        key=lambda fact: (fact.category != "constraint", fact.category != "identity"),
    )


def store_fact(
    *,
    member: Member,
    category: str,
    key: str,
    value: str,
    now: datetime,
    mode: Mode | None = None,
    source_id: int | None = None,
    by_staff: bool = False,
    is_health_matter: bool = False,
) -> Fact:
    """Replace the key's values, keeping them as history. By default, those that bind plans stay."""
    new = checked(Fact(member=member, category=category, key=key, value=value, stated_at=now))
    with member_transaction(member):
        current = list(member.facts.current().under(category, new.key))
        same = next((fact for fact in current if fact.value_match == value_match(new.value)), None)
        outdated = [] if mode == "add" else [fact for fact in current if fact != same]
        if mode is None:
            outdated = [fact for fact in outdated if not binds_plans(fact)]
        held = [] if by_staff else refer_to_staff(outdated)
        outdated = [fact for fact in outdated if fact not in held]
        if same is None:
            if not outdated and member.facts.current().count() >= MAX_CURRENT_FACTS:
                raise Conflict(
                    f"A member can have {MAX_CURRENT_FACTS:,} facts. Forget some first.",
                    code="too_many_facts",
                )
            new.source = member.messages.filter(pk=source_id).first() if source_id else None
        fact = same or new
        is_news = same is None or is_health_matter > fact.is_health_matter
        fact.set_by_staff |= by_staff
        fact.is_health_matter |= is_health_matter
        fact.save()
        for old in outdated:
            old.history.update(history_of=fact)
            old.replaced_at, old.history_of = now, fact
            old.save()
        _after_change(member, added=[fact] if is_news else [], removed=outdated, by_staff=by_staff)
    return fact


def correct_fact(
    *,
    fact: Fact,
    now: datetime,
    category: str | None = None,
    key: str | None = None,
    value: str | None = None,
    by_staff: bool = False,
) -> Fact:
    """Change one fact, which keeps its id. Its old value goes into history."""
    member = fact.member
    with member_transaction(member):
        old = member.facts.current().filter(pk=fact.pk).first()
        if old is None:
            raise Conflict("This fact was replaced or forgotten, so it can't be changed.")
        new = member.facts.get(pk=fact.pk)
        new.category = old.category if category is None else category
        new.key = old.key if key is None else key
        new.value = old.value if value is None else value
        checked(new)
        if (new.category, new.key, new.value) == (old.category, old.key, old.value):
            return new
        if by_staff or not refer_to_staff([old]):
            new.set_by_staff = by_staff
            return _save_correction(old, new, now)
    raise SetByStaff


def _save_correction(old: Fact, new: Fact, now: datetime) -> Fact:
    member = old.member
    others = member.facts.current().under(new.category, new.key).exclude(pk=new.pk)
    if others.filter(value_match=value_match(new.value)).exists():
        raise Conflict("The member already has this fact.", code="duplicate_fact")
    if value_match(new.value) != old.value_match:
        new.stated_at, new.source = now, None
        new.history.create(
            member=member,
            category=old.category,
            key=old.key,
            value=old.value,
            source_id=old.source_id,
            stated_at=old.stated_at,
            replaced_at=now,
        )
    new.save()
    new.history.update(category=new.category, key=new.key, key_match=new.key_match)
    _after_change(member, added=[new], removed=[old], by_staff=new.set_by_staff)
    return new


def forget_facts(
    *,
    member: Member,
    category: str,
    key: str,
    now: datetime,
    value: str | None = None,
    by_staff: bool = False,
) -> list[Fact]:
    """Erase one value of a key, or all of them, each with its history."""
    with member_transaction(member):
        rows = list(member.facts.under(category, key))
        erased = [fact for fact in rows if value is None or fact.value_match == value_match(value)]
        if rows and not erased:
            values = [fact.value for fact in rows if not fact.replaced_at]
            raise NotFound(f"That is not a value of {key}: {'; '.join(values)}.", values=values)
        if by_staff or not refer_to_staff(erased):
            ids = {fact.pk for fact in erased}
            erased += [fact for fact in rows if fact.history_of_id in ids and fact.pk not in ids]
            forgotten.record(
                member=member,
                key=key if value is None else None,
                values=[fact.value for fact in erased] or [value or ""],
                now=now,
            )
            member.facts.filter(pk__in=ids).delete()
            removed = [fact for fact in erased if not fact.replaced_at]
            _after_change(member, added=[], removed=removed, forgotten=erased, by_staff=by_staff)
            return erased
    raise SetByStaff


def forget_fact(*, fact: Fact, now: datetime, by_staff: bool = False) -> None:
    """Erase a current fact with its history, or one entry of the history alone."""
    if fact.replaced_at:
        with member_transaction(fact.member):
            Fact.objects.filter(pk=fact.pk).delete()
            _after_change(fact.member, added=[], removed=[], forgotten=[fact])
    else:
        forget_facts(
            member=fact.member,
            category=fact.category,
            key=fact.key,
            value=fact.value,
            now=now,
            by_staff=by_staff,
        )


def note_limits(*, fact: Fact, by_staff: bool) -> None:
    """Call it under the member's lock when a fact is given limits. Staff's make it theirs."""
    fact.refresh_from_db()
    fact.set_by_staff |= by_staff
    fact.is_health_matter |= fact.category != "constraint"
    fact.save(update_fields=["set_by_staff", "is_health_matter"])
    _after_change(fact.member, added=[fact], removed=[])


def checked(fact: Fact) -> Fact:
    """Put its key and value on one line each, or raise `Invalid`."""
    fact.key, fact.value = (" ".join(storable(text).split()) for text in (fact.key, fact.value))
    if not names_something(fact.key):
        raise Invalid({"key": "A key needs a letter or a digit."})
    fact.key_match, fact.value_match = key_match(fact.key), value_match(fact.value)
    validate(fact)
    return fact


def _after_change(
    member: Member,
    *,
    added: list[Fact],
    removed: list[Fact],
    forgotten: Sequence[Fact] = (),
    by_staff: bool = False,
) -> None:
    redact_facts(member, {fact.value for fact in forgotten})
    if added or removed or forgotten:
        for listener in _listeners:
            listener(FactChange(member, added, removed, list(forgotten), by_staff))
