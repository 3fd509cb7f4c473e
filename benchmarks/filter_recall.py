"""How many of the keywords' misses the embeddings win back, on CEBaB's labelled reviews.

python -m benchmarks.filter_recall DATA_FOLDER
"""

import sys
from pathlib import Path
from typing import Any

from benchmarks.harness import topic_seed as api
from benchmarks.harness.server import Server, installation, serving

KEYWORDS = {
    "service": "service waiter waitress server staff host hostess manager rude attentive friendly "
    "slow",
    "noise": "noise noisy loud quiet music hear conversation volume talk shout sound acoustics",
}
LEAST_WON_BACK = 0.5
MOST_ADDED = 0.3


def passed(server: Server, dataset: int, seed: dict[str, Any]) -> set[int]:
    """With no model, whatever passes the filter ends in the labelling queue."""
    run = api.run(server, api.store(server, seed), dataset)
    if run["warnings"]:
        sys.exit(" ".join(run["warnings"]))
    return {item["document"]["row"] for item in api.listed(server, f"/api/runs/{run['id']}/queue")}


def main(folder: Path) -> bool:
    reviews, met = api.reviews(folder), True
    rows = ({"text": review["text"], "subject": review["restaurant"]} for review in reviews)
    with installation() as env, serving(env) as server:
        dataset = api.upload(server, api.json_lines(rows))["id"]
        for topic, words in KEYWORDS.items():
            labels = enumerate((review[topic] for review in reviews), start=1)
            wanted = {row for row, label in labels if label in ("Positive", "Negative")}
            plain = api.topic_seed(topic, words.split(), use_embeddings_when="False")
            by_words = passed(server, dataset, plain)
            both = passed(server, dataset, api.topic_seed(topic, words.split()))
            won = len((both - by_words) & wanted) / len(wanted - by_words)
            added = len(both - by_words) / (len(reviews) - len(by_words))
            print(
                f"{topic}: of {len(wanted)} reviews, keywords find "
                f"{len(by_words & wanted) / len(wanted):.1%} and with embeddings "
                f"{len(both & wanted) / len(wanted):.1%}; {won:.1%} of the misses won back, "
                f"for {added:.1%} of the rejected"
            )
            met &= won >= LEAST_WON_BACK and added <= MOST_ADDED
    return met


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1])))
