"""Print the day that each energy timeline in DATA_FOLDER/timelines gives, and check its rules."""

import json
import sys
from datetime import date
from itertools import pairwise
from pathlib import Path
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from routines.timing.day_blocks import DayShape, shape_day
from routines.timing.energy_timeline import Timeline

TZ = ZoneInfo("UTC")


def faults(shape: DayShape) -> list[str]:
    spans = [block.span for block in shape.blocks]
    peak = next(block.span for block in shape.blocks if block.zone == "peak")
    in_peak = [point.level for point in shape.curve if peak.start <= point.at < peak.end]
    rules = {
        "blocks do not touch": all(a.end == b.start for a, b in pairwise(spans)),
        "a block is under 45 minutes": all(span.minutes >= 45 for span in spans),
        "the peak is missed": max(in_peak) == max(point.level for point in shape.curve),
    }
    return [fault for fault, holds in rules.items() if not holds]


def main(folder: Path) -> int:
    paths = sorted((folder / "timelines").glob("*.json")) or sorted(folder.glob("*.json"))
    missed = 0
    for path in paths:
        slots = json.loads(path.read_bytes())["energy_timeline"]
        timeline = TypeAdapter(Timeline).validate_python(slots)
        shape = shape_day(day=date(2027, 1, 11), tz=TZ, timeline=timeline)
        found = faults(shape)
        missed += bool(found)
        print(f"{path.name}: {', '.join(found) or 'ok'}")
        for block in shape.blocks:
            print(f"  {block.span.label(TZ)}  {block.name:<18} energy {block.energy}")
    print(f"{len(paths) - missed} of {len(paths)} timelines give a valid day")
    return 1 if missed or not paths else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python -m benchmarks.timelines DATA_FOLDER")
    sys.exit(main(Path(sys.argv[1])))
