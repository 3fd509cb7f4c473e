"""A coach's Home in a practice of 10,000 members against one of 100, on SQLite.

python -m benchmarks.coach_home [--members 10000]
"""

import argparse
import shutil
import sys
import time
from datetime import timedelta
from itertools import product
from pathlib import Path
from statistics import median

from benchmarks.harness.caller import django_here
from benchmarks.harness.server import DATABASE

FEW, TARGET, ROUNDS = 100, 1.5, 15
CASELOAD = 50
SHAPES = {
    "own": f"A caseload of {CASELOAD}, and other coaches for the rest",
    "fifth": "Five coaches share all the members",
    "all": "Nobody has a coach, so the coach reaches all",
}


def populate(size: int, shape: str) -> None:
    """Nine in ten have a plan today. One in twenty has an alert and an unread message."""
    from django.contrib.auth.models import Group
    from django.utils import timezone

    from holistic.accounts.models import Coaching, Member, User
    from holistic.alerts.models import Alert
    from holistic.inbox.models import InboxMessage
    from routines.models import Plan, TimeBlock

    now, count = timezone.now(), {"own": size // CASELOAD, "fifth": 5, "all": 1}[shape]
    coaches = User.objects.bulk_create(User(username=f"c{n}", is_staff=True) for n in range(count))
    Group.objects.get(name="Coach").user_set.add(*coaches)
    zones = ["Europe/Paris", "America/New_York", "Asia/Tokyo"]
    members = Member.objects.bulk_create(
        Member(user_id=f"m{n}", name=f"Member {n}", timezone=zones[n % 3]) for n in range(size)
    )
    if shape != "all":
        Coaching.objects.bulk_create(
            Coaching(member=each, coach=coaches[n * count // size])
            for n, each in enumerate(members)
        )
    planned = [each for n, each in enumerate(members) if n % 10]
    plans = Plan.objects.bulk_create(
        Plan(member=each, date=now.astimezone(each.zone).date() - timedelta(back))
        for each, back in product(planned, range(2))
    )
    TimeBlock.objects.bulk_create(
        TimeBlock(plan=plan, block_order=order, ends_at=now - timedelta(hours=order))
        for plan, order in product(plans, range(1, 4))
    )
    # The first twelve fill a page at every size, so that the same number of rows is drawn.
    needy = [each for n, each in enumerate(members) if n < 12 or n % 20 == 0]
    Alert.objects.bulk_create(
        Alert(member=each, kind="clash", key="day", summary="A clash.", gravity=1) for each in needy
    )
    InboxMessage.objects.bulk_create(
        InboxMessage(member=each, sender="member", text="Can we talk?") for each in needy
    )


def compare(empty: Path, shape: str, many: int) -> float:
    from django.db import connection, transaction
    from django.test import Client

    from holistic.accounts.models import User

    def use(size: int) -> None:
        connection.close()
        connection.settings_dict["NAME"] = empty.with_name(f"{shape}{size}")

    clients = {size: Client(headers={"Host": "localhost"}) for size in (FEW, many)}
    for size, client in clients.items():
        use(size)
        shutil.copy(empty, connection.settings_dict["NAME"])
        with transaction.atomic():
            populate(size, shape)
        client.force_login(User.objects.get(username="c0"))

    def seconds(size: int) -> float:
        use(size)
        clients[size].get("/admin/")  # A server keeps its connection, and so SQLite's cache.
        started = time.process_time()
        page = clients[size].get("/admin/")
        taken = time.process_time() - started
        if b"A clash." not in page.content:
            raise RuntimeError(f"Home answered {page.status_code}, with no alerts.")
        return taken

    small, large = map(
        median, zip(*[(seconds(FEW), seconds(many)) for _ in range(ROUNDS)], strict=True)
    )
    print(
        f"{SHAPES[shape]:52} {small * 1000:5.1f} ms {large * 1000:6.1f} ms {large / small:5.2f} x"
    )
    return float(large / small)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--members", type=int, default=10_000)
    many = parser.parse_args().members
    with django_here() as env:
        worst = max(compare(Path(env["HOLISTIC_HOME"], DATABASE), each, many) for each in SHAPES)
    print(f"Worst: {worst:.2f} x (target {TARGET})")
    return worst <= TARGET


if __name__ == "__main__":
    sys.exit(not main())
