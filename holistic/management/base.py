"""What the product's commands share."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError

from holistic.database.migrating import migrate
from holistic.errors import Problem
from holistic.text.sanitize import printable


class HolisticCommand(BaseCommand):
    """Works on a new data folder, and reports a refusal as one line with no traceback."""

    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            self.prepare()
            return super().execute(*args, **options)
        except Problem as problem:
            raise CommandError(printable(problem.detail)) from None

    def prepare(self) -> None:
        migrate(upgrade=False)
