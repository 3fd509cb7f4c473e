"""Admin's home page with 100 members and with 10,000: `python -m benchmarks.home_page`.

Members are made up. They live in 24 time zones, and nine in ten have plans for today and yesterday.
"""

import os
import time
from datetime import timedelta
from statistics import median
from zoneinfo import available_timezones

import django
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from benchmarks.harness.server import installation

SIZES = (100, 10_000)
VISITS = 7


def grow_to(size: int) -> None:
    from holistic.accounts.models import Member
    from routines.models import Plan

    zones, now = sorted(available_timezones())[::20][:24], timezone.now()
    members = Member.objects.bulk_create(
        Member(user_id=f"member-{number}", timezone=zones[number % len(zones)])
        for number in range(Member.objects.count(), size)
    )
    Plan.objects.bulk_create(
        Plan(member=member, date=member.local_date(now) - timedelta(back))
        for member in members
        if member.pk % 10
        for back in range(2)
    )


def milliseconds(client: Client) -> float:
    began = time.perf_counter()
    if client.get("/admin/").status_code != 200:
        raise RuntimeError("The home page did not open.")
    return (time.perf_counter() - began) * 1000


def measure() -> dict[int, float]:
    from holistic.accounts.models import User

    call_command("migrate", verbosity=0)
    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.create_superuser("admin"))
    taken = {}
    for size in SIZES:
        grow_to(size)
        taken[size] = median(milliseconds(client) for _ in range(VISITS))
    return taken


def main() -> None:
    with installation(DJANGO_SETTINGS_MODULE="holistic.settings") as env:
        os.environ.clear()
        os.environ.update(env)
        django.setup()
        taken = measure()
    for size, each in taken.items():
        print(f"{size:,} members: {each:.0f} ms, {each / taken[SIZES[0]]:.1f} x")


if __name__ == "__main__":
    main()
