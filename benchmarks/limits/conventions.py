"""The limits that every route shares, and the companion's."""

import json
import tempfile
from itertools import repeat
from typing import Any

from benchmarks.limits.files import NIGHT
from benchmarks.limits.seeds import SEED
from benchmarks.limits.trial import ADA, MB, Request, Trial, each, patch, post, upload

MOST_MEGABYTES = 2_048


def raw(body: str) -> Request:
    return "PATCH", ADA, {"content": body, "headers": {"Content-Type": "application/json"}}


def many_values(count: int) -> Request:
    """An analysis may have fields that Holistic ignores."""
    analysis = {"other": [0] * (count - 3)}
    return post(f"{ADA}/routine/generate", circadian_analysis=analysis)


def nested(levels: int) -> Request:
    body = '{"circadian_analysis":' + '{"x":' * (levels - 1) + "1" + "}" * levels
    return "POST", f"{ADA}/routine/generate", raw(body)[2]


def padded(path: str, megabytes: int, **body: Any) -> Request:
    content = json.dumps(body).ljust(megabytes * MB)
    return "POST", path, {"content": content, "headers": {"Content-Type": "application/json"}}


def files(count: int) -> Request:
    night = ("file", ("sleep.csv", b"start,end\n2026-01-10 00:30,2026-01-10 07:30\n"))
    return "POST", f"{ADA}/sleep/import", {"files": [night] * count}


def headers(kilobytes: int) -> Request:
    return "GET", ADA, {"headers": {"X-Padding": "x" * 1024 * kilobytes}}


def sparse_file(megabytes: int) -> Request:
    """Past the limit it is a hole, which takes no disk. Within it, it is a Health export."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the request reads it.
    if megabytes <= MOST_MEGABYTES:
        file.write(f"<HealthData>{NIGHT}".encode().ljust(MB))
        file.writelines(repeat(b'<Record type="Steps"/>'.ljust(1024) * 1024, megabytes - 2))
        file.write(b"</HealthData>".rjust(MB))
    file.truncate(megabytes * MB)
    return upload(f"{ADA}/sleep/import", "export.xml", file)


def picture(megabytes: int) -> Request:
    return upload(f"{ADA}/chat", "lunch.png", b"\x89PNG".ljust(megabytes * MB))


def messages(count: int = 1, **fields: str) -> Request:
    message = {"text": "Slept well.", "sent_at": "2026-01-10T08:00:00Z", **fields}
    return post(f"{ADA}/messages", messages=[message] * count)


def fact(key: str = "drink", value: str = "tea", member: str = ADA) -> Request:
    return post(f"{member}/tools/store_user_info", category="preference", key=key, value=value)


def to_do(text: str, member: str = ADA) -> Request:
    return post(f"{member}/tools/task_action", action="create", task_text=text)


def roster(rows: int, padding: int = 0) -> Request:
    blank = (" " * 9_999 + "\n") * (padding // 10_000)
    return upload("/api/users/import", "roster.csv", "id\n" + each(rows, "r#\n") + blank)


TRIALS = [
    Trial("A body, files aside", 2, lambda n: raw("{}".ljust(n * MB))),
    Trial("A body with a seed or an agenda", 8, lambda n: padded("/api/seeds/check", n, seed=SEED)),
    Trial(
        "A body of messages or of cases",
        32,
        lambda n: padded(f"{ADA}/messages", n, messages=[]),
        over=128,
    ),
    Trial("Values in a JSON body", 200_000, many_values, over=600_000),
    Trial("Nesting of a JSON body", 64, nested, over=100_000),
    Trial("A sleep file", MOST_MEGABYTES, sparse_file, tried="`--all`"),
    Trial("Files in a request", 100, files),
    Trial(
        "Query or form fields",
        1_000,
        lambda n: ("GET", f"{ADA}/messages?{each(n, 'role=', '&')}", {}),
    ),
    Trial("A request's headers", 256, headers, under=255, over=768),
    Trial("A member's id", 200, lambda n: patch(f"/api/user/{'x' * n}")),
    Trial("A member's name", 200, lambda n: patch(ADA, name="x" * n)),
    Trial("A member's tags", 50, lambda n: patch(ADA, tags=each(n, "t#", " ").split())),
    Trial("A tag", 50, lambda n: patch(ADA, tags=["x" * n])),
    Trial("Rows in a roster", 10_000, roster, tried="`--all`"),
    Trial("A roster file", 4, lambda n: roster(1, padding=n * MB - 100), over=12),
    Trial(
        "Webhooks",
        20,
        lambda n: post("/api/webhooks", url=f"https://app.invalid/{n}", is_active=False),
        fills=True,
    ),
    Trial("A token's life", 2_592_000, lambda n: post(f"{ADA}/tokens", expires_in=n)),
    Trial("A chat message", 20_000, lambda n: post(f"{ADA}/chat", message="x" * n)),
    Trial("A file in chat", 25, picture, over=100),
    Trial("Messages in an import", 5_000, messages),
    Trial("An imported message", 20_000, lambda n: messages(text="x" * n)),
    Trial("Its id, conversation or speaker", 200, lambda n: messages(speaker="x" * n)),
    Trial("A recall query", 2_000, lambda n: ("GET", f"{ADA}/recall?q={'x' * n}", {})),
    Trial("A fact's key", 100, lambda n: fact(key="x" * n)),
    Trial("A fact's value", 1_000, lambda n: fact(value="x" * n)),
    Trial(
        "A member's current facts",
        2_000,
        lambda n: fact(key=f"key {n}", member="/api/user/ben"),
        tried="`--all`",
        fills=True,
    ),
    Trial("A to-do", 300, lambda n: to_do("x" * n)),
    Trial(
        "Open to-dos",
        1_000,
        lambda n: to_do(f"Errand {n}", member="/api/user/ben"),
        tried="`--all`",
        fills=True,
    ),
]
