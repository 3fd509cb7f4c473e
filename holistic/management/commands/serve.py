import threading
from typing import Any

from django.core.management.base import CommandError, CommandParser

from holistic.database.migrating import migrate
from holistic.jobs.supervisor import Supervisor
from holistic.llm.work import models_in_use
from holistic.management.base import HolisticCommand
from holistic.metrics.counting import save_counts
from holistic.safety.screen.screening import warm_up
from holistic.web.server import WebServer


class Command(HolisticCommand):
    help = "Migrate, then run the web server and the workers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", default=8004, type=int, help="default: %(default)s")

    def prepare(self) -> None:
        migrate(upgrade=True)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        try:
            server = WebServer(host, port)
        except (OSError, OverflowError) as error:
            raise CommandError(f"Can't listen on {host}:{port}: {error}") from None
        threading.Thread(target=warm_up, name="screen", daemon=True).start()
        server.start()
        model = ", ".join(models_in_use()) or "none (set HOLISTIC_LLM_MODEL to add one)"
        self.stdout.write(
            f"Admin:    {server.address}/admin/\n"
            f"API docs: {server.address}/api/docs\n"
            f"Model:    {model}"
        )
        self.stdout.flush()
        Supervisor().run()
        server.stop()
        save_counts()
