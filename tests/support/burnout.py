"""The example burnout seed, and a scripted model that reads notes for it and plans days."""

import json

from formulas.demo import EXAMPLES
from tests.support.plans import coach

SEED = json.loads((EXAMPLES / "burnout.json").read_text())
EXHAUSTED = "I am exhausted and could not get up."


def is_reading(seen):
    return "STRAIN" in seen.schema.get("properties", {})


def reading(seen):
    """Depleted, citing the passage that says "exhausted". Any other note is merely tired."""
    lines = [line for line in seen.messages[-1]["content"].splitlines() if "] " in line]
    cited = [number for number, line in enumerate(lines, 1) if "exhausted" in line]
    return {
        "relevant": True,
        "STRAIN": "Depleted" if cited else "Tired",
        "ABOUT": "Self",
        "LOST_SLEEP": False,
        "TOOK_REST": False,
        "evidence": cited or [1],
    }


def reader_and_coach(seen):
    return reading(seen) if is_reading(seen) else coach()(seen)
