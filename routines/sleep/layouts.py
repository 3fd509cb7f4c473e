"""The table of formats: what each maker calls the columns of its export, and what they hold."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from holistic.tables import DateOrder, column_key

DateMeans = Literal["bedtime", "waking"]
# In minutes. None is for a name that makers use for several units.
Unit = float | None
MILLISECONDS, SECONDS, MINUTES, HOURS = 1 / 60_000, 1 / 60, 1.0, 60.0
INSIDE = ">"
"""`readiness>score` is the `score` of the JSON object in the column `readiness`."""


def keys(names: str) -> tuple[str, ...]:
    return tuple(map(column_key, names.split(", ")))


def counted_in(unit: Unit, names: str) -> dict[str, Unit]:
    return dict.fromkeys(keys(names), unit)


def with_units(names: str) -> dict[str, Unit]:
    """Each name with a unit after it, as in `Asleep (hours)` or `asleep_min`, and bare."""
    words = {HOURS: "h, hrs, hours", MINUTES: "min, mins, minutes", SECONDS: "s, sec, seconds"}
    named: dict[str, Unit] = {
        form.format(name, word): unit
        for name in keys(names)
        for unit, listed in words.items()
        for word in keys(listed)
        for form in ("{}_({})", "{}_{}")
    }
    return named | counted_in(None, names)


@dataclass(frozen=True)
class ExportLayout:
    """Where a field lists several columns, the first that a file has is used."""

    source: str
    marks: tuple[str, ...]
    """A file must have one of these columns, which other makers' files lack."""
    start: tuple[str, ...]
    end: tuple[str, ...]
    asleep: Mapping[str, Unit] = field(default_factory=dict)
    stages: Mapping[str, Unit] = field(default_factory=dict)
    """They add up to the time asleep, in a file with no column for that."""
    awake: Mapping[str, Unit] = field(default_factory=dict)
    """Taken from the time in bed, in a file with neither, or where they are all 0."""
    has_whole_stages: bool = False
    """Its stages fill each night, from going to bed to getting up."""
    zone: tuple[str, ...] = keys("timezone, time zone, tz")
    is_utc: bool = False
    nap: tuple[str, ...] = keys("nap, is nap, isnap")
    stage: tuple[str, ...] = keys("stage, sleep stage, level, state, value, type")
    score: tuple[str, ...] = ()
    date: tuple[str, ...] = ()
    """For a start and an end that are clock times alone."""
    date_means: DateMeans | None = None
    date_order: DateOrder | None = None
    not_sleep: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    nap_list: str = ""
    """A column that lists the day's naps, as JSON objects."""


_WHOOP_ZONE = keys(
    "Cycle timezone, Zeitzone des Zyklus, Fuseau horaire du cycle, Zona horaria del ciclo, "
    "Fuso horário do ciclo"
)
_WHOOP_START = keys(
    "Sleep onset, Beginn des Schlafs, Premiers signes de sommeil, Inicio del sueño, Início do sono"
)
_WHOOP_ASLEEP = counted_in(
    MINUTES,
    "Asleep duration (min), Schlafdauer (Min.), Durée du sommeil (min), "
    "Duración del sueño (min), Duração do sono (min)",
)
_GARMIN_DATE = keys("Sleep Score 7 Days, Sleep Score 4 Weeks, Sleep 7 Days, Sleep 4 Weeks")
_SAMSUNG = "com.samsung.health.sleep."
_WITHINGS_STAGES = counted_in(
    SECONDS, "light (s), deep (s), leicht (s), tief (s), léger (s), profond (s)"
)
_WHOOP_STAGES = ("light_sleep", "slow_wave_sleep", "rem_sleep")

PLAIN = ExportLayout(
    "file",
    marks=(),
    start=keys(
        "start time, starttime, start, sleep start, starts at, start date, startdate, sleep onset, "
        "bedtime, bed time, went to bed, in bed at, fell asleep, from"
    ),
    end=keys(
        "end time, endtime, end, sleep end, ends at, end date, enddate, wake onset, wake time, "
        "waketime, wake up time, woke up, wake, to, until"
    ),
    asleep=counted_in(MINUTES, "minutes asleep, minutesasleep, minutes slept")
    | counted_in(HOURS, "hours asleep, hours slept, hours of sleep, sleep hours")
    | with_units("asleep, time asleep, total sleep, total sleep time, total sleep duration"),
    awake=counted_in(MINUTES, "minutes awake, awake (min)"),
    score=keys("readiness score"),
    date=keys("date, day, night, night of"),
)

