"""Things the character nearly says, each of which a member hears once."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from holistic.accounts.models import Member
from holistic.text.words import run_together
from memory.models import AlmostMoment, AlmostMomentUse, Character
from memory.models.keys import normalize_key


class AlmostMomentUsed(BaseModel):
    feeling_id: Annotated[str, Field(max_length=100)]
    stage: Annotated[str, Field(max_length=50)]
    expression_used: Annotated[str, Field(min_length=1, max_length=1000)]


def unused_moments(*, member: Member, character: Character) -> list[AlmostMoment]:
    return list(character.almost_moments.exclude(uses__member=member))


def log_moments(
    *,
    member: Member,
    character: Character,
    text: str,
    reported: AlmostMomentUsed | None,
    now: datetime,
) -> AlmostMomentUsed | None:
    """Log the use that the model reported and any that are in `text`. Returns the first."""
    unused = unused_moments(member=member, character=character)
    uses: list[tuple[AlmostMoment | None, AlmostMomentUsed]] = []
    meant = None
    if reported:
        meant = _meant(reported, list(character.almost_moments.all()), unused)
        uses.append((meant, reported))
    uses += [
        (moment, _as_used(moment)) for moment in unused if moment != meant and _says(text, moment)
    ]
    AlmostMomentUse.objects.bulk_create(
        AlmostMomentUse(
            member=member,
            moment=moment,
            feeling_id=used.feeling_id,
            stage=used.stage,
            expression=used.expression_used,
            reported=used is reported,
            used_at=now,
        )
        for moment, used in uses
    )
    return uses[0][1] if uses else None


def _meant(
    reported: AlmostMomentUsed, moments: list[AlmostMoment], unused: list[AlmostMoment]
) -> AlmostMoment | None:
    """Find the moment by its words or, when the model reworded it, by its feeling and stage."""
    label = normalize_key(f"{reported.feeling_id} {reported.stage}")
    matches = [moment for moment in moments if _says(reported.expression_used, moment)] or [
        moment for moment in unused if normalize_key(f"{moment.feeling_id} {moment.stage}") == label
    ]
    return matches[0] if matches else None


def _says(text: str, moment: AlmostMoment) -> bool:
    expression = run_together(moment.expression)
    return bool(expression) and expression in run_together(text)


def _as_used(moment: AlmostMoment) -> AlmostMomentUsed:
    return AlmostMomentUsed(
        feeling_id=moment.feeling_id, stage=moment.stage, expression_used=moment.expression
    )
