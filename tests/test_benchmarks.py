from importlib.util import find_spec

import pytest

from benchmarks.__main__ import BENCHMARKS, main


def test_every_listed_benchmark_exists():
    assert [name for name in BENCHMARKS if not find_spec(f"benchmarks.{name}")] == []


def test_a_benchmark_without_its_data_says_that_it_was_skipped(tmp_path, capsys):
    assert main(["agendas", "--data", str(tmp_path / "missing")]) == 0
    assert capsys.readouterr().out.endswith("missing is not there.\n\nagendas: skipped\n")


@pytest.mark.parametrize(("exit_code", "outcome"), [(0, "passed"), (1, "failed")])
def test_a_miss_fails_the_command(monkeypatch, capsys, exit_code, outcome):
    commands = []
    monkeypatch.setattr("subprocess.call", lambda line: commands.append(line[1:]) or exit_code)
    assert main(["faults", "--", "--jobs", "100"]) == exit_code
    assert commands == [["-m", "benchmarks.faults", "--jobs", "100"]]
    assert capsys.readouterr().out.endswith(f"faults: {outcome}\n")
