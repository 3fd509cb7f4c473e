"""A reply that claims a change which was not made goes back once, and is then replaced."""

from collections.abc import Iterable, Mapping
from typing import Any

from holistic.errors import Forbidden
from holistic.llm.actions import Verb
from holistic.llm.tools import ToolUse, get_tool, only_reads
from memory.chat.claims import Claim, Done, false_claim_in
from memory.chat.consent import held_in
from memory.chat.response_fields import TurnResult
from memory.models import Message, Turn

FALSE_CLAIM = "false_claim"
TURNS_READ = 50
SENT_BACK = (
    'You were about to say "{}" That is a change that was not made yet. '
    "Which of your tools makes it? Use that tool. If no change was asked for, reply without it."
)
# A move or a drawing bears out "I've put mine in the corner".
_SHOWN = ["game_move", "whiteboard_action"]
_RUN_AFTERWARDS = ["calendar_action", "store_self_info"]


def fault_of(fields: Mapping[str, Any], uses: list[ToolUse], message: Message) -> str | None:
    """The fields that run a tool have not yet done so, and are taken to succeed."""
    acting = [name for name in (*_SHOWN, *_RUN_AFTERWARDS) if fields.get(name) is not None]
    claim = _false_claim(fields["text_response"], uses, acting, message)
    return SENT_BACK.format(claim.sentence) if claim else None


def replace_false_claim(result: TurnResult, message: Message) -> None:
    """Call it once the fields have been acted on."""
    acting = [name for name in _SHOWN if getattr(result, name) is not None]
    if claim := _false_claim(result.text_response, result.tool_calls, acting, message):
        language, uses = claim.language, result.tool_calls
        made = [u.message for u in uses if u.changed and get_tool(u.name).place != "own_life"]
        asks = [language.shall_i_erase.format(each) for each in filter(None, map(held_in, uses))]
        lines = [language.only_changed, *made, *asks[-1:]] if made else asks[-1:]
        result.text_response = "\n".join(lines) or language.nothing_changed
        detail = "The model's reply was replaced, because it claimed a change that was not made."
        result.warn("text_response", Forbidden(detail, code=FALSE_CLAIM))


def _false_claim(
    text: str, uses: list[ToolUse], acting: list[str], message: Message
) -> Claim | None:
    def earlier() -> list[Done]:
        turns = Turn.objects.filter(member=message.member, result__isnull=False)
        latest = turns.order_by("-started_at").values_list("result", flat=True)[:TURNS_READ]
        return _done(ToolUse(**call) for each in latest for call in (each or {})["tool_calls"])

    done = [*_done(uses), *(Done("other", "other") for _ in acting)]
    return false_claim_in(text, message=message.text, done=done, earlier=earlier)


def _done(uses: Iterable[ToolUse]) -> list[Done]:
    done = []
    for use in uses:
        if use.ok and not only_reads(use.name, use.arguments):
            tool = get_tool(use.name)
            action = tool.action_for(use.arguments)
            # A fact that took another's place was also changed, and the other is gone.
            verb: Verb = "other" if action is None or "replaced" in use.data else action.verb
            report = "" if verb == "other" else f"{use.message} {use.arguments.get('value') or ''}"
            done.append(Done(tool.place, verb, report, is_new=use.changed))
    return done
