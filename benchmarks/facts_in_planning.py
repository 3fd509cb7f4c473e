"""What 200 facts add to the job that plans a day, with no model."""

import os
import sys
import time
from datetime import UTC, date, datetime, timedelta
from itertools import cycle, islice
from statistics import median

import django

from benchmarks.harness.server import installation

FACTS = 200
MOST = 1.2
WARM_UPS = 3
ROUNDS = 20
CATEGORIES = ["constraint", "identity", "preference", "relationship", "context"]
MIXED = f"{FACTS} facts, a fifth of them constraints"
MEMBERS = {"No facts": [], MIXED: CATEGORIES, f"{FACTS} constraints": ["constraint"]}
LIMITS = ["peanuts", "lactose intolerant", "sore left knee", "kiwi", "no pork", "shellfish", "fig"]


def seconds_by_member() -> dict[str, list[float]]:
    from holistic.accounts.actors import SYSTEM
    from holistic.accounts.models import Member
    from holistic.database.migrating import migrate
    from holistic.jobs.runner import run_here
    from memory.facts.editing import store_fact
    from routines.planning.jobs import request_plan
    from routines.planning.orders import PlanOrder

    migrate(upgrade=True)
    now, members = datetime.now(UTC), {}
    for number, (name, categories) in enumerate(MEMBERS.items()):
        member = members[name] = Member.objects.create(user_id=f"m{number}")
        for n, category in enumerate(islice(cycle(categories), FACTS)):
            value = f"{LIMITS[n % len(LIMITS)]} since {1900 + n}"
            store_fact(member=member, category=category, key=f"note {n}", value=value, now=now)

    seconds: dict[str, list[float]] = {name: [] for name in members}
    for n in range(WARM_UPS + ROUNDS):
        day = date(2099, 1, 1) + timedelta(days=n)
        order = PlanOrder(date=day)
        for name, member in members.items():
            started = time.process_time()
            run_here(request_plan(actor=SYSTEM, member=member, order=order, now=now))
            seconds[name].append(time.process_time() - started)
            if not member.plans.filter(date=day).exists():
                raise RuntimeError("The day was not planned.")
    return seconds


def main() -> int:
    with installation(DJANGO_SETTINGS_MODULE="holistic.settings") as env:
        os.environ.clear()
        os.environ.update(env)
        django.setup()
        typical = {name: median(each[WARM_UPS:]) for name, each in seconds_by_member().items()}
    for name, seconds in typical.items():
        print(f"{name}: {seconds * 1000:.1f} ms, {seconds / typical['No facts']:.2f} x")
    print(f"Target for {MIXED}: {MOST} x")
    return 0 if typical[MIXED] / typical["No facts"] <= MOST else 1


if __name__ == "__main__":
    sys.exit(main())
