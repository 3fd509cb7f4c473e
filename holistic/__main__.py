"""The `holistic` command."""

import gc
import os
import sys
from importlib import import_module
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):
        # Django would answer with its own.
        print(version("holistic"))
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "holistic.settings")
    try:
        # Left to Django, a bad setting would show as a traceback or as an unknown command.
        import_module(os.environ["DJANGO_SETTINGS_MODULE"])
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    # What is imported is never garbage, so the collector need not walk it, now or later.
    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()
    execute_from_command_line(["holistic", *sys.argv[1:]])


if __name__ == "__main__":
    main()
