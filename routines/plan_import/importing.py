"""The steps of importing a plan: read the file, choose its days, and build their states."""

from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import IO
from zoneinfo import ZoneInfo

from holistic.errors import Invalid, TooLarge
from holistic.llm import gateway
from holistic.tables import LeftOut
from holistic.tables.rows import Check
from holistic.text.decoding import NOT_TEXT, decode
from routines.plan_import.choose_date import day_in_file, other_days_warning
from routines.plan_import.day_picker import DayInFile, DayPicker
from routines.plan_import.days_by_date import days_by_date
from routines.plan_import.find_dates import labelled_dates
from routines.plan_import.formats import read_plan
from routines.plan_import.from_prose import extract_plan
from routines.plan_import.lines import LONGEST_LABEL
from routines.plan_import.normalize import normalize
from routines.plan_import.parsed_plan import ParsedPlan, Unreadable
from routines.plan_import.several_days import DatedPlan, SeveralDays
from routines.plans.state import PlanState
from routines.profiles.archetypes import find_archetype

MAX_BYTES = 1 << 20
# A copy from a PDF or a terminal may hold a few. Other kinds of file are full of them.
STRAY_NUL_SHARE = 0.05


@dataclass(frozen=True)
class UploadedPlans:
    plans: list[DatedPlan]
    left_out: list[str]
    reply: str = ""
    """The model's, if it was asked."""


def read_upload(
    file: IO[bytes], *, named: date | None, today: date, check: Check = lambda: None
) -> UploadedPlans:
    """Each day's plan, by code or else by the model."""
    text, left_out = _text_of(file), LeftOut()
    pickers: list[DayPicker] = []

    @cache
    def read(position: int) -> ParsedPlan:
        check()
        pickers.append(DayPicker(position))
        return read_plan(text, pickers[-1])

    reply, plan = "", None
    try:
        plan = read(0)
    except Unreadable as error:
        if not pickers[0].days:
            plan, reply = _by_model(text, f"This could not be read as a plan: {error}.")
    if plan is None or pickers[0].days:
        plans = SeveralDays(pickers[0].days, read, left_out).plans(named, today)
    elif parts := days_by_date(text, plan):
        days = [DayInFile(written[:LONGEST_LABEL], labelled_dates(written)) for written in parts]
        plans = SeveralDays(days, list(parts.values()).__getitem__, left_out).plans(named, today)
    else:
        day, warnings = day_for(plan, named=named, today=today)
        plans = [DatedPlan(day, plan, warnings)]
    if not reply:
        for what, cause in dict.fromkeys(each for picker in pickers for each in picker.left_out):
            left_out.add(what, cause)
    return UploadedPlans(plans, left_out.named(), reply)


def _by_model(text: str, cause: str) -> tuple[ParsedPlan, str]:
    if not gateway.configured("plans"):
        raise _unreadable(f"{cause} With HOLISTIC_LLM_MODEL set, a model would try to extract it.")
    try:
        return extract_plan(text)
    except Unreadable as error:
        raise _unreadable(f"{cause.removesuffix('.')}, and {error}.") from None


def day_for(plan: ParsedPlan, *, named: date | None, today: date) -> tuple[date, list[str]]:
    """The day that the caller named, or else the file's, or else today; and any warnings."""
    if named:
        return named, other_days_warning(plan.all_dates(), named)
    day, warnings = day_in_file(plan.all_dates(), today)
    return day or today, warnings


def state_from(plan: ParsedPlan, *, day: date, tz: ZoneInfo, raw_reply: str = "") -> PlanState:
    state = normalize(plan, day, tz)
    state.raw_reply = raw_reply
    if name := state.archetype:
        try:
            state.archetype = find_archetype(name).name
        except Invalid:
            state.archetype = None
            state.warnings.append(f"The archetype “{name[:80]}” is unknown. The member's is used.")
    return state


def _text_of(file: IO[bytes]) -> str:
    content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise TooLarge(f"A plan's file can be {MAX_BYTES >> 20} MB.")
    text = decode(content).rstrip("\0")
    if content.startswith(NOT_TEXT) or text.count("\0") > len(text) * STRAY_NUL_SHARE:
        raise _unreadable("The file is not text. Save the plan as JSON, Markdown or text.")
    text = text.replace("\0", "")
    if not text.strip():
        raise _unreadable("The file is empty.")
    return text


def _unreadable(message: str) -> Invalid:
    return Invalid({"file": message}, code="unreadable_plan")
