"""Finds the invitations that a calendar's owner has declined. No guest's address is stored."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

# With fewer, a colleague may well be on them all.
INVITATIONS_TO_TELL = 3
_EMAIL = re.compile(r"(?<![\w.+'-])[\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_NOT_GOING = re.compile(r';PARTSTAT="?(?:DECLINED|DELEGATED)', re.IGNORECASE)
_ON_BEHALF = re.compile(
    r';(?:DELEGATED-\w+|SENT-BY|MEMBER)=(?:"[^"]*"|[^";:])*', flags=re.IGNORECASE
)


@dataclass
class Guests:
    """The organiser and attendees of one event."""

    everyone: set[str] = field(default_factory=set)
    not_going: set[str] = field(default_factory=set)

    def add(self, line: str) -> None:
        addresses = emails_in(_ON_BEHALF.sub("", line[:1000]))
        self.everyone |= addresses
        if _NOT_GOING.search(line):
            self.not_going |= addresses


def emails_in(text: str) -> set[str]:
    return set(_EMAIL.findall(text[:2000].casefold()))


def owner_among(invitations: Iterable[Guests], hints: Iterable[str]) -> set[str]:
    """The first hint that names a guest, or else the only person who is on every invitation."""
    lists = [each.everyone for each in invitations if each.everyone]
    counts = Counter(address for addresses in lists for address in addresses)
    for hint in hints:
        if named := emails_in(hint) & counts.keys():
            return named
    always = {address for address, count in counts.items() if count == len(lists)}
    return always if len(always) == 1 and len(lists) >= INVITATIONS_TO_TELL else set()
