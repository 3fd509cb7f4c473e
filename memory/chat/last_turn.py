"""The exchange before a message, which a short answer or an "it" refers to."""

from dataclasses import dataclass
from datetime import timedelta

from holistic.llm.tools import ToolUse
from memory.models import Message, Turn

SAME_TALK = timedelta(hours=12)


@dataclass(frozen=True)
class LastTurn:
    said: str = ""
    reply: str = ""
    uses: tuple[ToolUse, ...] = ()

    @property
    def unmet(self) -> str:
        """What the member said, unless it was carried out and so is used up."""
        return "" if any(use.changed for use in self.uses) else self.said


def turn_before(message: Message) -> LastTurn:
    turns = Turn.objects.filter(
        member=message.member,
        message_id__lt=message.pk,
        started_at__gte=message.sent_at - SAME_TALK,
    )
    last = turns.select_related("message", "reply").order_by("message_id").last()
    if last is None or last.reply is None or last.result is None:
        return LastTurn()
    uses = tuple(ToolUse(**call) for call in last.result["tool_calls"])
    return LastTurn(last.message.text, last.reply.text, uses)
