"""Screening whatever text there is in a request's body or a tool's arguments."""

from collections.abc import Iterator, Mapping

from django.utils import timezone

from holistic.accounts.models import Member
from holistic.safety.referrals import refer_once
from holistic.safety.replies import Safety, safety_of
from holistic.safety.screen.screening import Screened, screen


def screen_values(given: object) -> Screened:
    return screen("\n".join(_texts(given)))


def meet(member: Member, said: Screened, place: str) -> Safety | None:
    if said.finding is None:
        return None
    return safety_of(refer_once(member=member, said=said, place=place, at=timezone.now()))


def _texts(given: object) -> Iterator[str]:
    waiting = [given]
    while waiting:
        match waiting.pop():
            case str(text):
                yield text
            case Mapping() as fields:
                waiting.extend(reversed(list(fields.values())))
            case list(items):
                waiting.extend(reversed(items))
