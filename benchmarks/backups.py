"""The operator's page, tried: backup and restore on both databases, the move, and a double start.

python -m benchmarks.backups
"""

import json
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.harness.postgres import postgres, program, query
from benchmarks.harness.server import HOLISTIC, command, empty_installation, serving

PAGE = (Path(__file__).parents[1] / "docs" / "operating.md").read_text()
# The digits after the millisecond, which the move drops.
MICROSECONDS = re.compile(r"(?<=:\d\d)(\.000\d{0,3})|(?<=:\d\d\.\d{3})\d{3}")


def documented(start: str) -> str:
    """The command on the page that starts like this."""
    found = re.search(
        rf"(?<=`){start}[^`]*(?=`)|^{start}.*?(?=^```)", PAGE, re.MULTILINE | re.DOTALL
    )
    if found is None:
        raise SystemExit(f"docs/operating.md has no command that starts with {start}.")
    return found[0]


def shell(script: str, env: Mapping[str, str], folder: str) -> None:
    path = f"PATH={Path(program('pg_dump')).parent}:$PATH"
    holistic = f'holistic() {{ {shlex.join(HOLISTIC)} "$@"; }}'
    line = ["bash", "-ec", f"{path}\n{holistic}\n{script}"]
    subprocess.run(line, env=env, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def contents(env: Mapping[str, str]) -> list[object]:
    apps = ("accounts", "jobs", "events", "routines", "formulas", "memory")
    dump = command(env, "dumpdata", *apps, "--format=jsonl", "--natural-foreign")
    return [json.loads(row) for row in MICROSECONDS.sub("", dump).splitlines()]


def start_twice(env: Mapping[str, str]) -> None:
    def start(_: int) -> None:
        with subprocess.Popen(
            [*HOLISTIC, "serve", "--port=0"], env=env, stdout=subprocess.PIPE
        ) as p:
            started = p.stdout and p.stdout.readline()
            p.terminate()
        if not started:
            raise SystemExit("One of two servers that started together failed.")

    with ThreadPoolExecutor() as pool:
        list(pool.map(start, range(2)))


def main() -> int:
    with (
        postgres() as server,
        empty_installation(HOLISTIC_EMBEDDINGS="off") as sqlite,
        empty_installation() as copy,
    ):
        folder = sqlite["HOLISTIC_HOME"]
        start_twice(sqlite)
        command(sqlite, "demo")
        shell(documented("holistic skip_event_ids"), sqlite, folder)
        original = contents(sqlite)

        shell(documented("sqlite3"), sqlite, folder)
        Path(folder, "backup.sqlite3").rename(Path(copy["HOLISTIC_HOME"], "holistic.sqlite3"))
        outcomes = {"SQLite restored": contents(copy) == original}

        moved = {**sqlite, "DATABASE_URL": server.database("moved")}
        start_twice(moved)
        repeats = "SELECT 1 FROM django_migrations GROUP BY app, name HAVING count(*) > 1"
        outcomes["Two servers migrated once"] = not query(moved["DATABASE_URL"], repeats)
        move = re.sub(r"postgres://\S+", moved["DATABASE_URL"], documented("holistic dumpdata"))
        shell(move, sqlite, folder)
        outcomes["Moved to PostgreSQL"] = contents(moved) == original

        restored = {**sqlite, "DATABASE_URL": server.database("restored")}
        shell(documented("pg_dump"), moved, folder)
        shell(documented("pg_restore"), restored, folder)
        outcomes["PostgreSQL restored"] = contents(restored) == original
        with serving(restored) as site:
            job = site.job("/api/user/newcomer/routine/generate")
            outcomes["It plans a new member's day"] = job["status"] == "succeeded"
    for name, passed in outcomes.items():
        print(f"{name}: {'yes' if passed else 'NO'}")
    print(f"{len(original)} rows compared")
    return not all(outcomes.values())


if __name__ == "__main__":
    sys.exit(main())
