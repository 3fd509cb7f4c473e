"""The steps of importing a plan: read the file, choose its day, and build its state."""

from datetime import date
from typing import IO
from zoneinfo import ZoneInfo

from holistic.errors import Invalid, TooLarge
from holistic.llm import gateway
from routines.plan_import.choose_date import day_in_file, other_days_warning
from routines.plan_import.formats import read_plan
from routines.plan_import.from_prose import extract_plan
from routines.plan_import.normalize import normalize
from routines.plan_import.parsed_plan import ParsedPlan, Unreadable
from routines.plans.state import PlanState
from routines.profiles.archetypes import find_archetype

MAX_BYTES = 1 << 20


def read_upload(file: IO[bytes], day: date | None) -> tuple[ParsedPlan, str]:
    """The plan, by code or else by the model, and the model's reply if it was asked."""
    text = _text_of(file)
    try:
        return read_plan(text, day), ""
    except Unreadable as error:
        cause = f"This could not be read as a plan: {error}."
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
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise _unreadable("The file is not UTF-8 text. Save the plan as JSON, Markdown or text.")
    if not text.strip():
        raise _unreadable("The file is empty.")
    return text


def _unreadable(message: str) -> Invalid:
    return Invalid({"file": message}, code="unreadable_plan")
