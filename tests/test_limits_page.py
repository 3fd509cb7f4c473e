"""docs/limits.md says what the benchmark tries."""

from pathlib import Path

from benchmarks.limits.__main__ import TRIALS

PAGE = Path(__file__).parents[1] / "docs" / "limits.md"
TRIED_APART = {"A page", "Recall results", "`Prefer: wait`", "Requests for each key"}


def test_the_page_and_the_benchmark_agree():
    rows = [
        [cell.strip() for cell in line.split("|")[1:-1]] for line in PAGE.read_text().splitlines()
    ]
    tried = {row[0]: row for row in rows if row[3:] in (["Yes"], ["`--all`"])}
    assert {row[3] for row in rows if row[3:]} == {"Tried", "---", "", "Yes", "`--all`", "Test"}
    assert tried.keys() == {trial.name for trial in TRIALS} | TRIED_APART
    for trial in TRIALS:
        _, value, _, how = tried[trial.name]
        assert (f"{trial.limit:,}" in value, how) == (True, trial.tried), trial.name
