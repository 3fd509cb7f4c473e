import asyncio
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from holistic.accounts.models import Member
from holistic.accounts.validation import validate
from holistic.errors import NotFound
from holistic.llm.mcp_server import MemberTools, serve_stdio, server_for
from holistic.management.base import HolisticCommand


class Command(HolisticCommand):
    help = "Serve one member's tools to an MCP client, over standard input and output."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--user", required=True, metavar="ID", help="The member's id.")
        parser.add_argument(
            "--read-only", action="store_true", help="Offer only the tools that change nothing."
        )

    def handle(self, *, user: str, read_only: bool, **options: Any) -> None:
        if not Member.objects.filter(user_id=user).exists():
            validate(Member(user_id=user))
            # Clients pass on few variables, so the usual cause is the wrong data folder.
            missing = f"There is no such member (HOLISTIC_HOME is {settings.HOLISTIC_HOME})."
            if read_only:
                raise NotFound(missing)
            self.stderr.write(f"{missing} The first call that stores something will create them.")
        with suppress(KeyboardInterrupt):
            asyncio.run(serve_stdio(server_for(MemberTools(user, read_only=read_only))))
