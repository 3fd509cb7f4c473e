"""Importing a roster. The whole file is checked first, which is all that a preview does."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import IO, Any

from django.db import transaction

from holistic.accounts.actors import Actor
from holistic.accounts.caseloads import change_standing, check_assignment, checked_tags
from holistic.accounts.members import ensure_member, find_member, update_member
from holistic.accounts.models import Member, User
from holistic.accounts.roster_rows import (
    SPELLINGS,
    RosterRow,
    RosterUpload,
    read_row,
    staff_by_name,
)
from holistic.errors import Forbidden, Invalid, Problem, TooLarge
from holistic.tables import LeftOut, Row, TableError, read_rows
from holistic.tables.header_row import MissingColumn
from holistic.tables.rows import Check, quoted

MAX_MEMBERS = 10_000
MAX_FILE_BYTES = 4 << 20
READ_AT_ONCE = 500
NO_IDS = (
    "No column is named as the members' id. Add one called ID, or choose another that tells them "
    "apart, such as their email address (user_id_column)."
)


@dataclass
class Roster:
    """What importing a file would do. No sentence of it holds a member's id or name."""

    added: list[RosterRow] = field(default_factory=list)
    updated: list[RosterRow] = field(default_factory=list)
    unchanged: int = 0
    left_out: LeftOut = field(default_factory=LeftOut)

    def summary(self) -> dict[str, Any]:
        counts = {"added": len(self.added), "updated": len(self.updated)}
        return counts | {"unchanged": self.unchanged, "left_out": self.left_out.named()}

    def store(self, actor: Actor, row: RosterRow, *, is_new: bool) -> None:
        """Someone may have added, assigned or erased its member since the file was checked."""
        try:
            _store(actor, row, is_new=is_new)
        except Problem as problem:
            (self.added if is_new else self.updated).remove(row)
            self.left_out.add_row(row.place, _cause(problem))


def check_roster(
    *, actor: Actor, file: IO[bytes], name: str, upload: RosterUpload, check: Check = lambda: None
) -> Roster:
    roster, extra_tags = Roster(), _extra_tags(upload)
    rows = _read(file, name, upload, roster.left_out, check)
    importer = list(User.objects.filter(pk=actor.coach_id or 0))
    while batch := list(islice(rows, READ_AT_ONCE)):
        named = Member.objects.filter(user_id__in=[row.user_id for row in batch])
        taken = set(named.values_list("user_id", flat=True))
        own = named.for_actor(actor).prefetch_related("coaches", "tags")
        members = {member.user_id: member for member in own}
        for row in batch:
            member = members.get(row.user_id)
            try:
                if row.user_id in taken and member is None:
                    raise Forbidden("Its id is in use outside your caseload.")
                _complete(actor, row, member, extra_tags, importer)
            except Problem as problem:
                roster.left_out.add_row(row.place, _cause(problem))
                continue
            if member is None:
                roster.added.append(row)
            elif _changes(row, member):
                roster.updated.append(row)
            else:
                roster.unchanged += 1
    if not (roster.added or roster.updated or roster.unchanged):
        raise TableError(roster.left_out.explain("The file has no member that can be imported."))
    return roster


@transaction.atomic
def _store(actor: Actor, row: RosterRow, *, is_new: bool) -> None:
    find = ensure_member if is_new else find_member
    is_new = not Member.objects.filter(user_id=row.user_id).exists()
    member = find(actor=actor, user_id=row.user_id)
    update_member(member=member, name=row.name, timezone=row.timezone, country=row.country)
    change_standing(
        actor=actor,
        member=member,
        coaches=None if row.coaches is None else [each.username for each in row.coaches],
        tags=row.tags,
        is_active=row.is_active,
        is_new=is_new,
    )


def _extra_tags(upload: RosterUpload) -> list[str]:
    try:
        return checked_tags([upload.tag] if upload.tag and upload.tag.strip() else [])
    except Invalid as refusal:
        raise Invalid({"tag": refusal.errors["tags"]}) from None


def _read(
    file: IO[bytes], name: str, upload: RosterUpload, left_out: LeftOut, check: Check
) -> Iterator[RosterRow]:
    staff, places = staff_by_name(), dict[str, str]()
    for count, row in enumerate(_rows(file, name, upload, left_out, check), start=1):
        if count > MAX_MEMBERS:
            raise TooLarge(f"A roster may have {MAX_MEMBERS:,} rows. Split the file.")
        _require_columns(row, upload)
        try:
            read = read_row(row, upload, staff)
        except Invalid as refusal:
            left_out.add_row(row.place, _cause(refusal))
            continue
        if read.user_id in places:
            left_out.add_row(row.place, f"{places[read.user_id]} has the same id")
        else:
            places[read.user_id] = row.place
            yield read


def _rows(
    file: IO[bytes], name: str, upload: RosterUpload, left_out: LeftOut, check: Check
) -> Iterator[Row]:
    try:
        yield from read_rows(file, upload.wanted, left_out, name=name, check=check)
    except MissingColumn as missing:
        if upload.user_id_column:
            raise
        # Its own words would list every spelling of an id.
        raise TableError(f"{NO_IDS} {missing.found}", code="missing_column") from None


def _require_columns(row: Row, upload: RosterUpload) -> None:
    """JSON has no header, so there a row may lack any key."""
    header = row.table.names
    for name, key in upload.columns(header).items() if header else ():
        asked = upload.spellings(name)
        is_named = asked and asked is not SPELLINGS[name]
        if not key and (is_named or name == "user_id"):
            fault = f"No column is named {quoted(asked[0])}." if is_named else NO_IDS
            found = ", ".join(map(quoted, islice(header.values(), 20)))
            raise TableError(f"{fault} The file has: {found}.", code="missing_column")


def _complete(
    actor: Actor, row: RosterRow, member: Member | None, extra_tags: list[str], importer: list[User]
) -> None:
    """The members whom a coach adds are their own, since all coaches see those who have none."""
    if member is None:
        row.coaches = row.coaches or importer or None
    if row.coaches:
        held = list(member.coaches.all()) if member else []
        check_assignment(actor, held, row.coaches, is_new=member is None)
    if extra_tags:
        stored = [tag.name for tag in member.tags.all()] if member else []
        row.tags = checked_tags([*(row.tags or stored), *extra_tags])


def _changes(row: RosterRow, member: Member) -> bool:
    pairs: list[tuple[object, object]] = [
        (row.name, member.name),
        (row.timezone, member.timezone),
        (row.country, member.country),
        (row.is_active, member.is_active),
        (row.coaches and set(row.coaches), set(member.coaches.all())),
        (row.tags and set(row.tags), {tag.name for tag in member.tags.all()}),
    ]
    return any(new is not None and new != old for new, old in pairs)


def _cause(problem: Problem) -> str:
    if not isinstance(problem, Invalid):
        return problem.detail
    field_name, [message, *_] = next(iter(problem.errors.items()))
    return message.replace("Ensure this value has", f"Its {field_name} may have")
