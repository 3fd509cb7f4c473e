"""A fact that binds plans and that staff set is theirs to remove. A member can only ask."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from holistic.errors import Forbidden
from memory.models.facts import Fact

STAYS = "Staff set this constraint, so it stays until they change it. They have been asked to."


@dataclass(frozen=True)
class Guard:
    """An app that enforces facts says which they are, and hears a member's request to drop one."""

    binds: Callable[[Fact], bool]
    hear_request: Callable[[Fact], None]


_guards: list[Guard] = []


class SetByStaff(Forbidden):
    """Staff have been told by the time it is raised, so don't let it undo the transaction."""

    code = "set_by_staff"

    def __init__(self, detail: str = STAYS) -> None:
        super().__init__(detail)


def register_guard(guard: Guard) -> None:
    _guards.append(guard)


def binds_plans(fact: Fact) -> bool:
    return fact.category == "constraint" or any(guard.binds(fact) for guard in _guards)


def refer_to_staff(facts: Iterable[Fact]) -> list[Fact]:
    """Those that a member may not remove or change. Staff are told of the request."""
    held = [f for f in facts if f.set_by_staff and not f.replaced_at and binds_plans(f)]
    for fact in held:
        for guard in _guards:
            guard.hear_request(fact)
    return held
