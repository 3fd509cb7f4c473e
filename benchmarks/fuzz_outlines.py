"""Mangles agendas. Each must be refused, or give a seed that passes its own check.

python -m benchmarks.fuzz_outlines [EXAMPLES]
"""

from pathlib import Path

from hypothesis import strategies as st

from benchmarks.fuzz_texts import fuzz, mangled
from formulas.compiling.agenda_check import check_against_agenda
from formulas.compiling.outline import OutlineError, compile_outline
from formulas.language import load

_FOLDER = Path(__file__).parents[1] / "tests/formulas/compiling/outline/agendas"
_AGENDAS = [path.read_text() for path in sorted(_FOLDER.glob("*.md"))]
_ODD = """0 -1 0.001 999999999 ** **** | ``` # ( ) ' " \\ : ; > < - not no or and unless
otherwise score points years twice if all İ ß ² ٣ 破 ![]() [] &#0; <b>"""


def agendas(repeats: tuple[int, ...] = (1,)) -> st.SearchStrategy[str]:
    return mangled(_AGENDAS, _ODD.split(), repeats=repeats)


def compile_and_check(agenda: str) -> None:
    try:
        seed = compile_outline(agenda).seed
    except OutlineError:
        return
    errors = [f for f in check_against_agenda(load(seed), agenda) if f.severity == "error"]
    assert not errors, errors


if __name__ == "__main__":
    tried = fuzz(compile_and_check, agendas(repeats=(1,) * 60 + (3, 30, 1_000)), usually=1_000)
    print(f"{tried:,} agendas: no crash, no hang, and no seed that fails its own check")