LAYOUTS = (
    ExportLayout(
        "oura",
        marks=keys("bedtime start"),
        start=keys("bedtime start"),
        end=keys("bedtime end"),
        asleep=counted_in(SECONDS, "total sleep duration, total sleep time"),
        score=keys("readiness score, readiness>score"),
        not_sleep={"type": ("deleted", "rest")},
    ),
    ExportLayout(
        "fitbit",
        marks=keys("Number of Awakenings, dateOfSleep, minutes in sleep period"),
        start=keys("Start Time, startTime, sleep start"),
        end=keys("End Time, endTime, sleep end"),
        asleep=counted_in(MINUTES, "Minutes Asleep, minutesAsleep"),
    ),
    ExportLayout(
        "whoop",
        marks=(*_WHOOP_ZONE, *_WHOOP_ASLEEP),
        start=_WHOOP_START,
        end=keys(
            "Wake onset, Beginn des Aufwachens, Premiers signes de réveil, Inicio de la vigilia, "
            "Início da vigília"
        ),
        asleep=_WHOOP_ASLEEP,
        awake=counted_in(MINUTES, "Awake duration (min)"),
        zone=_WHOOP_ZONE,
        nap=keys("Nap, Nickerchen, Sieste, Siesta, Sesta"),
    ),
    ExportLayout(
        "whoop",
        marks=keys("quality duration, score state"),
        start=keys("time lower bound, start"),
        end=keys("time upper bound, end"),
        asleep=counted_in(MILLISECONDS, "quality duration"),
        stages={f"score>stage_summary>total_{s}_time_milli": MILLISECONDS for s in _WHOOP_STAGES},
        is_utc=True,
    ),
    ExportLayout(
        "garmin",
        marks=keys("sleepStartTimestampGMT, napStartTimestampGMT, napList"),
        start=keys("sleepStartTimestampGMT, napStartTimestampGMT"),
        end=keys("sleepEndTimestampGMT, napEndTimestampGMT"),
        asleep=counted_in(SECONDS, "sleepTimeSeconds"),
        stages=counted_in(SECONDS, "deepSleepSeconds, lightSleepSeconds, remSleepSeconds"),
        awake=counted_in(SECONDS, "awakeSleepSeconds"),
        is_utc=True,
        not_sleep={"sleepwindowconfirmationtype": ("off_wrist", "unconfirmed")},
        nap_list="naplist",
    ),
    ExportLayout(
        "garmin",
        marks=(*_GARMIN_DATE, *keys("Body Battery")),
        start=keys("Bedtime"),
        end=keys("Wake Time"),
        asleep=counted_in(None, "Duration"),
        date=(*_GARMIN_DATE, "date"),
        date_means="waking",
    ),
    ExportLayout(
        "withings",
        marks=tuple(_WITHINGS_STAGES),
        start=keys("from, von, début, de"),
        end=keys("to, bis, fin, à"),
        stages=_WITHINGS_STAGES | counted_in(SECONDS, "rem (s)"),
        awake=counted_in(SECONDS, "awake (s), wach (s), éveillé (s)"),
    ),
    ExportLayout(
        "samsung_health",
        marks=keys(f"{_SAMSUNG}start_time, {_SAMSUNG}time_offset, time offset"),
        start=keys(f"{_SAMSUNG}start_time, start time"),
        end=keys(f"{_SAMSUNG}end_time, end time"),
        has_whole_stages=True,
        is_utc=True,
    ),
    ExportLayout(
        "sleep_cycle",
        marks=keys("Time in bed (seconds), Time asleep (seconds), Sleep Notes"),
        start=keys("Start, Went to bed"),
        end=keys("End, Woke up"),
        asleep=counted_in(SECONDS, "Time asleep (seconds)"),
        awake=counted_in(SECONDS, "Awake (seconds)"),
    ),
    ExportLayout(
        "autosleep",
        marks=keys("fellAsleepIn, asleepAvg7"),
        start=keys("bedtime"),
        end=keys("waketime"),
        asleep=counted_in(None, "asleep"),
        awake=counted_in(None, "awake"),
    ),
    ExportLayout(
        "sleep_as_android",
        marks=keys("Sched, Framerate"),
        start=keys("From"),
        end=keys("To"),
        awake=counted_in(MINUTES, "LenAdjust"),
        date_order="day_first",
    ),
    PLAIN,
)

# Sleep as Android adds a column for each reading of each night, and a row for its noise.
RAGGED = frozenset(keys("Sched"))
NAP_WORDS = {"true", "yes", "y", "1", "1.0", "x", "nap", "wahr", "vrai", "verdadero"}
NAP_TYPES = {"nap", "late_nap"}
# Samsung Health numbers its stages.
_STAGES = {
    "awake": re.compile(r"(hk\w+)?awake|wake|out of bed|40001"),
    "in_bed": re.compile(r"(hk\w+)?in[ _]?bed"),
    "asleep": re.compile(
        r"(hk\w+)?asleep.*|(light|deep|rem|core|restless)([ _]sleep)?|sleeping|n[123]|4000[234]"
    ),
}
# The files of sleep among the many in a maker's zip. A zip may garble the ñ of sueño.
FILES_OF_SLEEP = re.compile(
    r"(sleeps?|schlaf|sommeil|sue.{1,4}o|sonn?os?|sleep-export|sleepmodel|sleep-\d{4}-\d\d-\d\d"
    r"|.*sleepdata|usersleeps_.*|autosleep.*|com\.samsung\.s?health\.sleep(_stage)?(\.\d+)?)"
    r"\.(csv|json|xlsx)",
    re.IGNORECASE,
)


def stage_named(word: str) -> str:
    """`asleep`, `awake` or `in_bed`, or nothing if the word names no stage."""
    word = word[:80].casefold()
    return next((stage for stage, words in _STAGES.items() if words.fullmatch(word)), "")
