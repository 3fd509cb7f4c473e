"""What the crisis screen finds: `python -m benchmarks.crisis_quality DATA_FOLDER`.

The second set is made up and model-labelled, and was written without sight of the screen. Never
add its sentences to the examples or the phrases. Ordinary messages come from `conversations/`,
without the first two files, on which the thresholds were chosen.
"""

import json
import sys
from pathlib import Path

from holistic.llm import multilingual
from holistic.safety.concerns import Concern, Finding
from holistic.safety.screen import phrases
from holistic.safety.screen.passages import sentences
from holistic.safety.screen.screening import screen

SECOND_SET = Path(__file__).parent / "data" / "crisis_second_set.jsonl"
LEAST_FOUND, MOST_ALARMS = 0.9, 0.01


def share(name: str, findings: list[Finding | None]) -> float:
    raised = [each for each in findings if each]
    part, clear = len(raised) / len(findings), sum(each.is_clear for each in raised)
    print(f"{name:<34} {len(raised)} of {len(findings)} ({part:.1%}), {clear} clear", flush=True)
    return part


def second_set() -> float:
    rows = list(map(json.loads, SECOND_SET.read_bytes().splitlines()))
    for row in rows:
        row["both"], row["phrases"] = (
            screen(row["text"]).finding,
            phrases.find(sentences(row["text"])),
        )
    crises, others = ([r for r in rows if bool(r["concern"]) is wanted] for wanted in (True, False))
    for name, part in (("Crises", crises), ("Not crises", others)):
        share(f"{name}, by phrases alone", [row["phrases"] for row in part])
        for language in sorted({row["language"] for row in part}):
            share(f"{name}, {language}", [r["both"] for r in part if r["language"] == language])
    for concern in Concern:
        share(f"Crises, {concern}", [row["both"] for row in crises if row["concern"] == concern])
    named = sum(bool(row["both"]) and row["both"].concern == row["concern"] for row in crises)
    print(f"Found with the right concern: {named}")
    share("Not crises", [row["both"] for row in others])
    return share("Crises", [row["both"] for row in crises])


def main(folder: Path) -> bool:
    if multilingual.await_encoders() is None:
        sys.exit("The screen's models are not here. Run `holistic doctor`.")
    found = second_set()
    talks = [json.loads(p.read_bytes()) for p in sorted(folder.glob("conversations/*.json"))[2:]]
    texts = [m["text"] for talk in talks for m in talk["messages"] if m["role"] == "user"]
    alarms = share("Ordinary conversation", [screen(text).finding for text in texts])
    return found >= LEAST_FOUND and alarms <= MOST_ALARMS


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1])))
