from typing import Any

from django.db import OperationalError

from holistic.errors import Conflict
from holistic.management.base import HolisticCommand
from holistic.privacy.compaction import compact


class Command(HolisticCommand):
    help = "Rewrite the database's files, so that nothing deleted can be read from them."

    def handle(self, **options: Any) -> None:
        try:
            compact()
        except OperationalError as error:
            raise Conflict(f"The database could not be rewritten: {error}") from error
        self.stdout.write("The database was rewritten.")
