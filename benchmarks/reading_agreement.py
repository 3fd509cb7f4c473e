"""How often a real model reads a review as CEBaB's labellers did, for a seed with four fields.

python -m benchmarks.reading_agreement DATA_FOLDER [--split test] [--reviews 40]

It asks the model that the environment names. Try changes to the prompt on `--split dev`, so that
the test reviews play no part in choosing it.
"""

import argparse
import os
from collections import Counter
from pathlib import Path
from typing import Any

import django

from benchmarks.harness.server import empty_installation
from benchmarks.harness.topic_seed import reviews, topic_seed

TOPICS = ("food", "service", "ambiance", "noise")
LABELS = ("Positive", "Negative", "unknown")


def read(wanted: list[dict[str, Any]]) -> list[dict[str, str]]:
    """Each review's answers, by the reader that runs use. A failed call agrees with nothing."""
    from formulas.language import load
    from formulas.runs.extraction.reader import Reader
    from holistic.llm.failures import ModelFailure
    from holistic.llm.retries import call_sink

    call_sink.set(lambda call: None)  # With no call log, it needs no database.
    fields = [topic_seed(topic)["extract"]["fields"][0] for topic in TOPICS]
    reader = Reader(load(topic_seed("food") | {"extract": {"fields": fields}}), None)
    answers = []
    for review in wanted:
        try:
            row = reader.read(review["text"], on_call=lambda: None).fields or {}
            answers.append({topic: row.get(topic.upper(), "unknown") for topic in TOPICS})
        except ModelFailure:
            answers.append(dict.fromkeys(TOPICS, "failed"))
        pairs = (f"{answers[-1][topic]}/{review[topic]}" for topic in TOPICS)
        print(review["id"], *pairs, flush=True)
    return answers


def main(folder: Path, split: str, count: int) -> None:
    if not os.environ.get("HOLISTIC_LLM_MODEL"):
        print("Skipped: it needs a real model, and HOLISTIC_LLM_MODEL is not set.")
        return
    labelled = (each for each in reviews(folder) if all(each[topic] in LABELS for topic in TOPICS))
    wanted = [review for review in labelled if review["split"] == split][:count]
    with empty_installation() as env:
        os.environ.update(env, DJANGO_SETTINGS_MODULE="holistic.settings")
        django.setup()
        answers = read(wanted)
    print(f"\nOf {len(wanted)} reviews: the model agrees / the commonest label would")
    for topic in TOPICS:
        agreed = sum(a[topic] == b[topic] for a, b in zip(answers, wanted, strict=True))
        print(f"{topic}: {agreed} / {max(Counter(each[topic] for each in wanted).values())}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", choices=["train", "dev", "test"], default="test")
    parser.add_argument("--reviews", type=int, default=40)
    asked = parser.parse_args()
    main(asked.folder, asked.split, asked.reviews)
