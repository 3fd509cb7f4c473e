"""Import each file in DATA_FOLDER/sleep twice over HTTP, and compare expected.json."""

import json
import sys
from pathlib import Path
from typing import Any

from benchmarks.harness.server import Server, installation, serving


def imported(server: Server, path: Path, timezone: str) -> dict[str, Any]:
    member = f"/api/user/{path.name}"
    server.http.patch(member, json={"timezone": timezone}).raise_for_status()
    for _ in range(2):
        job = server.job(f"{member}/sleep/import", files={"file": (path.name, path.read_bytes())})
        if job["error"]:
            return {"error": job["error"]["detail"]}
    sleeps = server.http.get(f"{member}/sleep", params={"limit": 200}).json()["results"]
    return {
        "timezone": timezone,
        "nights": [[each["start"], each["end"]] for each in sleeps if not each["is_nap"]],
        "naps": [[each["start"], each["end"]] for each in sleeps if each["is_nap"]],
    }


def main(folder: Path) -> int:
    expected = json.loads((folder / "expected.json").read_bytes())
    paths = [path for path in sorted(folder.iterdir()) if path.name != "expected.json"]
    with installation() as env, serving(env) as server:
        found = {path.name: imported(server, path, expected["timezone"]) for path in paths}
    missed = [name for name in found if found[name] != expected]
    for name in missed:
        print(f"{name}: got {found[name]}")
    print(f"{len(found) - len(missed)} of {len(found)} sleep files match")
    return 1 if missed or not found else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python -m benchmarks.sleep_files DATA_FOLDER")
    sys.exit(main(Path(sys.argv[1]) / "sleep"))
