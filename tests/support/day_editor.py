"""A small day, and a person's ways of working it in the day editor."""

import re
from datetime import date, datetime, time

from playwright.sync_api import expect

from holistic.accounts.actors import SYSTEM
from routines.calendars.editing import add_event
from routines.models import PlanItem
from routines.plans.saving import store_plan
from routines.plans.state import BlockState, CurvePoint, PlanState, TaskState

DAY = date(2099, 1, 12)
MARKUP = "</title><img src=x onerror=alert(1)>"


def plan_for(member, day):
    def at(hour, minute=0):
        return datetime.combine(day, time(hour, minute), member.zone)

    def block(name, zone, start, end, **tasks):
        states = [TaskState(title=t, starts_at=at(h), ends_at=at(h, 30)) for t, h in tasks.items()]
        return BlockState(
            name=name, zone_type=zone, starts_at=at(start), ends_at=at(end), tasks=states
        )

    state = PlanState(
        timezone=member.timezone,
        source="catalog",
        energy_curve=[CurvePoint(at=at(hour), level=40 + 3 * hour) for hour in range(7, 16)],
        blocks=[
            block("Morning", "maintenance", 7, 9, Workout=7, Breakfast=8),
            block("Focus", "peak", 9, 12, Writing=10),
            block("Afternoon", "recovery", 12, 15, Lunch=13),
        ],
    )
    # A later event would have the earlier plans refitted while a journey works on them.
    if not member.plans.exists():
        add_event(member=member, summary=MARKUP, start=at(11), end=at(12))
    return store_plan(member=member, day=day, state=state, author=SYSTEM, summary="Planned")


def card(page, title):
    # A pattern, since plain text matches in any case, and a replan may suggest an "Easy workout".
    return page.locator(".task .face", has_text=re.compile(re.escape(title)))


def drag(page, handle, minutes):
    handle.hover()
    box = handle.bounding_box()
    hours = [mark.bounding_box()["y"] for mark in page.locator(".hour").all()[:2]]
    y = box["y"] + box["height"] / 2 + minutes * (hours[1] - hours[0]) / 60
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, y, steps=3)
    page.mouse.up()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def said(page, words):
    expect(page.locator("#said")).to_contain_text(words)


def stored(title):
    task = PlanItem.objects.get(task_title=title)
    return f"{task.scheduled_time:%H:%M}", task.estimated_duration_minutes, task.block.name
