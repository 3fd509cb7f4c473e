"""Which activities suit this member today, best first."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from hashlib import sha256

from routines.catalog.activities import CatalogActivity
from routines.catalog.history import History
from routines.catalog.tastes import Tastes
from routines.common.choices import Days, Effort, Readiness, Role

# Added to an activity's place in its role's rotation, which runs from 0 to 1. Lowest wins.
OWN_ARCHETYPE = -0.35
OTHER_ARCHETYPE = 10
LIKED = -1.3
SERVES_A_GOAL = -0.9
MADE_FOR_THE_DAY = -0.5
FITS_READINESS = -1
TOO_EASY = 0.6
PLANNED_YESTERDAY = 2
EACH_COMPLAINT = 0.25
CAN_GROW = -1
EVER_DONE = -0.1
# The catalogue's topics for what needs kit or a skill, and for those who stay seated.
SPECIAL, SEATED = "special", "seated"


@dataclass(frozen=True)
class Ranking:
    """`attempt` counts the times that the day was planned, so that planning again differs."""

    day: date
    archetype: str
    readiness: Readiness
    is_day_off: bool
    tastes: Tastes
    history: History
    seed: str
    attempt: int = 0

    def is_welcome(self, activity: CatalogActivity) -> bool:
        return (
            activity.days != (Days.WORK if self.is_day_off else Days.OFF)
            and not (activity.is_demanding and self.readiness == Readiness.RECOVERY)
            and not self.tastes.is_disliked(activity)
        )

    def for_today(self, pool: Sequence[CatalogActivity]) -> list[CatalogActivity]:
        """A role's activities take turns by date, so days differ even with no history."""
        pool = self._shuffled(pool, f"{self.seed}/{self.attempt}")
        turns = sum(map(self._suits, pool)) or len(pool)
        costs = {
            each.slug: (place - self.day.toordinal()) % turns / turns
            + self._lasting_cost(each)
            + self._cost_today(each)
            for place, each in enumerate(pool)
        }
        return sorted(pool, key=lambda each: costs[each.slug])

    def as_habits(self, pool: Sequence[CatalogActivity]) -> list[CatalogActivity]:
        """The same order every day, with the one that they have been keeping first."""
        pool = self._shuffled([each for each in pool if each.is_habit], self.seed)
        costs = {
            each.slug: place / len(pool) + self._lasting_cost(each) + CAN_GROW * bool(each.grows_to)
            for place, each in enumerate(pool)
        }
        return sorted(pool, key=lambda each: (-self.history.done[each.slug], costs[each.slug]))

    def _shuffled(self, pool: Sequence[CatalogActivity], seed: str) -> list[CatalogActivity]:
        return sorted(
            filter(self._is_offered, pool),
            key=lambda e: (not self._suits(e), sha256(f"{seed}/{e.slug}".encode()).digest()),
        )

    def _is_offered(self, activity: CatalogActivity) -> bool:
        return (
            self.is_welcome(activity)
            and not self.history.gives_way(activity.slug)
            and (SPECIAL not in activity.topics or self.tastes.is_liked(activity))
            and (activity.effort != Effort.HARD or self._suits(activity))
        )

    def _suits(self, activity: CatalogActivity) -> bool:
        """What they like suits them whatever their archetype, unless it is hard."""
        is_liked = activity.effort != Effort.HARD and self.tastes.is_liked(activity)
        return not activity.archetypes or self.archetype in activity.archetypes or is_liked

    def _lasting_cost(self, activity: CatalogActivity) -> float:
        return (
            OWN_ARCHETYPE * (self.archetype in activity.archetypes)
            + OTHER_ARCHETYPE * (not self._suits(activity))
            + LIKED * self.tastes.is_liked(activity)
            + SERVES_A_GOAL * (not self.tastes.goals.isdisjoint(activity.goals))
            + 2 * TOO_EASY * (SEATED in activity.topics)
        )

    def _cost_today(self, activity: CatalogActivity) -> float:
        slug, history = activity.slug, self.history
        is_taxing = activity.is_demanding or activity.effort == Effort.HARD
        is_easy = activity.role == Role.WORKOUT and activity.effort == Effort.LIGHT
        return (
            MADE_FOR_THE_DAY * (activity.days == Days.OFF)
            + FITS_READINESS * (is_taxing and self.readiness == Readiness.PERFORMANCE)
            + TOO_EASY * is_easy
            + (PLANNED_YESTERDAY / self._days_away[slug] if slug in self._days_away else 0)
            + EACH_COMPLAINT * (history.skipped[slug] + history.rated_poorly[slug])
            + EVER_DONE * bool(history.done[slug])
        )

    @cached_property
    def _days_away(self) -> dict[str, int]:
        return self.history.days_away(self.day)
