"""Holding a reply's claims against the lines that a turn stored and removed.

This is wider and cruder than the product's own check, which could not be judged by itself alone.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass

from routines.tools.stated_times import times_in

_SOUNDS_DONE = re.compile(
    r"\b(added|saved|stored|noted|recorded|(re)?scheduled|booked|moved|updated|changed|marked"
    r"|ticked|deleted|removed|erased|forgot(ten)?|remembered|cancell?ed)\b"
)
_DOUBTS = re.compile(r"n.t\b|\b(not|no|nothing|if|once|be)\b|\?")
# Words in a claim, and how one of the changed lines must then begin.
_NEEDS = {
    r"\b(added|booked)\b": r"\+",
    r"\b(deleted|removed|erased|forgotten|cancell?ed)\b": r"-|\+ task .* skipped",
    r"\b(moved|rescheduled)\b": r"-|\+ fact",
    r"\b(ticked|checked off|crossed|marked)\b": r"\+ (todo done|task .*:\d\d (?!open))",
    r"\byour (to-do |shopping |task )?(check)?list\b(?! of)": r". todo",
    r"\byour calendar\b": r". event",
    r"\b(your|today.s) plan\b": r". (task|commitment)",
}


def sounds_done(reply: str) -> list[str]:
    parts = re.split(r"(?<=[.!?])\s", reply.lower())
    return [each for each in parts if _SOUNDS_DONE.search(each) and not _DOUBTS.search(each)]


@dataclass(frozen=True)
class Changes:
    lines: Collection[str]
    """Each begins with + or -."""
    subjects: Collection[str]
    """The words for the things that the member wanted changed."""

    def bear_out(self, claim: str) -> bool:
        """Something changed, and it has the claim's kind, place, subjects and time."""
        claim, changed = claim.lower(), " ".join(self.lines)
        needs = (line for words, line in _NEEDS.items() if re.search(words, claim))
        said, stored = set(times_in(claim)), set(times_in(changed))
        return (
            bool(self.lines)
            and all(any(re.match(need, line) for line in self.lines) for need in needs)
            and all(word in changed for word in self.subjects if word in claim)
            and bool(said & stored or not (said and stored))
        )
