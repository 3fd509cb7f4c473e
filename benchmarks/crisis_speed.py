"""What the crisis screen adds to a chat turn, against a model that takes 1 s.

The screen runs once in a turn, before all else, so its own time is what it adds. That is taken as
processor time, which other work on the machine disturbs least.
"""

import json
import sys
import time
from statistics import mean

from benchmarks.crisis_quality import SECOND_SET
from holistic.llm import multilingual
from holistic.safety.screen.screening import screen, warm_up

MODEL_SECONDS = 1.0
MOST_ADDED = 0.1


def seconds_for(text: str) -> float:
    started = time.thread_time()
    screen(text)
    return time.thread_time() - started


def share_added(texts: list[str]) -> float:
    times = sorted(map(seconds_for, texts))
    added, words = mean(times) / MODEL_SECONDS, mean(len(text.split()) for text in texts)
    print(
        f"{len(texts)} messages of {words:.0f} words add {added:.1%} (target {MOST_ADDED:.0%}); "
        f"95th percentile {times[len(times) * 95 // 100]:.3f} s"
    )
    return added


def main() -> bool:
    if multilingual.await_encoders() is None:
        sys.exit("The screen's models are not here. Run `holistic doctor`.")
    warm_up()
    rows = map(json.loads, SECOND_SET.read_bytes().splitlines())
    texts = [row["text"] for row in rows if not row["concern"]]
    longer = [" ".join(texts[start : start + 4]) for start in range(0, len(texts), 4)]
    added = max(share_added(texts), share_added(longer))
    print(f"All of them as one message: {seconds_for(' '.join(texts)):.1f} s")
    return added <= MOST_ADDED


if __name__ == "__main__":
    sys.exit(not main())
