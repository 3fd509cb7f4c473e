"""Compiles every agenda of a data folder, and checks known seeds against theirs.

python -m benchmarks.agendas DATA_FOLDER
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from formulas.compiling.agenda_check import check_against_agenda
from formulas.compiling.outline import compile_outline
from formulas.compiling.policy.words import identifier
from formulas.language import load

FIRSTHAND = {"ACCOUNT_TYPE": "Firsthand"}
SEVERE = FIRSTHAND | {"INCIDENT_SEVERITY": "Severe incident"}
ASSURED = FIRSTHAND | {
    "INCIDENT_SEVERITY": "Mild incident",
    "ASSURANCE_OF_SAFETY": "Assurance given",
}
ANSWERS: list[tuple[str, list[dict[str, Any]], float | None, str]] = [
    ("V0", [SEVERE] * 2, None, "Critical Risk"),
    ("V0", [SEVERE], None, "Low Risk"),
    ("V0", [SEVERE | {"ACCOUNT_TYPE": "Secondhand"}] * 2, None, "Low Risk"),
    ("V1", [SEVERE], None, "Critical Risk"),
    ("V1", [ASSURED], None, "High Risk"),
    ("V2", [FIRSTHAND | {"INCIDENT_SEVERITY": "Moderate incident"}], 5, "High Risk"),
    ("V3", [{**SEVERE, "AGE_YEARS": 1}], 15, "Critical Risk"),
    ("V3", [{**SEVERE, "AGE_YEARS": 2.5}], 7.5, "High Risk"),
    ("V3", [{**SEVERE, "AGE_YEARS": 4}], 3.75, "Low Risk"),
]
FAULTS = {
    "no-firsthand-filter-a": {"excluded_rows_count"},
    "no-firsthand-filter-b": {"excluded_rows_count"},
    "compares-free-text": {"free_text_decides"},
    "repaired-b": set(),
}

Outcome = tuple[str, bool]


def errors(seed: dict[str, Any], agenda: str) -> set[str]:
    return {f.code for f in check_against_agenda(load(seed), agenda) if f.severity == "error"}


def compiled(data: Path) -> Iterator[Outcome]:
    for path in sorted(data.glob("agendas/*.txt")):
        agenda = path.read_text()
        yield path.stem, not errors(compile_outline(agenda).seed, agenda)


def answers(data: Path) -> Iterator[Outcome]:
    for version, rows, score, verdict in ANSWERS:
        seed = compile_outline((data / f"agendas/G1_allergy_{version}.txt").read_text()).seed
        output = load(seed).evaluate(rows).output
        yield f"{version} {rows}", (output.get("SCORE"), output["VERDICT"]) == (score, verdict)


def known_seeds(data: Path) -> Iterator[Outcome]:
    agenda = (data / "agendas/G1_allergy_V2.txt").read_text()
    for name, faults in FAULTS.items():
        yield name, errors(json.loads((data / f"seeds/{name}.json").read_text()), agenda) == faults
    for path in sorted(data.glob("verdicts/*.json")):
        known = json.loads(path.read_text())
        yield path.stem, not errors(known["seed"], known["agenda"])


def real_cases(data: Path) -> Iterator[Outcome]:
    """The compiled seed against ground truth. The rows call the scored field OUTCOME."""
    for path in sorted(data.glob("verdicts/*.json")):
        known = json.loads(path.read_text())
        formula = load(compile_outline(known["agenda"]).seed)
        scale = next(
            f for f in formula.fields if f.name in formula.depends_on("BASE_POINTS") - {*FIRSTHAND}
        )
        flags = {identifier(f.description): f.name for f in formula.fields if f.type == "bool"}
        values = {value.split(" (")[0]: value for value in scale.values}
        for number, case in enumerate(known["cases"]):
            rows = [
                {flags.get(name, name): value for name, value in row.items()}
                for row in case["rows"]
            ]
            for row in rows:
                row[scale.name] = values[row.pop("OUTCOME").split(" (")[0]]
            yield f"{path.stem} case {number}", formula.evaluate(rows).output == case["output"]


def main(data: Path) -> int:
    is_right = True
    for title, outcomes in {
        "Agendas that compile and pass their own check": list(compiled(data)),
        "Known answers from compiled seeds": list(answers(data)),
        "Real cases judged right by compiled seeds": list(real_cases(data)),
        "Known seeds refused for their fault, or passed": list(known_seeds(data)),
    }.items():
        missed = [name for name, right in outcomes if not right]
        print(
            f"{title}: {len(outcomes) - len(missed)} of {len(outcomes)}", *missed[:10], sep="\n  "
        )
        is_right &= bool(outcomes) and not missed
    return int(not is_right)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
