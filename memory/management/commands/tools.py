from typing import Any

from django.core.management.base import BaseCommand

from holistic.llm.tool_declarations import markdown_table
from holistic.llm.tools import all_tools


class Command(BaseCommand):
    help = "Print the companion's tools as a Markdown table."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        self.stdout.write(markdown_table(all_tools()))
