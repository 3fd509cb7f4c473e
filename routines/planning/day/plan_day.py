"""Planning, replanning and refitting are all this one function."""

from dataclasses import dataclass
from datetime import datetime

from routines.common.choices import Source, TaskType, Zone
from routines.planning.day.blocks import Blocks
from routines.planning.day.choosing import Chooser
from routines.planning.day.commitments import Commitments, may_lie_in_work
from routines.planning.day.meal_times import usual_meal_times
from routines.planning.day.meals import add_meals
from routines.planning.day.situation import Situation
from routines.planning.day.suggestions import add_suggestions
from routines.planning.day.timetable import Scope, Timetable
from routines.planning.day.wording import TaskSlot, Written, reword, slots_of
from routines.plans.making_room import WITH_MEALS
from routines.plans.state import BlockState, Period, PlannedEvent, PlannedSleep, PlanState
from routines.plans.task_words import is_meal

WHOLE_DAY, REFIT = Scope("day"), Scope("refit")


@dataclass(frozen=True)
class PlannedDay:
    """`slots` are what a model may write, and `open_blocks` the blocks that it may describe."""

    situation: Situation
    state: PlanState
    slots: list[TaskSlot]
    open_blocks: list[BlockState]
    is_day_off: bool


def plan_day(
    situation: Situation,
    now: datetime,
    current: PlanState | None = None,
    scope: Scope = WHOLE_DAY,
    written: Written | None = None,
) -> PlannedDay:
    """Build a day in five layers. A later layer never displaces an earlier one.

    Of the `current` plan, what is past, done or pinned stays. The rest stays where it still can,
    unless the `scope` gives it up. `written` is a model's answer for the slots of an earlier call.
    """
    # 1 and 2. Busy time, and then sleep around it.
    busy = situation.life.busy
    waking = situation.life.waking[situation.day]
    day = Timetable(situation, busy, waking, current, scope, now)
    blocks = Blocks(day)
    zones = [block.zone_type for block in blocks.states]
    rests = [
        gap for gap, zone in zip(day.blocks, zones[:-1], strict=False) if zone == Zone.RECOVERY
    ]
    meal_times = usual_meal_times(day, rests if situation.life.layout else ())
    chooser = Chooser(day, meal_times)

    # 3. Commitments.
    commitments = Commitments(day, meal_times)
    commitments.add()
    blocks.make_room()

    # 4. Meals, with the commitments that follow them.
    commitments.add_after_meals(add_meals(day, chooser))
    blocks.make_room()

    # 5. Suggestions.
    add_suggestions(day, chooser, zones)
    filled = blocks.filled(is_day_off=chooser.is_day_off)
    slots = [] if scope == REFIT else slots_of(chooser)
    open_blocks = [block for block in filled if blocks.is_given_up(block)]
    if written:
        reword(chooser, slots, open_blocks, written)

    commitments.warn_about_doses()
    _warn_about_the_rest(day)
    return PlannedDay(situation, _state(day, blocks), slots, open_blocks, chooser.is_day_off)


def _warn_about_the_rest(day: Timetable) -> None:
    for message in () if day.is_import else day.waking.warnings:
        day.warn("sleep", message)
    for message in day.life.limits.warnings:
        day.warn("limits", message)
    events = [each for each in day.events if each.is_busy and not each.fills_days]
    in_breaks = {each.id for each in day.life.commitments if may_lie_in_work(each)}
    for task in day.tasks:
        # People eat and take medicine during events, and what is over is no longer a clash.
        if (
            not (span := task.span)
            or task.check_in
            or task.is_medication
            or day.where(task)[0] < day.now
        ):
            continue
        for event in events if task.task_type != TaskType.NUTRITION else ():
            is_in_a_break = event.kind in WITH_MEALS and (
                task.commitment_id in in_breaks or is_meal(task)
            )
            if span.overlaps(event.span) and not is_in_a_break:
                day.warn("overlap", f"“{task.title}” overlaps the event “{event.summary}”.")
        if not day.is_import and any(map(span.overlaps, day.waking.sleep)):
            day.warn("overlap", f"“{task.title}” falls during sleep.")


def _state(day: Timetable, blocks: Blocks) -> PlanState:
    situation, waking = day.situation, day.waking
    state = day.current or PlanState(timezone=day.tz.key, source=Source.CATALOG.value)
    state = state.model_copy(update={"blocks": blocks.states, "fit_warnings": day.warnings})
    state.events = [
        PlannedEvent(
            id=event.id or "",
            summary=event.summary,
            kind=str(event.kind),
            starts_at=event.span.start,
            ends_at=event.span.end,
            is_all_day=event.is_all_day,
            is_busy=event.is_busy,
        )
        for event in day.events
    ]
    commutes = filter(waking.span.overlaps, day.busy.commutes)
    state.commutes = [Period(starts_at=each.start, ends_at=each.end) for each in commutes]
    if day.is_import:
        return state
    state.timezone, state.archetype = day.tz.key, situation.archetype
    state.readiness_mode = situation.readiness.mode.value
    _, state.readiness_source, state.readiness_reason = situation.readiness
    state.timing_source, state.energy_source = blocks.source, blocks.energy_source
    state.waking = Period(starts_at=waking.span.start, ends_at=waking.span.end)
    state.energy_curve = blocks.curve
    state.sleep = [
        PlannedSleep(starts_at=each.start, ends_at=each.end, is_nap=each in waking.naps)
        for each in waking.sleep
    ]
    return state
