"""Import each plan in DATA_FOLDER/plans over HTTP, with no model, and compare expected.json."""

import json
import sys
from pathlib import Path
from typing import Any

from benchmarks.harness.server import Server, installation, serving


def summary(server: Server, path: Path) -> dict[str, Any]:
    files = {"file": (path.name, path.read_bytes())}
    job = server.job("/api/user/reader/routine/import", files=files, data={"date": "2027-01-11"})
    if job["error"]:
        return {"error": job["error"]["detail"]}
    blocks = job["result"]["time_blocks"]
    starts = [task["starts_at"] for block in blocks for task in block["tasks"]]
    first, last = (start and start[11:16] for start in (starts[0], starts[-1]))
    counts = {"blocks": len(blocks), "tasks": len(starts)}
    return counts | {"first_task_start": first, "last_task_start": last}


def main(folder: Path) -> int:
    expected = json.loads((folder / "expected.json").read_bytes())
    with installation() as env, serving(env) as server:
        found = {name: summary(server, folder / name) for name in expected}
    missed = [name for name in expected if found[name] != expected[name]]
    for name in missed:
        print(f"{name}: expected {expected[name]}, got {found[name]}")
    print(f"{len(expected) - len(missed)} of {len(expected)} plans match")
    return 1 if missed or not expected else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python -m benchmarks.older_plans DATA_FOLDER")
    sys.exit(main(Path(sys.argv[1]) / "plans"))
