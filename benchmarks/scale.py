"""The main reads with 10,000 members against 1,000, each with a week of plans, on PostgreSQL.

python -m benchmarks.scale
"""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from statistics import median
from typing import LiteralString

import psycopg
from psycopg import sql

from benchmarks.harness.postgres import Postgres, postgres, query
from benchmarks.harness.server import Server, command, installation, serving

ROUNDS = 15
READS = {
    "API: a member": "/api/user/m500",
    "API: a day": "/api/user/m500/routine/{today}",
    "API: the latest plan": "/api/user/m500/routine/latest",
    "API: plans": "/api/plans",
    "API: plans of a date": "/api/plans?date={today}",
    "API: blocks": "/api/time-blocks",
    "API: tasks": "/api/plan-items",
    "API: a member's tasks": "/api/plan-items?user_id=m500",
    "Admin: home": "/admin/",
    "Admin: members": "/admin/accounts/member/",
    "Admin: member search": "/admin/accounts/member/?q=m500",
    "Admin: a member": "/admin/accounts/member/{member}/change/",
    "Admin: plans": "/admin/routines/plan/",
    "Admin: a plan": "/admin/routines/plan/{plan}/change/",
}
# The columns that differ in each member's copy of the first member's rows.
_COPIES = {
    "holistic_analysis_results": ["id", "parent_routine_id"],
    "time_blocks": ["id", "analysis_result_id", "parent_routine_id"],
    "plan_items": ["id", "analysis_result_id", "time_block_id", "parent_routine_id"],
}


@dataclass
class Site:
    server: Server
    names: dict[str, object]

    def seconds(self, path: str) -> float:
        started = time.perf_counter()
        self.server.http.get(path.format(**self.names), follow_redirects=True).raise_for_status()
        return time.perf_counter() - started


def copy_the_week(url: str, members: int) -> None:
    with psycopg.connect(url, autocommit=True) as database:
        # The copies are sound by construction, and checking millions of keys takes minutes.
        database.execute("SET session_replication_role = replica")
        database.execute(
            "INSERT INTO accounts_member SELECT (jsonb_populate_record(m, jsonb_build_object("
            "'id', n, 'user_id', 'm' || n))).* FROM accounts_member m, generate_series(2, %s) n",
            [members],
        )
        for table, ids in _COPIES.items():
            database.execute(_copy_statement(database, table, ids), [members])
        database.execute("VACUUM ANALYZE")


def _copy_statement(database: psycopg.Connection, table: str, ids: list[str]) -> sql.Composed:
    name = sql.Identifier(table)
    columns = database.execute(sql.SQL("SELECT * FROM {} LIMIT 0").format(name)).description or []
    forms: dict[str, LiteralString] = {
        **dict.fromkeys(ids, "md5({}::text || n)::uuid"),
        "member_id": "n",
        "created_at": "{} - n * interval '1 second'",
    }
    values = [sql.SQL(forms.get(c.name, "{}")).format(sql.Identifier(c.name)) for c in columns]
    statement = sql.SQL("INSERT INTO {} SELECT {} FROM generate_series(2, %s) n, {} ORDER BY n")
    return statement.format(name, sql.SQL(", ").join(values), name)


@contextmanager
def site(database: Postgres, name: LiteralString, members: int) -> Iterator[Site]:
    url, today = database.database(name), datetime.now(UTC).date()
    login = {"username": "staff", "password": "made-up-password"}
    with (
        installation(DATABASE_URL=url, DJANGO_SUPERUSER_PASSWORD=login["password"]) as env,
        serving(env) as server,
    ):
        server.job("/api/user/m1/routine/generate", json={"date": str(today), "days": 7})
        copy_the_week(url, members)
        command(env, "createsuperuser", "--no-input", "--username=staff", "--email=")
        token = server.http.get("/admin/login/").cookies["csrftoken"]
        if server.http.post(
            "/admin/login/", data={**login, "csrfmiddlewaretoken": token}
        ).is_success:
            raise RuntimeError("The login was refused.")
        [(plan,)] = query(
            url,
            "SELECT id FROM holistic_analysis_results WHERE member_id = 500 AND date = %s",
            today,
        )
        yield Site(server, {"today": today, "member": 500, "plan": plan})


def main() -> int:
    ratios: list[float] = []
    with (
        postgres() as database,
        site(database, "small", 1_000) as small,
        site(database, "large", 10_000) as large,
    ):
        for name, path in READS.items():
            rounds = [(small.seconds(path), large.seconds(path)) for _ in range(ROUNDS)]
            few, many = map(median, zip(*rounds, strict=True))
            ratios.append(many / few)
            print(f"{name:24} {few * 1000:6.1f} ms {many * 1000:7.1f} ms {many / few:5.2f} x")
    print(f"Worst: {max(ratios):.2f} x (target 2)")
    return max(ratios) > 2


if __name__ == "__main__":
    sys.exit(main())
