"""Reading one row of a roster as a member's fields, as people spell them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from unicodedata import normalize

from pydantic import Field

from holistic.accounts.caseloads import checked_tags, listed_in
from holistic.accounts.models import Member, User
from holistic.accounts.validation import validate
from holistic.api.schemas import FormSchema
from holistic.countries import country_choices
from holistic.errors import Invalid
from holistic.tables import Row, Wanted, column_key
from holistic.tables.rows import NO_VALUE, quoted
from holistic.text.sanitize import printable
from holistic.timezones import zone_of_place

NO_COLUMN = "-"
_PEOPLE = ("user", "member", "client", "customer", "participant", "patient", "external")
_IDS = ("_id", "id", "_number", "_no", "_no.", "_#", "_ref")
_COACHES = ("coach(es)", "coach_username", "coach_name", "coach_email", "coach_e_mail")
SPELLINGS = {
    "user_id": [
        *(who + word for word in _IDS[:2] for who in _PEOPLE),
        "id",
        *(who + word for word in _IDS[2:] for who in _PEOPLE),
        "username",
    ],
    "name": ["name", "full_name", "fullname", "display_name", *(f"{who}_name" for who in _PEOPLE)],
    "timezone": ["timezone", "time_zone", "tz", "zone", "timezone_name"],
    "country": ["country", "country_code"],
    "coaches": ["coaches", "coach", *_COACHES, "assigned_coach", "primary_coach", "coached_by"],
    "tags": ["tags", "tag", "tag(s)", "labels", "groups", "group"],
    "is_active": ["is_active", "isactive", "active", "active?", "status", "paused", "is_paused"],
}
NAME_PARTS = (
    ("first_name", "firstname", "given_name", "forename", "first"),
    ("last_name", "lastname", "family_name", "surname", "last"),
)
_YES_OR_NO = dict.fromkeys(("yes", "y", "true", "t", "1", "x", "on"), True)
_YES_OR_NO |= dict.fromkeys(("no", "n", "false", "f", "0", "off"), False)
_STATES = {"active": True, "paused": False, "inactive": False, "on hold": False}
_COUNTRIES = dict.fromkeys(("uk", "great britain", "england", "scotland", "wales"), "GB")
_COUNTRIES |= {"usa": "US", "united states of america": "US", "south korea": "KR", "uae": "AE"}
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+")


class RosterUpload(FormSchema):
    """A column that is not named here is found by its heading. `-` leaves a field unread."""

    user_id_column: str | None = None
    name_column: str | None = None
    timezone_column: str | None = None
    country_column: str | None = None
    coaches_column: str | None = None
    tags_column: str | None = None
    is_active_column: str | None = None
    tag: str | None = Field(None, description="A tag to add to every member in the file.")

    def spellings(self, field: str) -> list[str]:
        chosen: str | None = getattr(self, f"{field}_column")
        if chosen is None:
            return SPELLINGS[field]
        return [] if chosen == NO_COLUMN else [column_key(chosen)]

    @property
    def wanted(self) -> Wanted:
        keys = {key for field in SPELLINGS for key in self.spellings(field)}
        ids = set(self.spellings("user_id"))
        return Wanted(keys.union(*NAME_PARTS), suffice=ids.intersection)

    def columns(self, keys: Collection[str]) -> dict[str, str]:
        """The key that each field is read from, or nothing."""
        return {
            field: next((key for key in self.spellings(field) if key in keys), "")
            for field in SPELLINGS
        }


@dataclass
class RosterRow:
    """None stands for an empty cell, which changes nothing."""

    place: str
    user_id: str
    name: str | None
    timezone: str | None
    country: str | None
    coaches: list[User] | None
    tags: list[str] | None
    is_active: bool | None


def staff_by_name() -> dict[str, set[User]]:
    """By full name and email address too, unless that is somebody's username."""
    others: dict[str, set[User]] = {}
    usernames: dict[str, set[User]] = {}
    for user in User.objects.all():
        usernames.setdefault(user.username.casefold(), set()).add(user)
        for name in (user.get_full_name(), user.email):
            others.setdefault(name.casefold(), set()).add(user)
    return others | usernames


def read_row(row: Row, upload: RosterUpload, staff: Mapping[str, set[User]]) -> RosterRow:
    columns = upload.columns(row.cells)
    # A Mac may save "é" as two characters, which would make a second id or tag.
    read = {key: normalize("NFC", cell).strip() for key, cell in row.cells.items()}
    cells = {field: read[key] if key else "" for field, key in columns.items()}
    given = {field: cell for field, cell in cells.items() if cell.casefold() not in NO_VALUE}
    if "user_id" not in given:
        raise Invalid({"user_id": "It has no id."})
    if _ROUNDED.fullmatch(given["user_id"]):
        raise Invalid({"user_id": "The spreadsheet has rounded its id. Make that column text."})
    name = _name(read, columns["name"]) if upload.name_column != NO_COLUMN else ""
    member = Member(user_id=given["user_id"], name=printable(" ".join(name.split())))
    if "timezone" in given:
        member.timezone = zone_of_place(given["timezone"])
    # "NA" more often means "none" than Namibia, whose time zone gives it its helplines anyway.
    member.country = _country(given["country"]) if "country" in given else ""
    validate(member)
    coaches = [_coach(each, staff) for each in listed_in(given.get("coaches", ""))]
    active = given.get("is_active")
    return RosterRow(
        place=row.place,
        user_id=member.user_id,
        name=member.name or None,
        timezone=member.timezone if "timezone" in given else None,
        country=member.country or None,
        coaches=list(dict.fromkeys(coaches)) or None,
        tags=checked_tags(listed_in(given.get("tags", ""))) or None,
        is_active=_is_active(active, columns["is_active"]) if active else None,
    )


def _name(cells: Mapping[str, str], column: str) -> str:
    """Beside a column for the surname alone, "Name" is the first name."""
    first, last = (next(filter(None, map(cells.get, keys)), "") for keys in NAME_PARTS)
    name = cells.get(column, "")
    has_last = f" {last} ".casefold() in f" {name} ".casefold().replace(",", " ")
    if column == "name" and not first and not has_last:
        return f"{name} {last}"
    return name or f"{first} {last}"


def _country(text: str) -> str:
    wanted = text.casefold().replace(".", "")
    known = (code for code, name in country_choices() if wanted in (code.lower(), name.casefold()))
    if code := _COUNTRIES.get(wanted) or next(known, ""):
        return code
    raise Invalid({"country": f"The country {quoted(text)} is unknown. Use a code such as GB."})


def _coach(name: str, staff: Mapping[str, set[User]]) -> User:
    found = staff.get(" ".join(name.casefold().split()), set())
    if len(found := {each for each in found if each.username == name} or found) != 1:
        fault = "More than one staff user" if found else "No staff user"
        raise Invalid({"coaches": f"{fault} is named {quoted(name)}."})
    return next(iter(found))


def _is_active(text: str, column: str) -> bool:
    word = text.casefold()
    if word in _STATES:
        return _STATES[word]
    if word in _YES_OR_NO:
        return _YES_OR_NO[word] != ("paused" in column)
    raise Invalid({"is_active": f"The status {quoted(text)} is not yes, no, active or paused."})
