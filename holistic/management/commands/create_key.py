from typing import Any

from django.core.management.base import CommandParser
from django.db import transaction

from holistic.accounts.actors import SYSTEM
from holistic.accounts.keys import create_key
from holistic.accounts.members import ensure_member
from holistic.management.base import HolisticCommand


class Command(HolisticCommand):
    help = "Print a new API key. It can't be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="shown as the author of the key's changes")
        parser.add_argument("--user", metavar="ID", help="bind the key to this member")
        parser.add_argument("--read-only", action="store_true", help="refuse every write")

    @transaction.atomic
    def handle(self, *, name: str, user: str | None, read_only: bool, **options: Any) -> None:
        member = None if user is None else ensure_member(actor=SYSTEM, user_id=user)
        _, secret = create_key(name=name, member=member, read_only=read_only)
        self.stdout.write(secret)
