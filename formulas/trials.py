"""What `holistic doctor` asks of the model that judges."""

import json
from importlib.resources import files

from formulas.language import load
from formulas.runs.extraction.reader import Reader
from holistic.llm.trials import Weakness, trial

NOTE = "I am completely exhausted. I worked until midnight all week and I can't cope any more."


@trial("judging", "judging")
def read_a_note() -> str:
    formula = load(json.loads((files("formulas") / "examples" / "burnout.json").read_bytes()))
    if Reader(formula, None).read(NOTE, on_call=lambda: None).fields is None:
        raise Weakness(
            "found nothing about burnout in a note that describes it.",
            "Name a stronger model in HOLISTIC_JUDGE_MODEL.",
        )
    return "read a note against the example policy."
