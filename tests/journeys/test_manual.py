"""The manual's examples, run as written, and the links, paths and Python names that it gives.

`bash` blocks change the machine or need a real model; `.ci/run` tries those that it can.
"""

import ast
import json
import os
import pkgutil
import re
import socket
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from benchmarks.harness.scripted_model import ScriptedModel
from benchmarks.harness.server import installation, serving
from benchmarks.harness.workload import any_reply
from holistic.jobs.registry import KINDS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Its recipes call functions that the reader is to write, so only their imports can be tried.
RECIPES = ROOT / "docs" / "extending.md"
PACKAGES = "(?:holistic|routines|formulas|memory|evaluation|benchmarks|tests|docs)"
PRINTS = {
    "guide-developers.md": ["event: delta", "event: done", "Verified: task.checked_in for mia"]
}
PRELUDE = f"""set -euo pipefail
holistic() {{ "{sys.executable}" -m holistic "$@"; }}
python() {{ "{sys.executable}" "$@"; }}
curl() {{ command curl --silent --show-error --fail-with-body "$@"; }}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        return listening.getsockname()[1]


def blocks(page, language):
    tokens = MarkdownIt().parse(page.read_text())
    return [token.content for token in tokens if token.type == "fence" and token.info == language]


def programs(page):
    return [] if page == RECIPES else blocks(page, "python")


def inline(page):
    tokens = MarkdownIt().parse(page.read_text())
    return [child for token in tokens for child in token.children or []]


def anchors(page):
    """The anchors that GitHub makes from the page's headings."""
    tokens = MarkdownIt().parse(page.read_text())
    titles = [text.content for tag, text in pairwise(tokens) if tag.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def python_names(page):
    """What the page's examples import, and the dotted names in its text."""
    for node in ast.walk(ast.parse("\n".join(blocks(page, "python")))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
    for name in re.findall(rf"`({PACKAGES}(?:\.\w+)+)`", page.read_text()):
        # Permissions, kinds of job and the database's file are spelt in the same way.
        if name not in KINDS and not re.search(r"\.((view|add|change)_\w+|sqlite3)$", name):
            yield name


@pytest.fixture(scope="module")
def site():
    with (
        ScriptedModel(any_reply) as model,
        installation(
            **model.env, HOLISTIC_EMBEDDINGS="off", HOLISTIC_ALLOW_PRIVATE_URLS="1"
        ) as env,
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
        script = re.sub(r"\b8005\b", str(free_port()), script)
        ran = subprocess.run(
            ["bash", "-c", script], env=env, cwd=tmp_path, input="", capture_output=True, text=True
        )
        assert ran.returncode == 0, f"{page.name}\n{ran.stdout}\n{ran.stderr}"
        assert not re.search('"status": ?"failed"', ran.stdout), f"{page.name}\n{ran.stdout}"
        for line in PRINTS.get(page.name, []):
            assert line in ran.stdout, f"{page.name}\n{ran.stdout}\n{ran.stderr}"


@pytest.mark.parametrize("page", list(filter(programs, PAGES)), ids=lambda page: page.name)
def test_python_examples(page):
    names = {"agenda": next(iter(blocks(page, "markdown")), "")}
    names["seed"] = json.loads(next(iter(blocks(page, "json")), "{}"))
    for program in programs(page):
        exec(program, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = [token.attrs.get("href") or token.attrs["src"] for token in inline(page) if token.attrs]
    assert [link for link in links if "://" not in link and not leads_somewhere(page, link)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_paths_and_python_names_exist(page):
    paths = re.findall(rf"`({PACKAGES}/[\w./]*)`", page.read_text())
    # One path is that of the embedding model, in the user's cache folder.
    assert [path for path in paths if not (ROOT / path).exists()] in ([], ["holistic/models"])
    for name in python_names(page):
        pkgutil.resolve_name(name)


def test_the_index_lists_every_page():
    index = ROOT / "docs" / "README.md"
    listed = {token.attrs.get("href") for token in inline(index)}
    assert {page.name for page in PAGES} - listed == {"README.md"}
