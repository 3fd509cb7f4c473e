"""An activity as the planner sees it."""

from dataclasses import dataclass

from routines.common.choices import Days, Effort, OpenHours, PartOfDay


@dataclass(frozen=True)
class CatalogActivity:
    slug: str
    title: str
    description: str
    task_type: str
    role: str
    minutes: int
    effort: str = Effort.LIGHT
    hours: str = OpenHours.ANY
    parts_of_day: tuple[str, ...] = tuple(PartOfDay)
    archetypes: tuple[str, ...] = ()
    ingredients: tuple[str, ...] | None = None
    strains: tuple[str, ...] | None = None
    goals: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    days: str = Days.ANY
    is_demanding: bool = False
    is_portable: bool = False
    is_habit: bool = False
    grows_to: int | None = None
