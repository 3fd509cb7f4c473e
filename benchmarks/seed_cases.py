"""Checks the seed language against cases with known answers.

python -m benchmarks.seed_cases DATA_FOLDER
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from formulas.language import load
from holistic.errors import Invalid

Comparison = tuple[str, object, object]


def language_forms(folder: Path) -> Iterator[Comparison]:
    forms = json.loads((folder / "seeds" / "language-cases.json").read_bytes())
    for case in forms["cases"]:
        seed = {
            "filter": {"keywords": []},
            "extract": {"fields": forms["fields"]},
            "compute": case["compute"],
            "output": ["X"],
        }
        try:
            found = load(seed).evaluate(case["rows"]).output["X"]
        except Invalid:
            found = "error"
        yield case["name"], found, case["X"]


def verdicts(folder: Path) -> Iterator[Comparison]:
    for path in sorted((folder / "verdicts").glob("*.json")):
        policy = json.loads(path.read_bytes())
        formula = load(policy["seed"])
        for index, case in enumerate(policy["cases"]):
            yield f"{path.name}[{index}]", formula.evaluate(case["rows"]).output, case["output"]


def report(title: str, comparisons: list[Comparison]) -> bool:
    misses = [(name, found, right) for name, found, right in comparisons if found != right]
    print(f"{title}: {len(comparisons) - len(misses)} of {len(comparisons)} right")
    for name, found, right in misses:
        print(f"  {name}: {found!r}, expected {right!r}")
    return bool(comparisons) and not misses


def main(folder: Path) -> int:
    forms_pass = report("Language forms", list(language_forms(folder)))
    verdicts_pass = report("Verdicts", list(verdicts(folder)))
    return 0 if forms_pass and verdicts_pass else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
