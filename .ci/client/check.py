"""Generate a TypeScript client from a real server's schema, then type-check and run a program.

Run it from the checkout, with Node.js: PYTHONPATH=. .venv/bin/python .ci/client/check.py
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.harness.scripted_model import ScriptedModel
from benchmarks.harness.server import installation, serving
from benchmarks.harness.workload import any_reply

SMALL = {"HOLISTIC_EMBEDDINGS": "off", "HOLISTIC_WORKERS": "1", "HOLISTIC_CHAT_WORKERS": "1"}

with (
    tempfile.TemporaryDirectory() as work,
    ScriptedModel(any_reply) as model,
    installation(**model.env, **SMALL) as env,
    serving(env) as server,
):
    shutil.copytree(Path(__file__).parent, work, dirs_exist_ok=True)
    Path(work, "openapi.json").write_text(server.http.get("/api/schema").raise_for_status().text)
    key = server.http.headers["Authorization"].removeprefix("Bearer ")
    for step in (
        "npm install --ignore-scripts --no-audit --no-fund --loglevel=error",
        "npm run --silent generate",
        "npm run --silent compile",
        f"node program.js {server.url}",
    ):
        subprocess.run(step.split(), cwd=work, env={**env, "KEY": key}, check=True)
