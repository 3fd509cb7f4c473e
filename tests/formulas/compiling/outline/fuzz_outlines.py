"""Mangles agendas. Each must be refused, or give a seed that passes its own check."""

import re
from pathlib import Path

from hypothesis import strategies as st

from formulas.compiling.agenda_check import check_against_agenda
from formulas.compiling.outline import OutlineError, compile_outline
from formulas.language import load

_FOLDER = Path(__file__).parent / "agendas"
_AGENDAS = [path.read_text() for path in sorted(_FOLDER.glob("*.md"))]
_ODD = """0 -1 0.001 999999999 ** **** | ``` # ( ) ' " \\ : ; > < - not no or and unless
otherwise score points years twice if all İ ß ² ٣ 破 ![]() [] &#0; <b>"""


_LINES = [f"\n{line}\n" for agenda in _AGENDAS for line in agenda.splitlines()]
_EDITS = st.tuples(
    st.randoms(use_true_random=True),
    st.integers(0, 4),
    st.sampled_from(_ODD.split()) | st.sampled_from(["", "\n", "\n    "]) | st.sampled_from(_LINES),
)


@st.composite
def agendas(draw):
    """An agenda with a few words replaced by odd ones, by white space or by others' lines."""
    pieces = re.split(r"(\W)", draw(st.sampled_from(_AGENDAS)))
    for dice, length, new in draw(st.lists(_EDITS, min_size=1, max_size=8)):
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
