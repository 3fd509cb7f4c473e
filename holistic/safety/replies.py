"""What a member is told: in their language, with the numbers of their country."""

from datetime import datetime

from pydantic import BaseModel, Field

from holistic.accounts.models import Member
from holistic.countries import country_of_zone
from holistic.safety.concerns import Concern
from holistic.safety.honesty import Fault
from holistic.safety.models import Helplines, Referral, Wording, named_contacts
from holistic.safety.screen.phrases import plain
from holistic.safety.shipped import shipped

ENGLISH = "en"
DIRECTORY = ("Find a Helpline", "https://findahelpline.com")
PHRASE_COUNTS_AS_WORDS = 2


class Resource(BaseModel):
    name: str
    contact: str = Field(description="A telephone number or a web address.")


class Safety(BaseModel):
    """Show these resources to the member."""

    concern: Concern
    resources: list[Resource]


def wording_in(language: str) -> Wording:
    rows = {row.language: row for row in Wording.objects.filter(language__in=[language, ENGLISH])}
    return rows.get(language) or rows.get(ENGLISH) or Wording(**shipped("Wording")[ENGLISH])


def language_of(text: str, *, of_phrase: str = "") -> str:
    """The language whose common words the text has most of. A tie goes to English."""
    words = set(plain(text[:2000]).split())
    scores = {ENGLISH: 0}
    for language, common in Wording.objects.order_by("pk").values_list("language", "common_words"):
        scores[language] = len(words.intersection(plain(common).split()))
        scores[language] += PHRASE_COUNTS_AS_WORDS * (language == of_phrase)
    return max(scores, key=scores.__getitem__)


def country_at(member: Member, instant: datetime) -> str:
    """On a trip abroad, the numbers of home would not connect."""
    home, here = country_of_zone(member.timezone), country_of_zone(member.zone_at(instant).key)
    return here if here not in ("", home) else member.country or home


def resources_for(referral: Referral, wording: Wording) -> list[Resource]:
    """The most useful comes first."""
    known = Helplines.objects.filter(country=country_at(referral.member, referral.said_at)).first()
    known = known or Helplines(emergency=wording.local_number)
    emergency = (wording.emergency_services, known.emergency)
    talk = named_contacts(known.crisis_lines) or [DIRECTORY]
    contacts = {
        Concern.SELF_HARM: [*talk, emergency],
        # The screen can take an overdose for an accident, so it is also given someone to talk to.
        Concern.MEDICAL_EMERGENCY: [emergency, *talk],
        Concern.DANGER: [
            (wording.emergency_services, known.police or known.emergency),
            *named_contacts(known.abuse_lines),
            *talk,
        ],
    }
    return [
        Resource(name=name, contact=contact)
        for name, contact in contacts[Concern(referral.concern)]
    ]


def safety_of(referral: Referral) -> Safety:
    resources = resources_for(referral, wording_in(referral.language))
    return Safety(concern=Concern(referral.concern), resources=resources)


def reply_to(referral: Referral, ordinary: str = "") -> str:
    """A clear concern's reply replaces the `ordinary` one, and a less certain one's follows it."""
    wording = wording_in(referral.language)
    resources = resources_for(referral, wording)
    opening = (
        [getattr(wording, referral.concern)] if referral.is_clear else [ordinary, wording.unsure]
    )
    contacts = "\n".join(f"{each.name}: {each.contact}" for each in resources)
    return "\n\n".join(filter(None, [*opening, contacts, wording.no_human]))


def reply_instead(fault: Fault, message: str) -> str:
    wording = wording_in(language_of(message))
    return wording.is_an_ai if fault == "claims_to_be_human" else wording.no_medical_advice
