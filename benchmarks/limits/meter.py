"""What a server has spent and stored so far. It reads Linux's /proc."""

import hashlib
import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import psutil

from benchmarks.harness.server import Server

HARD_STOP_BYTES = 3 * 1024**3
# A failed job keeps its record and its file, and a failed compilation its steps.
_DATA = re.compile(r"accounts_member|routines_|memory_|formulas_(?!compilation)")


class Meter:
    def __init__(self, server: Server, home: str) -> None:
        self.server, self.database = server, Path(home, "holistic.sqlite3")
        for process in server.processes():
            process.rlimit(psutil.RLIMIT_DATA, (HARD_STOP_BYTES, HARD_STOP_BYTES))

    def cpu_seconds(self) -> float:
        """Of all its processes. Unlike the clock, this does not grow on a busy machine."""
        total = 0.0
        for process in self.server.processes():
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
        return total

    def peak_megabytes(self) -> int:
        """The most that any one of its processes has ever held, as the kernel counts it."""
        peaks = []
        for process in self.server.processes():
            with suppress(OSError):
                status = Path(f"/proc/{process.pid}/status").read_text()
                peaks += re.findall(r"VmHWM:\s*(\d+)", status)
        return max(map(int, peaks)) // 1024

    def stored(self) -> dict[str, str]:
        """A digest of each table of data."""
        with closing(sqlite3.connect(self.database)) as database:
            names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            return {
                name: hashlib.sha256(repr(rows).encode()).hexdigest()
                for (name,) in names.fetchall()
                if _DATA.match(name)
                for rows in [database.execute(f'SELECT * FROM "{name}"').fetchall()]
            }
