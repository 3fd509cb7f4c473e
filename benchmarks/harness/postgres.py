"""A throwaway PostgreSQL server on loopback, from the binaries installed on this machine."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, LiteralString

import psycopg


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def program(name: str) -> str:
    """Debian keeps the server's programs off the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    path = found[-1] if found else shutil.which(name)
    if path is None:
        raise SystemExit(f"This needs PostgreSQL's {name}. On Debian: apt-get install postgresql")
    return str(path)


def query(url: str, sql: LiteralString, *parameters: Any) -> list[tuple[Any, ...]]:
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql, parameters or None)
        return cursor.fetchall() if cursor.description else []


class Postgres:
    def __init__(self, folder: str) -> None:
        self.folder, self.port = folder, free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        # PostgreSQL refuses to run as root.
        self.owner = None if os.geteuid() else "postgres"
        if self.owner:
            shutil.chown(folder, self.owner)
        self.run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")

    def run(self, name: str, *arguments: str) -> None:
        line = [program(name), "-D", self.folder, *arguments]
        subprocess.run(line, user=self.owner, cwd="/", check=True, stdout=subprocess.DEVNULL)

    def start(self) -> None:
        options = f"-h 127.0.0.1 -p {self.port} -k ''"
        self.run("pg_ctl", "-w", "-l", f"{self.folder}/log", "-o", options, "start")

    def crash(self) -> None:
        """Stop with no checkpoint, so that the next start has to recover."""
        self.run("pg_ctl", "-w", "-m", "immediate", "stop")

    def database(self, name: LiteralString) -> str:
        query(self.url, "CREATE DATABASE " + name)
        return f"{self.url.rpartition('/')[0]}/{name}"


@contextmanager
def postgres() -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(folder)
        server.start()
        try:
            yield server
        finally:
            server.crash()
