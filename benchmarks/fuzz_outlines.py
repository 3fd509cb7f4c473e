"""Mangles agendas. Each must be refused, or give a seed that passes its own check.

python -m benchmarks.fuzz_outlines [EXAMPLES]
"""

import re
import sys
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from formulas.agenda_check import check_against_agenda
from formulas.language import load
from formulas.outline import OutlineError, compile_outline

_FOLDER = Path(__file__).parents[1] / "tests/formulas/outline/agendas"
_AGENDAS = [path.read_text() for path in sorted(_FOLDER.glob("*.md"))]
_LINES = [f"\n{line}\n" for agenda in _AGENDAS for line in agenda.splitlines()]
_ODD = """0 -1 0.001 999999999 ** **** | ``` # ( ) ' " \\ : ; > < - not no or and unless
otherwise score points years twice if all İ ß ² ٣ 破 ![]() [] &#0; <b>"""

_edits = st.tuples(
    st.randoms(use_true_random=True),
    st.integers(0, 4),
    st.sampled_from(_ODD.split()) | st.sampled_from(["", "\n", "\n    "]) | st.sampled_from(_LINES),
)


@st.composite
def agendas(draw: st.DrawFn) -> str:
    pieces = re.split(r"(\W)", draw(st.sampled_from(_AGENDAS)))
    for dice, length, new in draw(st.lists(_edits, min_size=1, max_size=8)):
        place = dice.randrange(len(pieces))
        pieces[place : place + length] = [new]
    return "".join(pieces)


def compile_and_check(agenda: str) -> None:
    try:
        seed = compile_outline(agenda).seed
    except OutlineError:
        return
    errors = [f for f in check_against_agenda(load(seed), agenda) if f.severity == "error"]
    assert not errors, errors


if __name__ == "__main__":
    examples = int(sys.argv[1]) if sys.argv[1:] else 1_000
    patient = settings(
        max_examples=examples, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    patient(given(agendas())(compile_and_check))()
    print(f"{examples:,} agendas: no crash, and no seed that fails its own check")
