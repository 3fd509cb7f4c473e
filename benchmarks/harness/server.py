"""A real `holistic serve` on a free port, with a data folder of its own."""

import fcntl
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
import psutil

ROOT = Path(__file__).parents[2]
APPS = ("holistic", "routines", "formulas", "memory")
DATABASE = "holistic.sqlite3"
HOLISTIC = [sys.executable, "-m", "holistic"]
_INHERITED = re.compile(r"OPENAI_|DATABASE_URL|DJANGO_|HOLISTIC_(?!EMBEDDINGS)")


@contextmanager
def empty_installation(**settings: str) -> Iterator[dict[str, str]]:
    """The environment of a new installation: these settings, and none of the shell's own."""
    with tempfile.TemporaryDirectory() as home:
        plain = {name: value for name, value in os.environ.items() if not _INHERITED.match(name)}
        yield {**plain, "HOLISTIC_HOME": home, "HOLISTIC_RATE_LIMIT": "off", **settings}


@contextmanager
def installation(**settings: str) -> Iterator[dict[str, str]]:
    """A new one that starts from a copy of a migrated SQLite database, which saves many seconds."""
    with empty_installation(**settings) as env:
        if "DATABASE_URL" not in env:
            shutil.copy(migrated_database(), Path(env["HOLISTIC_HOME"], DATABASE))
        yield env


def migrated_database() -> Path:
    """It is made again whenever a file of the product has changed."""
    files = (path for app in APPS for path in (ROOT / app).rglob("*.*") if path.suffix != ".pyc")
    kept = ROOT / ".database_cache" / f"{max(path.stat().st_mtime_ns for path in files)}.sqlite3"
    kept.parent.mkdir(exist_ok=True)
    with (kept.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not kept.exists():
            with empty_installation() as env:
                command(env, "migrate")
                copy = kept.with_suffix(f".{os.getpid()}")
                with closing(sqlite3.connect(Path(env["HOLISTIC_HOME"], DATABASE))) as database:
                    database.execute("VACUUM INTO ?", [str(copy)])
            copy.replace(kept)
            for older in set(kept.parent.glob("*.sqlite3")) - {kept}:
                older.unlink(missing_ok=True)
    return kept


def command(env: Mapping[str, str], *arguments: str) -> str:
    """Run a `holistic` command and return what it printed."""
    return subprocess.check_output([*HOLISTIC, *arguments], env=env, text=True).strip()


@dataclass
class Server:
    url: str
    http: httpx2.Client
    process: psutil.Process

    def job(self, path: str, **request: Any) -> dict[str, Any]:
        """POST to a job route and wait for the job to end."""
        wait = {"Prefer": "wait=60"}
        response = self.http.post(path, headers=wait, **request)
        while response.status_code == 202:
            response = self.http.get(response.headers["Location"], headers=wait)
        return dict(response.raise_for_status().json())

    def processes(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def megabytes(self, measure: str = "pss") -> float:
        """Memory of all its processes. PSS counts a shared page once; RSS once per process."""
        total = 0
        for process in self.processes():
            with suppress(psutil.Error):
                total += getattr(process.memory_full_info(), measure)
        return total / 1024**2

    def wait_for_workers(self, processes: int = 15) -> None:
        deadline = time.monotonic() + 120
        while len(self.processes()) < processes:
            if time.monotonic() > deadline:
                raise TimeoutError("The workers did not start.")
            time.sleep(0.1)


@contextmanager
def working(env: Mapping[str, str]) -> Iterator[psutil.Process]:
    """`holistic worker`, as another machine would run it."""
    with subprocess.Popen([*HOLISTIC, "worker"], env=env, stdout=subprocess.DEVNULL) as process:
        try:
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


@contextmanager
def serving(env: Mapping[str, str], port: int = 0) -> Iterator[Server]:
    key = command(env, "create_key", "harness")
    arguments = [*HOLISTIC, "serve", "--port", str(port)]
    with subprocess.Popen(arguments, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            banner = process.stdout.readline() if process.stdout else ""
            if not (address := re.search(r"http://[^/]+", banner)):
                raise RuntimeError("The server did not start.")
            headers = {"Authorization": f"Bearer {key}"}
            with httpx2.Client(base_url=address[0], headers=headers, timeout=300) as http:
                yield Server(address[0], http, psutil.Process(process.pid))
        finally:
            process.terminate()
