import time
from typing import Any

from holistic.events.numbering import numbering_lock
from holistic.management.base import HolisticCommand


class Command(HolisticCommand):
    help = "After restoring a backup, pass over the ids that events were given since it was made."

    def handle(self, **options: Any) -> None:
        with numbering_lock() as counter:
            # Events come less often than milliseconds, so this also passes an earlier restore's.
            counter.last = max(counter.last, int(time.time() * 1000))
            counter.save()
        self.stdout.write(f"The next event's id is {counter.last + 1}.")
