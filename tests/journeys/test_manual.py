"""The manual's examples, run as written: `sh` blocks, and `python` ones with imports.

`bash` blocks change the machine or need a real model; `.ci/run` tries those that it can.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from benchmarks.harness.scripted_model import ScriptedModel
from benchmarks.harness.server import installation, serving
from benchmarks.harness.workload import any_reply

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PRELUDE = f"""set -euo pipefail
holistic() {{ "{sys.executable}" -m holistic "$@"; }}
curl() {{ command curl --silent --show-error --fail-with-body "$@"; }}
"""


def blocks(page, language):
    tokens = MarkdownIt().parse(page.read_text())
    return [token.content for token in tokens if token.type == "fence" and token.info == language]


def programs(page):
    return [block for block in blocks(page, "python") if block.startswith("from ")]


@pytest.fixture(scope="module")
def site():
    with (
        ScriptedModel(any_reply) as model,
        installation(**model.env, HOLISTIC_EMBEDDINGS="off") as env,
        serving(env) as server,
    ):
        key = server.http.headers["Authorization"].removeprefix("Bearer ")
        yield server.url, {**env, "KEY": key, "PYTHONPATH": f"{ROOT}{os.pathsep}"}


def test_shell_examples(site, tmp_path):
    url, env = site
    (tmp_path / "formulas").symlink_to(ROOT / "formulas")
    for page in PAGES:
        script = PRELUDE + "".join(blocks(page, "sh")).replace("http://127.0.0.1:8004", url)
        assert "8004" not in script.replace(url, ""), page.name
        ran = subprocess.run(
            ["bash", "-c", script], env=env, cwd=tmp_path, input="", capture_output=True, text=True
        )
        assert ran.returncode == 0, f"{page.name}\n{ran.stdout}\n{ran.stderr}"
        assert '"status":"failed"' not in ran.stdout, f"{page.name}\n{ran.stdout}"


@pytest.mark.parametrize("page", list(filter(programs, PAGES)), ids=lambda page: page.name)
def test_python_examples(page):
    names = {"agenda": next(iter(blocks(page, "markdown")), "")}
    names["seed"] = json.loads(next(iter(blocks(page, "json")), "{}"))
    for program in programs(page):
        exec(program, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    inline = [
        child for token in MarkdownIt().parse(page.read_text()) for child in token.children or []
    ]
    targets = [token.attrs.get("href") or token.attrs.get("src") for token in inline if token.attrs]
    local = [target.partition("#")[0] for target in targets if "://" not in target]
    assert [target for target in local if not (page.parent / target).exists()] == []
