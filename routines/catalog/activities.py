"""An activity as the planner sees it."""

from dataclasses import dataclass

from routines.common.choices import Effort, OpenHours, PartOfDay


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
    tags: tuple[str, ...] = ()
