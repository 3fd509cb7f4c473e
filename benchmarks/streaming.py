"""The time to a reply's first sentence, against the model's own, with many other streams open."""

import argparse
import json
import select
import sys
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection, HTTPResponse
from statistics import median

from benchmarks.harness import workload
from benchmarks.harness.postgres import postgres
from benchmarks.harness.replies import PIECE, Call, Say
from benchmarks.harness.scripted_model import ScriptedModel, Seen
from benchmarks.harness.server import Server, installation, serving

TARGET = 1.2
FIRST = "A short walk after lunch would suit you today."
TIMED, OTHER = "What would suit me today?", "Tell me a long story."
# Each keeps a chat worker busy. The other streams are their turns that wait.
OTHER_MEMBERS = 3
WARM_UPS = 4


def reply(seen: Seen) -> object:
    """The first sentence and the space after it take one second, and the rest goes on as fast."""
    if not seen.body.get("stream"):
        return workload.any_reply(seen)
    text = " ".join([FIRST] * (2 if TIMED in seen.prompt else 15))
    fields = {"text_response": text} if seen.tools else {"tool": "none", "text_response": text}
    written = json.dumps(fields)
    last_piece = (written.index(FIRST) + len(FIRST)) // PIECE * PIECE

    def pace(so_far: str) -> None:
        time.sleep(max(0, seen.at + len(so_far) / last_piece - time.monotonic()))

    return (
        Say(calls=[Call("respond", written)], pace=pace) if seen.tools else Say(written, pace=pace)
    )


def open_stream(server: Server, member: str, message: str) -> HTTPResponse:
    connection = HTTPConnection(server.url.removeprefix("http://"), timeout=120)
    headers = {
        "Authorization": server.http.headers["Authorization"],
        "Accept": "text/event-stream",
        "Content-Type": "application/json",
        "Connection": "close",
    }
    connection.request(
        "POST", f"/api/user/{member}/chat", json.dumps({"message": message}), headers
    )
    response = connection.getresponse()
    if response.status != 200:
        raise RuntimeError(response.read())
    return response


def first_sentence_seconds(server: Server) -> float:
    began = time.monotonic()
    with closing(open_stream(server, "timed", TIMED)) as response:
        first = next(line for line in response if line.startswith(b"data:"))
        seconds = time.monotonic() - began
        is_alone = json.loads(first.removeprefix(b"data:")) == {"text": FIRST}
        if not is_alone or b'"succeeded"' not in response.read():
            raise RuntimeError(f"The reply went wrong, after {first!r}")
    return seconds


def still_open(streams: list[HTTPResponse]) -> int:
    hung_up = select.poll()
    for stream in streams:
        hung_up.register(stream, select.POLLRDHUP)
    return len(streams) - len(hung_up.poll(0))


def measure(server: Server, streams: int, turns: int) -> bool:
    server.wait_for_workers()
    for _ in range(WARM_UPS):
        first_sentence_seconds(server)
    alone = median(first_sentence_seconds(server) for _ in range(turns))
    with ExitStack() as stack:
        others: list[HTTPResponse] = []

        def top_up() -> None:
            while still_open(others) < streams + OTHER_MEMBERS:
                stream = open_stream(server, f"other-{len(others) % OTHER_MEMBERS}", OTHER)
                others.append(stack.enter_context(closing(stream)))

        top_up()
        # The queue must first get through the messages that announced those turns.
        first_sentence_seconds(server)
        times = []
        for _ in range(turns):
            top_up()
            times.append(first_sentence_seconds(server))
        threads, left = server.process.num_threads(), still_open(others)
    print(f"  alone: median {alone:.3f} s")
    print(f"  with {left} other streams: median {median(times):.3f} s, slowest {max(times):.3f} s")
    print(f"  threads in the web process: {threads}")
    return median(times) <= TARGET and left >= streams


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, default=500)
    parser.add_argument("--turns", type=int, default=15)
    parser.add_argument("--modes", nargs="+", default=["native", "schema"])
    parser.add_argument("--postgres", action="store_true", help="in place of SQLite")
    asked = parser.parse_args()
    met = []
    for mode in asked.modes:
        print(f"{mode} mode, where the model takes 1 s and the target is {TARGET} s:", flush=True)
        with ExitStack() as stack:
            settings = stack.enter_context(ScriptedModel(reply)).env | {"HOLISTIC_LLM_TOOLS": mode}
            if asked.postgres:
                settings["DATABASE_URL"] = stack.enter_context(postgres()).url
            server = stack.enter_context(serving(stack.enter_context(installation(**settings))))
            met.append(measure(server, asked.streams, asked.turns))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
