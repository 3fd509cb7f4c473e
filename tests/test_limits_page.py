"""docs/limits.md gives the same limits that the benchmark tries against a real server."""

import re
from pathlib import Path

from benchmarks.limits.__main__ import TRIALS

PAGE = Path(__file__).parents[1] / "docs" / "limits.md"
# The benchmark checks these in its own way, because passing them is not refused.
CAPPED = {"A page": 200, "Recall results": 200, "`Prefer: wait`": 60}


def test_the_page_and_the_benchmark_agree():
    rows = [line.split("|")[1:3] for line in PAGE.read_text().splitlines() if line.startswith("|")]
    limits = [(trial.name, trial.limit) for trial in TRIALS] + list(CAPPED.items())
    for name, limit in limits:
        values = [value for title, value in rows if title.strip() == name]
        assert len(values) == 1, f"The page should have one row for: {name}"
        assert f"{limit:,}" in re.findall(r"\d+(?:,\d{3})*", values[0]), name
    assert "Requests for each key" in [title.strip() for title, _ in rows]


def test_no_trial_is_dropped_unnoticed():
    assert len({trial.name for trial in TRIALS}) == len(TRIALS) == 105
