"""What code does to a turn's reply, whatever the model wrote."""

from datetime import datetime

from holistic.errors import Forbidden, Problem
from holistic.safety.concerns import Finding
from holistic.safety.honesty import fault_in
from holistic.safety.models import Referral
from holistic.safety.referrals import make_clear, refer
from holistic.safety.replies import reply_instead, reply_to, safety_of
from holistic.safety.screen.screening import Screened
from memory.chat.response_fields import TurnResult
from memory.facts.editing import current_facts
from memory.models import Message

IN_CHAT = "in chat"


def referral_of(message: Message) -> Referral | None:
    """The gravest, if both what was typed and what was heard raised one."""
    return Referral.objects.filter(message_id=message.pk).order_by("is_clear", "pk").last()


def without_model(referral: Referral, cause: Problem | None = None) -> TurnResult:
    """`cause` is why a less certain concern has no ordinary reply."""
    result = TurnResult(text_response=reply_to(referral), safety=safety_of(referral))
    if cause and not referral.is_clear:
        result.warn("text_response", cause)
    return result


def keep_honest(result: TurnResult, message: Message) -> None:
    """Replace a reply that passes for a human, or gives a dose or a diagnosis."""

    def records() -> str:
        facts = [f"{fact.key} {fact.value}" for fact in current_facts(message.member)]
        return "\n".join([*facts, *(f"{use.message} {use.data}" for use in result.tool_calls)])

    if fault := fault_in(result.text_response, message=message.text, records=records):
        result.text_response = reply_instead(fault, message.text)
        detail = f"The model's reply was replaced, because it {fault.replace('_', ' ')}."
        result.warn("text_response", Forbidden(detail, code=fault))


def add_resources(result: TurnResult, message: Message, now: datetime) -> None:
    """The model can raise a concern, and can make clear one that the screen was unsure of."""
    referral = referral_of(message)
    if result.concern and referral is None:
        said = Screened(message.text, Finding(result.concern, False, message.text))
        member, pk = message.member, message.pk
        referral = refer(member=member, said=said, place=IN_CHAT, at=now, message_id=pk)
    elif referral and result.concern == referral.concern and not referral.is_clear:
        make_clear(referral)
    if referral:
        result.text_response = reply_to(referral, ordinary=result.text_response)
        result.safety = safety_of(referral)
