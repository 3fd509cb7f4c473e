"""The fixed values of plans and activities. They are plain enums, so pure code can use them."""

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


class Origin(StrEnum):
    """Why a task is in its plan."""

    COMMITMENT = "commitment"
    MEAL = "meal"
    SUGGESTION = "suggestion"
    ADDED = "added"
    IMPORT = "import"


class CheckInStatus(StrEnum):
    COMPLETED = "completed"
    PARTIAL = "partial"
    SKIPPED = "skipped"


DONE = (CheckInStatus.COMPLETED, CheckInStatus.PARTIAL)


class Meal(StrEnum):
    BREAKFAST = "breakfast"
    LUNCH = "lunch"
    DINNER = "dinner"


class Anchor(StrEnum):
    """A moment of the member's own day that a commitment follows."""

    WAKING = "waking"
    BREAKFAST = "breakfast"
    LUNCH = "lunch"
    DINNER = "dinner"
    BED = "bed"


class Role(StrEnum):
    """The place in a day's outline that an activity can fill."""

    WAKE = "wake"
    MOBILITY = "mobility"
    BREAKFAST = "breakfast"
    PLAN = "plan"
    FOCUS = "focus"
    PAUSE = "pause"
    WORK = "work"
    LUNCH = "lunch"
    STROLL = "stroll"
    REST = "rest"
    ADMIN = "admin"
    PRACTICE = "practice"
    SNACK = "snack"
    WORKOUT = "workout"
    DINNER = "dinner"
    CONNECT = "connect"
    UNWIND = "unwind"
    REFLECT = "reflect"
    SLEEP = "sleep"


class PartOfDay(StrEnum):
    """Of the member's own day, whatever the clock says: its meals divide the three."""

    MORNING = "morning"
    AFTERNOON = "afternoon"
    EVENING = "evening"


class Effort(StrEnum):
    NONE = "none"
    LIGHT = "light"
    MODERATE = "moderate"
    HARD = "hard"


class OpenHours(StrEnum):
    """What an activity needs of the clock, which matters on a night shift."""

    ANY = "any"
    DAYLIGHT = "daylight"
    SOCIABLE = "sociable"


class Days(StrEnum):
    """The kind of day that an activity suits."""

    ANY = "any"
    WORK = "work"
    OFF = "off"


class Goal(StrEnum):
    """What an activity helps with."""

    SLEEP = "sleep"
    STRENGTH = "strength"
    FITNESS = "fitness"
    RUNNING = "running"
    FLEXIBILITY = "flexibility"
    WEIGHT = "weight"
    EATING = "eating"
    ENERGY = "energy"
    STRESS = "stress"
    MOOD = "mood"
    FOCUS = "focus"
    LEARNING = "learning"
    COMPANY = "company"


class EventKind(StrEnum):
    WORK = "work"
    MEAL = "meal"
    EXERCISE = "exercise"
    TRAVEL = "travel"
    OTHER = "other"


class TermKind(StrEnum):
    """Of a row in the table that gives constraints their limits."""

    FOOD = "food"
    MOVEMENT = "movement"
    DIET = "diet"
    INJURY = "injury"
    CONDITION = "condition"
    HARMLESS = "harmless"


def choices(words: type[StrEnum]) -> list[tuple[str, str]]:
    """An enum as a model field's `choices`."""
    return [(word.value, word.value.capitalize()) for word in words]
