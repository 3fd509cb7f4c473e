"""Run the benchmarks, each in a process of its own. Exits 1 if any misses its target.

With no name, it runs them all. Options that follow `--` are passed on to each.
"""

import argparse
import subprocess
import sys
from pathlib import Path

# These compare the product with known answers, which are in a data folder outside the project.
WITH_DATA = {
    "agendas": "Outlined policies that compile",
    "mutants": "Faulty seeds that the agenda check catches",
    "seed_cases": "Verdicts that are right",
    "run_recall": "Relevant documents that a run finds, and its calls",
    "reading_agreement": "A real model's readings that agree with people's labels",
    "recall_quality": "Messages that recall finds",
    "crisis_quality": "Crises that the screen finds, and its false alarms",
    "older_plans": "Older plans that are read right",
    "sleep_files": "Sleep exports that are read right",
    "timelines": "Energy timelines that give a sound day",
}
WITHOUT_DATA = {
    "planning": "A plan's time, against the model's own",
    "crisis_speed": "What the screen adds to a chat turn",
    "calendar_cost": "A day's cost, against the size of the calendar",
    "calendar_refresh": "Refreshing an unchanged calendar, against its first import",
    "enrolling": "Other callers' writes, while 1,000 members are enrolled",
    "run_speed": "A run's time, against the model's own",
    "seed_speed": "The evaluator, against a plain loop",
    "stalls": "How much one caller slows another",
    "load": "Queues, neighbours and memory under load",
    "scale": "Reads, against the number of members",
    "coach_home": "A coach's Home, against the number of members",
    "faults": "Jobs, while workers and the database are killed",
    "event_faults": "Events and their deliveries, while the server is killed",
    "streaming": "A reply's first sentence, against the model's own time",
    "limits": "Each limit, just under and far over",
    "api_fuzz": "Valid and invalid requests to every route",
    "backups": "The manual's backup, restore and move",
    "deployment": "The Compose file's processes, through its proxy",
}
BENCHMARKS = WITH_DATA | WITHOUT_DATA


def run(name: str, data: Path | None, options: list[str]) -> str:
    print(f"\n== {name}: {BENCHMARKS[name]}", flush=True)
    if name in WITH_DATA:
        if data is None or not data.is_dir():
            print(f"Skipped: it needs a data folder, and {data or '--data'} is not there.")
            return "skipped"
        options = [str(data), *options]
    command = [sys.executable, "-m", f"benchmarks.{name}", *options]
    return "failed" if subprocess.call(command) else "passed"


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog="\n".join(f"{name:16}{about}" for name, about in BENCHMARKS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--data", type=Path, help="the folder of inputs with known answers")
    end = arguments.index("--") if "--" in arguments else len(arguments)
    asked = parser.parse_args(arguments[:end])
    if unknown := [name for name in asked.names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark named {unknown[0]}; --help lists them")
    names = asked.names or BENCHMARKS
    outcomes = {name: run(name, asked.data, arguments[end + 1 :]) for name in names}
    print("", *(f"{name}: {outcome}" for name, outcome in outcomes.items()), sep="\n")
    return int("failed" in outcomes.values())


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
