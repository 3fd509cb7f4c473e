"""One line of a plan, split into its time, its title and the rest."""

import re
from dataclasses import dataclass

from routines.plan_import.labels import role_of
from routines.timing.parse_times import TimeRange, range_at

LONGEST_LABEL = 80

_EDGES = " :-\u2013\u2014|,;\u2022\u2192*_"
_ORNAMENT = re.compile(r"(?:\[[ xX]?\]|[^\w(\[\"'\u201c\u2018])*(?:\d{1,2}[.)] )?")
_APPROXIMATE = re.compile(r"[(\[]?(?:(?:at|from|around|about|by) |~ ?)?", re.IGNORECASE)
_ASIDE = re.compile(r" ?[(\[]([^()\[\]]{3,60})[)\]]")
_EACH = r"\d{1,3}[ -]?(?:min(?:ute)?s?|m|sec(?:ond)?s?|s)\.? (?:each|apiece|per|a side)\b"
LENGTH_OF_EACH = re.compile(_EACH, re.IGNORECASE)
_BREAK = re.compile(
    rf":(?: |$)| [-\u2013\u2014|@] |\u2014|(?<=[a-z)]{{2}})[.!?] (?=[A-Z])|, (?={_EACH})"
)
_BETWEEN_TASKS = re.compile(r"(?:[,;]| [|\u2022\u00b7]) (?:(?:and |then ){1,2})?")
_FOUR_FIGURES = r"([01]\d|2[0-4])([0-5]\d)(?: ?h(?:rs)?)?\b"
_OPENS_IN_FIGURES = re.compile(
    rf"^([^\w\n]{{0,12}}){_FOUR_FIGURES}(?:( ?(?:[-\u2013\u2014]|to) ?){_FOUR_FIGURES})?"
    r"(?![-./]\d| ?(?:steps|k?cal|m[lg]|words))",
    re.MULTILINE,
)
_GOES_ON = re.compile(r"(?:at|on|if|in|or|for|when|latest|sharp)\b")
_ONWARDS = re.compile(r"(?: onwards?\b)?[)\]]?", re.IGNORECASE)
_AFTER_TIME = re.compile(r"$|[:.,;(\[)\]]| ?[-\u2013\u2014|(\[]")


@dataclass(frozen=True)
class PlanLine:
    title: str
    rest: str = ""
    span: TimeRange | None = None
    is_labelled: bool = False
    """The title is set off from the rest by emphasis or a colon."""


def split_line(text: str, emphasised: int = 0) -> PlanLine:
    """`emphasised` is how many characters at the start are bold or italic.

    A time counts where it is set apart: first, in brackets, or beside a dash or colon. The one in
    `Sleep by 10 PM` is part of the title.
    """
    start = _skip(_ORNAMENT, text, 0)
    span, start = _leading_time(text, start) or (None, start)
    if emphasised > start and text[start:emphasised].strip(_EDGES):
        lead, after = text[start:emphasised], text[emphasised:]
        runs_on = not lead.rstrip().endswith(":") and re.match(r" ?[a-z]", after)
        if runs_on or role_of(lead.partition(": ")[0]):
            lead, after = _at_break(text[start:])
    else:
        lead, after = _at_break(text[start:].lstrip(_EDGES))
    is_labelled = bool(emphasised > start or after.startswith(":")) and len(lead) <= LONGEST_LABEL
    if span is None:
        span, lead, after = _set_apart_time(lead.strip(_EDGES), after.lstrip(_EDGES))
    title = lead.strip(_EDGES).removesuffix(".")
    rest = after.lstrip(_EDGES + ".!?").strip()
    if not title and rest:
        title, rest = _at_break(rest)
    return PlanLine(title.strip(_EDGES), rest.lstrip(_EDGES + ".!?"), span, is_labelled)


def tasks_on_line(text: str) -> list[str]:
    """`7:00-7:15 Tea, 7:15-8:00 Walk` is two. A time within the one before is only its detail."""
    cuts = list(_BETWEEN_TASKS.finditer(_masked(text[: LONGEST_LABEL * 25])))
    if not cuts or not (last := split_line(text[: cuts[0].start()]).span or split_line(text).span):
        return [text]
    tasks, begun = [], 0
    for cut, following in zip(cuts, [*cuts[1:], None], strict=True):
        line = split_line(part := text[cut.end() : following.start() if following else None])
        if not line.span or not line.title or role_of(line.title) or last.holds_start_of(line.span):
            continue
        before = split_line(text[begun : cut.start()])
        # "7:00 Run, 7:30 at the latest" is one.
        is_set_apart = line.span.end or (range_at(part) and not _GOES_ON.match(line.title))
        if before.span and before.title and is_set_apart:
            tasks.append(text[begun : cut.start()])
            begun, last = cut.end(), line.span
    return [*tasks, text[begun:]]


def with_colons(text: str) -> str:
    """Where one line opens with 0530, the 1800 that opens another is a time too."""
    if not any(found[2].startswith("0") for found in _OPENS_IN_FIGURES.finditer(text)):
        return text
    return _OPENS_IN_FIGURES.sub(
        lambda m: m.expand(r"\1\2:\3\4\5:\6" if m[4] else r"\1\2:\3"), text
    )


def without_tags(text: str) -> tuple[str, dict[str, str]]:
    """`Walk [Priority: High]` is `Walk`, and a field."""
    tags = {}
    for aside in _ASIDE.finditer(text[: LONGEST_LABEL * 4]):
        label, _, value = aside[1].partition(": ")
        if value and (role := role_of(label)) in ("priority", "task_type", "minutes"):
            tags[role], text = value, text.replace(aside[0], "")
    return text, tags


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _leading_time(text: str, position: int) -> tuple[TimeRange, int] | None:
    found = range_at(text, _skip(_APPROXIMATE, text, position))
    if not found:
        return None
    span, end = found
    if text[position:end].isalpha() and not _AFTER_TIME.match(text, end):
        return None  # "Midnight snack"
    return span, _skip(_ONWARDS, text, end)


def _at_break(text: str) -> tuple[str, str]:
    """Splits at the first colon, dash or full stop that is outside brackets."""
    found = _BREAK.search(_masked(text))
    return (text[: found.start()], text[found.start() :]) if found else (text, "")


def _masked(text: str) -> str:
    return re.sub(r"[(\[][^()\[\]]*[)\]]", lambda match: "x" * len(match[0]), text)


def _time_among(aside: str) -> TimeRange | None:
    return next((found[0] for part in aside.split(", ") if (found := _leading_time(part, 0))), None)


def _set_apart_time(lead: str, after: str) -> tuple[TimeRange | None, str, str]:
    for aside in _ASIDE.finditer(lead):
        if span := _time_among(aside[1]):
            tail = lead[aside.end() :]
            if tail.lstrip().startswith(tuple(":-\u2013\u2014")):
                return span, lead[: aside.start()], f"{tail.strip(_EDGES)} {after}"
            return span, lead[: aside.start()] + tail, after
    for word in re.finditer(r"(?<= )\d", lead[: LONGEST_LABEL * 2]):
        found = range_at(lead, word.start())
        before = lead[: word.start()]
        if found and found[1] == len(lead) and (found[0].end or before[-2:-1] in _EDGES + "@"):
            return found[0], re.sub(r" (?:from|@) $", "", before), after
    if (opening := _ASIDE.match(after)) and (span := _time_among(opening[1])):
        return span, lead, after[opening.end() :]
    found = _leading_time(after, 0)
    if found and (found[0].end or _AFTER_TIME.match(after, found[1])):
        return found[0], lead, after[found[1] :]
    return None, lead, after
