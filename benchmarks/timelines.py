"""Print the day that each energy timeline in DATA_FOLDER/timelines gives, and check its rules."""

import json
import sys
from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from routines.common.choices import Zone
from routines.timing.day_blocks import cut_day, timeline_energy, timeline_hours
from routines.timing.energy_timeline import Timeline
from routines.timing.layouts import DEFAULT_HOURS, STANDARD
from routines.timing.local_time import QUARTER, Span, minute_instant

TZ = ZoneInfo("UTC")
DAY = date(2027, 1, 11)
PEAK = [spec.zone for spec in STANDARD].index(Zone.PEAK)


def faults(edges: Sequence[int], levels: Sequence[float]) -> list[str]:
    in_peak = levels[edges[PEAK] // QUARTER : edges[PEAK + 1] // QUARTER]
    rules = {
        "a block is under 45 minutes": all(end - start >= 45 for start, end in pairwise(edges)),
        "the peak is missed": round(max(in_peak)) == round(max(levels)),
    }
    return [fault for fault, holds in rules.items() if not holds]


def main(folder: Path) -> int:
    paths = sorted((folder / "timelines").glob("*.json")) or sorted(folder.glob("*.json"))
    missed = 0
    for path in paths:
        slots = json.loads(path.read_bytes())["energy_timeline"]
        timeline = TypeAdapter(Timeline).validate_python(slots)
        hours = timeline_hours(timeline, STANDARD, DEFAULT_HOURS)
        span = Span(minute_instant(DAY, hours.wake, TZ), minute_instant(DAY, hours.bed, TZ))
        energy = timeline_energy(timeline, span, TZ)
        edges = cut_day(STANDARD, span, TZ, energy)
        found = faults(edges, energy.levels)
        missed += bool(found)
        print(f"{path.name}: {', '.join(found) or 'ok'}")
        for spec, (start, end) in zip(STANDARD, pairwise(edges), strict=True):
            level = fmean(energy.levels[start // QUARTER : end // QUARTER])
            print(f"  {span.part(start, end).label(TZ)}  {spec.name:<18} energy {level:.0f}")
    print(f"{len(paths) - missed} of {len(paths)} timelines give a valid day")
    return 1 if missed or not paths else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python -m benchmarks.timelines DATA_FOLDER")
    sys.exit(main(Path(sys.argv[1])))
