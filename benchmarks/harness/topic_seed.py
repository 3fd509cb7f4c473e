"""A seed that asks what documents say about one topic, and the calls that run it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks.harness.server import Server


def topic_seed(topic: str, keywords: Sequence[str] = (), **strategy: str) -> dict[str, Any]:
    field = topic.upper()
    values = {
        "Positive": f"the {topic} is praised",
        "Negative": f"the {topic} is criticised",
        "unknown": f"the {topic} is not mentioned",
    }
    rules = [{"when": ">= 1", "then": "Discussed"}, {"else": "Not discussed"}]
    return {
        "task_name": f"Opinions of {topic}",
        "filter": {"keywords": list(keywords)},
        "extract": {"fields": [{"name": field, "type": "enum", "values": values}]},
        "compute": [
            {"name": "OPINIONS", "op": "count", "where": {field: ["Positive", "Negative"]}},
            {"name": "VERDICT", "op": "case", "source": "OPINIONS", "rules": rules},
        ],
        "output": ["VERDICT", "OPINIONS"],
        "search_strategy": strategy,
    }


def reviews(folder: Path) -> list[dict[str, Any]]:
    with (folder / "reviews" / "cebab.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def json_lines(rows: Iterable[Mapping[str, Any]]) -> bytes:
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()


def result_of(job: dict[str, Any]) -> dict[str, Any]:
    if job["status"] != "succeeded":
        raise RuntimeError(job["error"])
    return dict(job["result"])


def upload(server: Server, content: bytes) -> dict[str, Any]:
    return result_of(server.job("/api/datasets", files={"file": ("rows.jsonl", content)}))


def store(server: Server, seed: dict[str, Any]) -> int:
    return int(server.http.post("/api/seeds", json={"seed": seed}).raise_for_status().json()["id"])


def run(server: Server, seed: int, dataset: int, **options: Any) -> dict[str, Any]:
    return result_of(server.job(f"/api/seeds/{seed}/runs", json={"dataset": dataset, **options}))
