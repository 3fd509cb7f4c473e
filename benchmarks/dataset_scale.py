"""Import time and worker memory at 10,000 and 100,000 made-up documents, then a run over them.

python -m benchmarks.dataset_scale [DOCUMENTS]
"""

import random
import re
import sys
import time
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

from benchmarks.harness import topic_seed as api
from benchmarks.harness.server import Server, installation, serving

WORDS = "my coach said the week was long and I slept ran ate rested well badly again today"


def documents(count: int) -> bytes:
    """About 500 characters each, 20 to a subject, all labelled."""
    chance, words = random.Random(count), WORDS.split()
    return api.json_lines(
        {
            "subject": f"member-{n % (count // 20)}",
            "date": str(date(2026, 1, 1) - timedelta(days=chance.randrange(2000))),
            "text": " ".join(chance.choices(words, k=100)),
            "coaching": chance.choice(["Positive", "Negative", "unknown"]),
        }
        for n in range(count)
    )


def peak_megabytes(server: Server) -> int:
    """The highest that any one process has reached, by Linux's own record."""
    peaks = []
    for process in server.processes():
        with suppress(OSError):
            peaks += re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return max(map(int, peaks)) // 1024


def main(most: int = 100_000) -> None:
    seconds = []
    with installation() as env, serving(env) as server:
        api.upload(server, documents(20))
        for count in (most // 10, most):
            content = documents(count)
            started = time.perf_counter()
            dataset = api.upload(server, content)
            seconds.append(time.perf_counter() - started)
            print(
                f"{dataset['documents']:,} documents: imported in {seconds[-1]:.1f} s; "
                f"largest process {peak_megabytes(server)} MB (target 1,024)"
            )
        print(
            f"Ten times the documents take {seconds[1] / seconds[0]:.1f} times as long (target 12)"
        )
        started = time.perf_counter()
        run = api.run(
            server, api.store(server, api.topic_seed("coaching", ["coach"])), dataset["id"]
        )
        print(
            f"A run decides {run['decided']:,} subjects in {time.perf_counter() - started:.1f} s; "
            f"largest process {peak_megabytes(server)} MB"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
