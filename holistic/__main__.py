"""The `holistic` command."""

import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "holistic.settings")
    execute_from_command_line(["holistic", *sys.argv[1:]])


if __name__ == "__main__":
    main()
