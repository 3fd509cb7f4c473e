"""Callers who could stall a server. Each makes ready, and returns one round of its trouble."""

import random
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from datetime import date, datetime, timedelta
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from benchmarks.harness import bad_files
from benchmarks.harness.calendars import made_up_calendar
from benchmarks.harness.server import Server
from benchmarks.harness.topic_seed import result_of

MB = 1024**2
FORM = "Content-Type: multipart/form-data; boundary=x"

Round = Callable[[], object]
Caller = Callable[[Server], Round]


def new_member() -> str:
    return f"/api/user/{uuid4()}"


def open_request(server: Server, line: str, *headers: str, has_key: bool = True) -> socket.socket:
    """A connection on which a request's head has been sent."""
    address = urlsplit(server.url)
    key = [f"Authorization: {server.http.headers['Authorization']}"] if has_key else []
    head = [f"{line} HTTP/1.1", f"Host: {address.netloc}", *key, *headers, "", ""]
    link = socket.create_connection((address.hostname, address.port))
    link.sendall("\r\n".join(head).encode())
    return link


def upload(server: Server, path: str, name: str, content: bytes) -> dict[str, Any]:
    return server.job(path, files={"file": (name, content)}, data={"name": "Made-up"})


def messages(number: int, characters: int) -> dict[str, Any]:
    text = ("I slept well, and walked to work. " * 600)[:characters]
    return {"messages": [{"text": text, "sent_at": "2026-01-10T08:00:00Z"}] * number}


def unread_exports(server: Server) -> Round:
    member = new_member()
    result_of(server.job(f"{member}/messages", json=messages(1_500, 20_000)))

    def hold() -> None:
        with ExitStack() as links:
            for _ in range(16):
                links.enter_context(open_request(server, f"GET {member}/export"))
            time.sleep(5)

    return hold


def huge_bodies_with_no_key(server: Server) -> Round:
    def send() -> None:
        line, length = "POST /api/user/ada/sleep/import", f"Content-Length: {2_000 * MB}"
        with open_request(server, line, FORM, length, has_key=False) as link, suppress(OSError):
            for _ in range(2_000):
                link.sendall(bytes(MB))

    return send


def slow_uploads(server: Server) -> Round:
    def trickle() -> None:
        line = f"POST {new_member()}/sleep/import"
        with ExitStack() as stack:
            heads = (open_request(server, line, FORM, f"Content-Length: {MB}") for _ in range(100))
            links = list(map(stack.enter_context, heads))
            for _ in range(5):
                time.sleep(1)
                for link in links:
                    link.sendall(b"-")

    return trickle


def large_upload(server: Server) -> Round:
    noise = random.Random(0).randbytes(100 * MB)
    return lambda: upload(server, f"{new_member()}/sleep/import", "export.zip", noise)


def import_calendar(server: Server, member: str, content: bytes) -> None:
    result_of(upload(server, f"{member}/calendar/import", "work.ics", content))


def large_calendar(server: Server) -> Round:
    content = made_up_calendar(5_000, 500, date.today())  # noqa: DTZ011
    return lambda: import_calendar(server, new_member(), content)


def month_of_plans(server: Server) -> Round:
    member = new_member()
    import_calendar(server, member, made_up_calendar(5_000, 500, date.today()))  # noqa: DTZ011
    order = {"days": 31, "force_new": True}
    result_of(server.job(f"{member}/routine/generate"))
    return lambda: result_of(server.job(f"{member}/routine/generate", json=order))


def far_listing(server: Server) -> Round:
    member, start = new_member(), f"{date.today():%Y%m%d}T000000Z"  # noqa: DTZ011
    rule = f"SUMMARY:Stretch\nDTSTART:{start}\nDURATION:PT5M\nRRULE:FREQ=HOURLY"
    events = "".join(f"BEGIN:VEVENT\nUID:{n}\n{rule}\nEND:VEVENT\n" for n in range(10))
    import_calendar(server, member, f"BEGIN:VCALENDAR\n{events}END:VCALENDAR\n".encode())
    day = {"action": "list", "start": "2199-01-01", "end": "2199-01-02"}

    def look() -> None:
        answer = server.http.post(f"{member}/tools/calendar_action", json=day).json()
        if not answer.get("ok"):
            raise RuntimeError(answer)

    return look


def many_sleeps(server: Server) -> Round:
    starts = (datetime(1980, 1, 1) + timedelta(hours=8 * n) for n in range(50_000))  # noqa: DTZ001
    rows = "".join(f"{start},{start + timedelta(hours=1)}\n" for start in starts)
    content = f"start,end\n{rows}".encode()
    return lambda: result_of(upload(server, f"{new_member()}/sleep/import", "a.csv", content))


def many_messages(server: Server) -> Round:
    body = messages(5_000, 500)
    return lambda: result_of(server.job(f"{new_member()}/messages", json=body))


def bad_file(path: str, name: str, make: Callable[[], bytes]) -> Caller:
    def caller(server: Server) -> Round:
        content = make()
        return lambda: upload(server, path, name, content)

    return caller


def crowded_body(method: str, path: str) -> Caller:
    def caller(server: Server) -> Round:
        body = b'{"name":%s}' % bad_files.empty_objects_json(30)
        headers = {"Content-Type": "application/json"}
        return lambda: server.http.request(method, path, content=body, headers=headers)

    return caller


CALLERS: dict[str, Caller] = {
    "16 exports, opened and not read": unread_exports,
    "2 GB bodies with no key": huge_bodies_with_no_key,
    "100 uploads that trickle": slow_uploads,
    "An upload of 100 MB": large_upload,
    "Importing 5,000 events, 500 recurring": large_calendar,
    "Planning 31 days around them": month_of_plans,
    "Listing 2199-01-01 with ten hourly rules": far_listing,
    "Importing 50,000 sleeps": many_sleeps,
    "Importing 5,000 messages": many_messages,
    "XLSX: a row of two million empty cells": bad_file(
        "/api/datasets", "wide.xlsx", bad_files.wide_row_xlsx
    ),
    "XLSX: 1,000 rows with an empty XFD cell": bad_file(
        "/api/datasets", "far.xlsx", bad_files.far_cells_xlsx
    ),
    "A 30 MB body of empty objects": crowded_body("PATCH", "/api/user/noisy"),
    "The same, where 32 MB is allowed": crowded_body("POST", "/api/user/noisy/messages"),
    "A 60 MB sleep file of empty objects": bad_file(
        "/api/user/noisy/sleep/import", "sleep.json", lambda: bad_files.empty_objects_json(60)
    ),
}
