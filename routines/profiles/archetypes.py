"""Choosing the archetype for a plan."""

import re

from holistic.accounts.models import Member
from holistic.errors import Conflict, Invalid
from routines.models import Archetype


def find_archetype(name: str) -> Archetype:
    """By name, so that `peak_performer` finds Peak Performer."""
    archetypes = list(Archetype.objects.all())
    for archetype in archetypes:
        if plain_name(archetype.name) == plain_name(name):
            return archetype
    names = ", ".join(archetype.name for archetype in archetypes)
    raise Invalid({"archetype": f"Unknown archetype. Choose one of: {names}."})


def archetype_for(member: Member) -> Archetype:
    """The one in the member's profile, or else the default."""
    archetype = (
        Archetype.objects.filter(profile__member=member).first()
        or Archetype.objects.order_by("-is_default", "id").first()
    )
    if archetype is None:
        raise Conflict("There are no archetypes. Add one in admin.", code="no_archetypes")
    return archetype


def plain_name(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()
