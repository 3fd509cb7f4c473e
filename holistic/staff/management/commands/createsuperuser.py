"""It is in this app because only one listed before `django.contrib.auth` can replace a command."""

from django.contrib.auth.management.commands import createsuperuser

from holistic.management.base import HolisticCommand


class Command(HolisticCommand, createsuperuser.Command):
    """Django's own, which is often the first command run on a new database."""
