"""Publishing a version, which is what makes members feel it."""

from django.utils import timezone

from formulas.models import Seed, SeedVersion
from holistic.accounts.actors import Actor


def mark_published(actor: Actor, version: SeedVersion) -> None:
    """Call it with the seed locked."""
    version.published_by, version.published_at = str(actor), timezone.now()
    SeedVersion.objects.bulk_update([version], ["published_by", "published_at"])
    version.seed.published_number = version.number
    Seed.objects.filter(pk=version.seed_id).update(published_number=version.number)
