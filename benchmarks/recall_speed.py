"""Warm recall against a plain read, over HTTP: `python -m benchmarks.recall_speed`.

The messages are made up. Requests take turns, so each median sees the same machine, and no query
is asked twice of one member.
"""

import random
import time
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from statistics import median

from benchmarks.harness.server import Server, installation, serving

ROUNDS = 200
COMMON = "walk sleep knee work dinner run tea friend stress garden swim family morning book"
WORDS = COMMON.split() + [a + b for a in COMMON.split() for b in map(str, range(300))]
# Word frequencies fall off as they do in speech.
FREQUENCIES = list(accumulate(1 / rank for rank in range(5, len(WORDS) + 5)))
chance = random.Random(1)


def import_messages(server: Server, member: str, count: int) -> None:
    start = datetime(2025, 1, 1, tzinfo=UTC)
    messages = [
        {
            "speaker": ("Ana", "Coach")[number % 2],
            "text": " ".join(chance.choices(WORDS, cum_weights=FREQUENCIES, k=12)),
            "sent_at": (start + timedelta(days=number // 20, minutes=number % 20)).isoformat(),
        }
        for number in range(count)
    ]
    for first in range(0, count, 5_000):
        batch = {"messages": messages[first : first + 5_000]}
        if error := server.job(f"/api/user/{member}/messages", json=batch)["error"]:
            raise RuntimeError(error)


def medians(requests: dict[str, tuple[Server, str]]) -> dict[str, float]:
    times: dict[str, list[float]] = {name: [] for name in requests}
    topics = [(a, b, c) for a in COMMON.split() for b in COMMON.split() for c in COMMON.split()]
    for topic in chance.sample(topics, ROUNDS):
        query = {"q": "What did Ana say about her {}, {} and {}?".format(*topic)}
        for name, (server, path) in chance.sample(list(requests.items()), len(requests)):
            began = time.perf_counter()
            server.http.get(path, params=query).raise_for_status()
            times[name].append(time.perf_counter() - began)
    return {name: median(taken) * 1000 for name, taken in times.items()}


def main() -> None:
    with (
        installation() as one,
        installation() as other,
        serving(one) as alone,
        serving(other) as shared,
    ):
        import_messages(alone, "small", 1_000)
        import_messages(shared, "small", 1_000)
        import_messages(shared, "large", 10_000)
        began = time.perf_counter()
        first = shared.http.get("/api/user/large/recall", params={"q": "knee"}).json()
        print(f"First recall over 10,000, loading the model: {time.perf_counter() - began:.1f} s")
        print(first["words_only"] or "Searching by words and meaning.")
        taken = medians(
            {
                "a plain read": (alone, "/api/user/small"),
                "1,000 messages": (alone, "/api/user/small/recall"),
                "10,000 messages": (shared, "/api/user/large/recall"),
                "1,000 among 11,000": (shared, "/api/user/small/recall"),
            }
        )
    print(f"a plain read: {taken['a plain read']:.1f} ms")
    for name, base, most in (
        ("1,000 messages", "a plain read", 5),
        ("10,000 messages", "1,000 messages", 4),
        ("1,000 among 11,000", "1,000 messages", 1.2),
    ):
        ratio = taken[name] / taken[base]
        outcome = "met" if ratio <= most else "MISSED"
        print(f"{name}: {taken[name]:.1f} ms, {ratio:.2f} times {base} (at most {most}: {outcome})")


if __name__ == "__main__":
    main()
