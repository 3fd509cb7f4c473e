"""Publishing a version, and whom that would touch. The apps that follow seeds register here."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from formulas.language import InvalidSeed
from formulas.models import Seed, SeedVersion
from formulas.seeds.examples import failed_examples
from holistic.accounts.actors import Actor
from holistic.accounts.models import Member
from holistic.errors import Conflict, NotFound, StaleRevision


class Change(StrEnum):
    """What happens to a member, the most worrying first."""

    CLEARED = "cleared"
    FLAGGED = "flagged"
    UNKNOWN = "unknown"
    SETTLED = "settled"
    MODE = "mode"

    @property
    def rank(self) -> int:
        return list(Change).index(self)


@dataclass(frozen=True)
class Effect:
    member: Member
    change: Change
    before: str
    after: str


@dataclass
class Effects:
    changes: list[Effect] = field(default_factory=list)
    unchanged: int = 0
    unread: int = 0
    """Notes that the model has yet to read for this version."""
    reading: int = 0
    """Members for whom it is doing so now."""
    warnings: list[str] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, int]:
        counted = Counter(effect.change for effect in self.changes)
        return {change.value: counted[change] for change in Change}


@dataclass(frozen=True)
class Follower:
    """Something that acts on members by a seed's published version."""

    add_effects: Callable[[SeedVersion, QuerySet[Member], Effects], None]
    read_ahead: Callable[[SeedVersion], int]


_FOLLOWERS: list[Follower] = []


def register_follower(follower: Follower) -> None:
    _FOLLOWERS.append(follower)


def effects_of(version: SeedVersion, among: QuerySet[Member] | None = None) -> Effects:
    """What publishing it now would do. No model is called, and nothing is stored."""
    effects, members = Effects(), Member.objects.all() if among is None else among
    for follower in _FOLLOWERS:
        follower.add_effects(version, members, effects)
    effects.changes.sort(key=lambda each: (each.change.rank, each.member.user_id))
    return effects


def read_ahead(version: SeedVersion) -> int:
    """Have the model read what `effects_of` lacks. Gives how many jobs were queued."""
    return sum(follower.read_ahead(version) for follower in _FOLLOWERS)


@transaction.atomic
def publish(*, actor: Actor, version: SeedVersion, replaces: int | None = None) -> None:
    """`replaces` is the number of the version that the caller saw published, or 0 for none."""
    seed = Seed.objects.select_for_update().filter(pk=version.seed_id).first()
    if seed is None:
        raise NotFound("The seed has been deleted.")
    version.seed = seed
    if seed.published_number == version.number:
        return
    if replaces not in (None, seed.published_number or 0):
        raise StaleRevision(
            f"Version {seed.published_number} is the published one now, so nothing was "
            "published. Look again at what would change."
        )
    if failures := failed_examples(version):
        raise InvalidSeed(failures)
    mark_published(actor, version)


def discard(version: SeedVersion) -> None:
    """Give up a draft, so that the next edit does not carry it along."""
    drafts = SeedVersion.objects.filter(published_at=None, seed__published_number__isnull=False)
    if not drafts.filter(pk=version.pk).update(is_discarded=True):
        raise Conflict("Only a draft can be discarded, and only if the seed has been published.")
    version.is_discarded = True


def mark_published(actor: Actor, version: SeedVersion) -> None:
    """Call it with the seed locked."""
    version.published_by, version.published_at = str(actor), timezone.now()
    version.is_discarded = False
    SeedVersion.objects.bulk_update([version], ["published_by", "published_at", "is_discarded"])
    version.seed.published_number = version.number
    Seed.objects.filter(pk=version.seed_id).update(published_number=version.number)
