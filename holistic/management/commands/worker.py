from typing import Any

from holistic.jobs.supervisor import Supervisor
from holistic.management.base import HolisticCommand


class Command(HolisticCommand):
    help = "Run the workers alone, for more machines on one PostgreSQL."

    def handle(self, **options: Any) -> None:
        self.stdout.write("Holistic is working. Stop it with Ctrl-C.")
        self.stdout.flush()
        Supervisor().run()
