"""Telling the planner that a member's life has changed, without importing it."""

from collections.abc import Callable

from holistic.accounts.models import Member

PROFILE_CHANGED = "the profile was changed"

Listener = Callable[[Member, str], object]

_listeners: list[Listener] = []


def on_refit_request(listener: Listener) -> None:
    if listener not in _listeners:
        _listeners.append(listener)


def request_refit(member: Member, reason: str) -> None:
    """Ask for today's and later plans to be refitted. Call it in the change's transaction.

    `reason`, such as "a trip was added", goes into plans' histories. Those outlast what was
    changed, so it must not quote the member.
    """
    for listener in _listeners:
        listener(member, reason)


def refit_for_new_zone(member: Member) -> None:
    request_refit(member, "the time zone was changed")
