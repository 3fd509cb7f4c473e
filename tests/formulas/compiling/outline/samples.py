"""Made-up agendas from several fields, each in a style of its own."""

import re
from pathlib import Path

from formulas.compiling.outline import compile_outline
from formulas.language import load

AGENDAS = {path.stem: path.read_text() for path in Path(__file__).parent.glob("agendas/*.md")}
MANUAL = (Path(__file__).parents[4] / "docs/outline.md").read_text()
AGENDAS["manual"] = re.search(r"```markdown\n(.*?)```", MANUAL, re.S)[1]
NAMES = sorted(AGENDAS)


def judge(agenda, rows):
    output = load(compile_outline(agenda).seed).evaluate(rows).output
    return output.get("SCORE"), output["VERDICT"]
