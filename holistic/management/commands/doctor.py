from typing import Any

from django.core.management.base import BaseCommand, CommandError

from holistic.doctor import examine


class Command(BaseCommand):
    help = "Check the database, migrations, workers, embeddings and model, and say what to fix."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        styles = {
            "ok": self.style.SUCCESS,
            "warning": self.style.WARNING,
            "failed": self.style.ERROR,
        }
        failed = []
        for finding in examine():
            state = styles[finding.state](f"{finding.state:8}")
            self.stdout.write(f"{state} {finding.subject:18} {finding.detail}")
            if finding.fix:
                self.stdout.write(f"{'':28}Fix: {finding.fix}")
            self.stdout.flush()
            if finding.state == "failed":
                failed.append(finding.subject)
        if failed:
            raise CommandError(f"These checks failed: {', '.join(failed)}.")
