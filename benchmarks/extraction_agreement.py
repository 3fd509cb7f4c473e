"""How often `holistic judge` agrees with CEBaB's annotators on service, with a real model.

    python -m benchmarks.extraction_agreement DATA_FOLDER [SPLIT [REVIEWS_PER_LABEL]]

It uses the model and the data folder that the environment names, so a second go is free.
"""

import json
import os
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.harness.server import command
from benchmarks.harness.topic_seed import json_lines, reviews, topic_seed

LABELS = ("Positive", "Negative", "unknown")
TARGET = 0.8


def sample(folder: Path, split: str, each: int) -> list[dict[str, Any]]:
    chance, pool = random.Random(0), [r for r in reviews(folder) if r["split"] == split]
    drawn = [chance.sample([r for r in pool if r["service"] == label], each) for label in LABELS]
    return [review for trio in zip(*drawn, strict=True) for review in trio]


def answer(verdict: dict[str, Any]) -> str:
    """A review that is not relevant is unknown. One that was never read counts as wrong."""
    if verdict["unread"]:
        return "unread"
    return verdict["evidence"][0]["fields"]["SERVICE"] if verdict["evidence"] else "unknown"


def main(folder: Path, split: str = "test", each: str = "30") -> bool:
    drawn = sample(folder, split, int(each))
    with tempfile.TemporaryDirectory() as scratch:
        seed, documents = Path(scratch, "seed.json"), Path(scratch, "reviews.jsonl")
        seed.write_text(json.dumps(topic_seed("service")))
        documents.write_bytes(json_lines({"subject": r["id"], "text": r["text"]} for r in drawn))
        options = ("--json", "--no-filter", "--early-stop", "off")
        run = json.loads(command(os.environ, "judge", str(seed), str(documents), *options))
    answers = {verdict["subject"]: answer(verdict) for verdict in run["results"]}
    for label in LABELS:
        given = Counter(answers[review["id"]] for review in drawn if review["service"] == label)
        print(f"{label}: {dict(given.most_common())}")
    agreed = sum(answers[review["id"]] == review["service"] for review in drawn)
    print(f"Agreed on {agreed} of {len(drawn)} ({agreed / len(drawn):.1%}; target {TARGET:.0%})")
    return agreed >= TARGET * len(drawn)


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1]), *sys.argv[2:]))
