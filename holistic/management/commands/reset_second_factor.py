from typing import Any

from django.core.management.base import CommandParser

from holistic.accounts.models import User
from holistic.accounts.second_factor import turn_off
from holistic.errors import NotFound
from holistic.management.base import HolisticCommand


class Command(HolisticCommand):
    help = "Turn off the second factor of a staff user who has lost their phone and their codes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, *, username: str, **options: Any) -> None:
        user = User.objects.filter(username=username).first()
        if user is None:
            raise NotFound(f"No staff user is named {username!r}.")
        turn_off(user)
        self.stdout.write(f"{username} now signs in with their password alone.")
