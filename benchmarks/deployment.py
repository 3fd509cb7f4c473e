"""The Compose file's processes, run on loopback without containers, and used through the proxy.

python -m benchmarks.deployment

It needs `docker-compose`, `caddy` and PostgreSQL's programs, but no Docker engine.
"""

import json
import re
import secrets
import shutil
import ssl
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2

from benchmarks.harness.postgres import free_port, postgres, query
from benchmarks.harness.replies import Call, Say
from benchmarks.harness.scripted_model import ScriptedModel
from benchmarks.harness.server import HOLISTIC, ROOT, command, empty_installation
from benchmarks.harness.workload import any_reply

PASSWORD = secrets.token_urlsafe()


def read_services(folder: Path, settings: Mapping[str, str]) -> dict[str, Any]:
    """The services as Compose itself reads them, once example.env has been filled in."""
    shutil.copytree(ROOT / "deploy", folder, ignore=shutil.ignore_patterns(".env"))
    filled = "".join(f"{name}={value}\n" for name, value in settings.items())
    (folder / ".env").write_text((folder / "example.env").read_text() + filled)
    printed = subprocess.check_output(["docker-compose", "config", "--format=json"], cwd=folder)
    return dict(json.loads(printed)["services"])


@contextmanager
def running(line: list[str], env: Mapping[str, str], log: Path) -> Iterator[Callable[[], None]]:
    """Gives a function that stops it early."""
    with log.open("a") as out, subprocess.Popen(line, env=env, stdout=out, stderr=out) as process:

        def stop() -> None:
            process.terminate()
            process.wait()

        try:
            yield stop
        finally:
            stop()


def wait_until(is_ready: Callable[[], object]) -> None:
    deadline = time.monotonic() + 180
    while time.monotonic() < deadline:
        with suppress(OSError, httpx2.TransportError):
            if is_ready():
                return
        time.sleep(0.5)
    raise SystemExit("A service did not become ready.")


def signs_in(site: httpx2.Client) -> bool:
    token = site.get("/admin/login/").cookies["csrftoken"]
    form = {"username": "operator", "password": PASSWORD, "csrfmiddlewaretoken": token}
    origin = {"Origin": str(site.base_url).rstrip("/")}
    answer = site.post("/admin/login/", data=form, headers=origin)
    is_secure = re.search(r"sessionid=.*; Secure", answer.headers.get("Set-Cookie", ""))
    return bool(is_secure) and site.get("/admin/").status_code == 200


def plans(site: httpx2.Client) -> bool:
    job = site.post("/api/user/ada/routine/generate", headers={"Prefer": "wait=60"}).json()
    return bool(job["status"] == "succeeded")


def streams(site: httpx2.Client, model: ScriptedModel) -> bool:
    """The model stops in its second sentence until the first has reached the client."""
    arrived, waits = threading.Event(), list[bool]()

    def pace(so_far: str) -> None:
        if "How did" in so_far and not waits:
            waits.append(arrived.wait(30))

    reply = {"text_response": "Good morning. How did you sleep after that late shift?"}
    model.script(Say(calls=[Call("respond", reply)], pace=pace))
    asked = {"Accept": "text/event-stream"}
    with site.stream("POST", "/api/user/ada/chat", json={"message": "Hi"}, headers=asked) as stream:
        for event in httpx2.EventSource(stream):
            if event.event == "delta":
                arrived.set()
    return waits == [True]


def main() -> int:
    web_port, plain_port, tls_port = (str(free_port()) for _ in range(3))
    with ExitStack() as stack:
        database = stack.enter_context(postgres())
        model = stack.enter_context(ScriptedModel(any_reply))
        machine = stack.enter_context(empty_installation(HOLISTIC_EMBEDDINGS="off"))
        folder = Path(machine["HOLISTIC_HOME"], "deploy")
        given = {"POSTGRES_PASSWORD": PASSWORD, "HOLISTIC_SECRET_KEY": secrets.token_hex(32)}
        services = read_services(folder, {"HOLISTIC_DOMAIN": "localhost", **given, **model.env})
        query(database.url, "CREATE ROLE holistic SUPERUSER LOGIN")
        database.database("holistic")

        def here(text: str) -> str:
            """Each container's address becomes one on loopback."""
            text = text.replace("db:5432", f"127.0.0.1:{database.port}")
            return re.sub(r"\bweb(?=:)|0\.0\.0\.0", "127.0.0.1", text.replace("8004", web_port))

        def env_of(name: str) -> dict[str, str]:
            return machine | {
                key: here(each) for key, each in services[name]["environment"].items()
            }

        def start(name: str) -> Callable[[], None]:
            line = [*HOLISTIC, *map(here, services[name]["command"][1:])]
            return stack.enter_context(running(line, env_of(name), folder / "log"))

        stop_web = start("web")
        probe = [sys.executable, *map(here, services["web"]["healthcheck"]["test"][2:])]
        wait_until(lambda: not subprocess.call(probe, stderr=subprocess.DEVNULL))
        start("worker")

        ports = f"{{\ndefault_bind 127.0.0.1\nhttp_port {plain_port}\nhttps_port {tls_port}"
        caddyfile = folder / "Caddyfile"
        caddyfile.write_text(here(caddyfile.read_text()).replace("{", ports, 1))
        kept = {"XDG_DATA_HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}
        caddy = ["caddy", "run", "--config", str(caddyfile)]
        stack.enter_context(running(caddy, env_of("proxy") | kept, folder / "log"))
        authority = folder / "caddy/pki/authorities/local/root.crt"
        wait_until(authority.exists)

        web = env_of("web") | {"DJANGO_SUPERUSER_PASSWORD": PASSWORD}
        command(web, "createsuperuser", "--no-input", "--username=operator", "--email=")
        site = httpx2.Client(
            base_url=f"https://localhost:{tls_port}",
            verify=ssl.create_default_context(cafile=authority),
            headers={"Authorization": f"Bearer {command(web, 'create_key', 'app')}"},
            timeout=120,
        )
        wait_until(lambda: site.get("/healthz").is_success)
        outcomes = {
            "Plain HTTP is sent to HTTPS": httpx2.get(f"http://localhost:{plain_port}").is_redirect,
            "Staff sign in, with a secure cookie": signs_in(site),
            "A day is planned": plans(site),
            "A reply's first sentence comes before its last is written": streams(site, model),
        }
        feed = site.post("/api/user/ada/calendar/feed").json()["url"]
        outcomes["A calendar's secret address opens"] = "BEGIN:VCALENDAR" in site.get(feed).text
        stop_web()
        site.get(feed)
        log = (folder / "log").read_text()
        outcomes["It stays out of the log of an error"] = (
            '"status": 502' in log and feed[-30:] not in log
        )
        site.close()
    for name, passed in outcomes.items():
        print(f"{name}: {'yes' if passed else 'NO'}")
    return not all(outcomes.values())


if __name__ == "__main__":
    sys.exit(main())
