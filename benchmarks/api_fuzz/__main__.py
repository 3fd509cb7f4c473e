"""schemathesis on every route of a real server. Exits 1 on a 500 or a departure from the schema.

python -m benchmarks.api_fuzz [--postgres] [--examples N] [--seed N] [WORD]
"""

import argparse
import copy
import re
import sys
from collections import Counter
from contextlib import ExitStack
from random import Random
from typing import Any

import hypothesis
import requests
import schemathesis
from requests.structures import CaseInsensitiveDict
from schemathesis import Case, GenerationMode, checks
from schemathesis.errors import FailureGroup, SerializationError

from benchmarks.api_fuzz.real_values import RealValues
from benchmarks.harness.postgres import postgres
from benchmarks.harness.scripted_model import ScriptedModel, Seen
from benchmarks.harness.server import Server, command, installation, serving
from benchmarks.harness.site import Site
from benchmarks.harness.workload import any_reply

CHECKS = [
    checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
WAIT = {"Prefer": "wait=60"}
TOOL_ROUTE = "/api/user/{user_id}/tools/{name}"


def reply(seen: Seen) -> Any:
    return any_reply(seen) if seen.tools or "properties" in seen.schema else "{}"


def operations(server: Server) -> list[Any]:
    """Every route, and one for each tool with its own arguments. Deletions come last."""
    document = server.http.get("/api/schema").json()
    for tool in server.http.get("/api/tools").json()["tools"]:
        declared, route = tool.get("function", tool), copy.deepcopy(document["paths"][TOOL_ROUTE])
        post = route["post"]
        post["parameters"] = [each for each in post["parameters"] if each["name"] != "name"]
        post["requestBody"] = {"content": {"application/json": {"schema": declared["parameters"]}}}
        document["paths"][TOOL_ROUTE.replace("{name}", declared["name"])] = route
    results: Any = schemathesis.openapi.from_dict(document).get_all_operations()
    found = [each.ok() for each in results]
    return sorted(
        found, key=lambda op: (op.method == "delete", op.path.endswith("{user_id}"), op.path)
    )


def cases(operation: Any, mode: GenerationMode, count: int, seed: int) -> list[Case[Any]]:
    drawn: list[Case[Any]] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(operation.as_strategy(generation_mode=mode))
    def draw(case: Case[Any]) -> None:
        drawn.append(case)

    draw()
    return drawn


class Fuzzer:
    def __init__(self, server: Server, site: Site, session: requests.Session, seed: int) -> None:
        self.server, self.session, self.seed = server, session, seed
        self.real, self.chance = RealValues(server, site), Random(seed)
        self.statuses: Counter[int] = Counter()
        self.faults: dict[str, str] = {}

    def fuzz(self, operation: Any, examples: int) -> None:
        valid = cases(operation, GenerationMode.POSITIVE, examples, self.seed)
        invalid = []
        if operation.body or operation.query:
            invalid = cases(operation, GenerationMode.NEGATIVE, examples // 2, self.seed)
        if operation.body and operation.path in self.real.bodies:
            valid[0].body = self.real.bodies[operation.path]
        statuses = [self.send(case, odd_path=n == 2) for n, case in enumerate(valid + invalid)]
        self.statuses.update(filter(None, statuses))
        if not any(200 <= status < 300 for status in statuses):
            print(f"{operation.label} refused every request: {statuses}", flush=True)

    def send(self, case: Case[Any], *, odd_path: bool) -> int:
        # A generated id could be that of the key with which we call.
        if not odd_path or case.path.startswith("/api/keys/"):
            case.path_parameters = self.real.path_parameters(case.path)
        case.query = self.real.mixed_in(case.path, case.query or {}, self.chance)
        if isinstance(case.body, dict):
            case.body = self.real.mixed_in(case.path, case.body, self.chance)
        if self.chance.random() < 0.9:
            case.headers = CaseInsensitiveDict(WAIT)
        key = {"Authorization": self.server.http.headers["Authorization"]}
        try:
            answer = case.call(self.server.url, self.session, key, allow_redirects=False)
        except (SerializationError, UnicodeError, requests.exceptions.InvalidHeader):
            return 0  # HTTP can't carry it.
        try:
            case.validate_response(answer, checks=CHECKS)
        except FailureGroup as failure:
            self.faults.setdefault(case.operation.label, failure.message)
        if b'"code":"internal_error"' in answer.content:
            crash = f"Its job crashed.\n{case.as_curl_command()}"
            self.faults.setdefault(case.operation.label, crash)
        return answer.status_code


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("word", nargs="?", default="", help="only routes that match")
    parser.add_argument("--examples", type=int, default=4, help="valid requests to each route")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--postgres", action="store_true", help="on a throwaway PostgreSQL")
    asked = parser.parse_args()
    with ExitStack() as stack:
        settings = stack.enter_context(ScriptedModel(reply)).env | {"HOLISTIC_EMBEDDINGS": "off"}
        settings["HOLISTIC_ALLOW_PRIVATE_URLS"] = "on"
        if asked.postgres:
            settings["DATABASE_URL"] = stack.enter_context(postgres()).url
        env = stack.enter_context(installation(**settings))
        command(env, "demo")
        server = stack.enter_context(serving(env))
        site = stack.enter_context(Site())
        fuzzer = Fuzzer(server, site, stack.enter_context(requests.Session()), asked.seed)
        chosen = [each for each in operations(server) if re.search(asked.word, each.label)]
        for operation in chosen:
            fuzzer.fuzz(operation, asked.examples)
    for label, fault in fuzzer.faults.items():
        print(f"FAULT in {label}\n{fault}")
    print(f"{fuzzer.statuses.total():,} requests to {len(chosen)} routes and tools.")
    print("By status:", dict(sorted(fuzzer.statuses.items())))
    print(f"{len(fuzzer.faults)} gave a 500 or departed from the schema.")
    return 1 if fuzzer.faults else 0


if __name__ == "__main__":
    sys.exit(main())
