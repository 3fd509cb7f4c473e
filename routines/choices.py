"""The fixed words of a plan. No Django here, so that pure code can use them."""

from enum import StrEnum


class Zone(StrEnum):
    PEAK = "peak"
    MAINTENANCE = "maintenance"
    RECOVERY = "recovery"


class TaskType(StrEnum):
    EXERCISE = "exercise"
    NUTRITION = "nutrition"
    WORK = "work"
    FOCUS = "focus"
    RECOVERY = "recovery"
    WELLNESS = "wellness"
    SOCIAL = "social"


class Priority(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class Readiness(StrEnum):
    PERFORMANCE = "Performance"
    PRODUCTIVE = "Productive"
    RECOVERY = "Recovery"


class Source(StrEnum):
    MODEL = "model"
    CATALOG = "catalog"
    IMPORT = "import"


class CheckInStatus(StrEnum):
    COMPLETED = "completed"
    PARTIAL = "partial"
    SKIPPED = "skipped"


def choices(words: type[StrEnum]) -> list[tuple[str, str]]:
    """An enum as a model field's `choices`."""
    return [(word.value, word.value.capitalize()) for word in words]
