from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import transaction
from django.utils import timezone

from holistic.accounts.models import Member, User
from holistic.data_folder import stored_secret
from holistic.database.migrating import migrate
from holistic.management.base import HolisticCommand
from holistic.member_page.links import make_link

# Plans come last, since they draw on facts and verdicts.
DEMO_MODULES = ("formulas.demo", "memory.demo", "routines.demo")


class Command(HolisticCommand):
    help = "On a new database, load made-up members and make an admin login. Print that login."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", default=8004, type=int, help="for the link that it prints")

    def prepare(self) -> None:
        migrate(upgrade=True)

    def handle(self, *, port: int, **options: Any) -> None:
        password_file = settings.HOLISTIC_HOME / "demo_password"
        if not User.objects.exists():
            self.load(stored_secret(password_file, entropy=12))
        admin = User.objects.filter(username="admin").first()
        if admin and password_file.exists():
            password = stored_secret(password_file)
            if admin.check_password(password):
                self.stdout.write(f"Username: admin\nPassword: {password}")
                self.print_link(settings.HOLISTIC_PUBLIC_URL or f"http://127.0.0.1:{port}")

    def print_link(self, site: str) -> None:
        if ada := Member.objects.filter(user_id="demo-ada").first():
            self.stdout.write(f"Member:   {make_link(member=ada, site=site, now=timezone.now())}")

    @transaction.atomic
    def load(self, password: str) -> None:
        if not Member.objects.exists():
            for module in DEMO_MODULES:
                import_module(module).load(timezone.now())
        User.objects.create_superuser("admin", password=password)
