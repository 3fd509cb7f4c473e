"""The first commands that an operator runs, each in a real process."""

import subprocess
from importlib.metadata import version
from pathlib import Path

from benchmarks.harness.server import HOLISTIC, command, empty_installation


def test_a_superuser_can_be_created_before_anything_else():
    with empty_installation() as env:
        said = command(env, "createsuperuser", "--no-input", "--username=first", "--email=")
    assert said == "Superuser created successfully."


def test_a_damaged_database_is_reported_with_its_fix():
    with empty_installation() as env:
        Path(env["HOLISTIC_HOME"], "holistic.sqlite3").write_text("Not a database. " * 100)
        worker, doctor = (
            subprocess.run([*HOLISTIC, name], env=env, capture_output=True, text=True, check=False)
            for name in ("worker", "doctor")
        )
    assert worker.stderr == "CommandError: The database can't be used: file is not a database\n"
    assert "restore a backup" in doctor.stdout


def test_the_version_is_holistics_own():
    with empty_installation() as env:
        assert command(env, "--version") == version("holistic")
