"""What `holistic doctor` asks of the model that chats."""

from contextlib import nullcontext

from django.conf import settings
from django.utils import timezone

from holistic.accounts.models import Member
from holistic.llm import gateway
from holistic.llm.moves import parsed
from holistic.llm.prompts import render
from holistic.llm.tool_loop import Progress, ToolLoop
from holistic.llm.tools import ToolContext, ToolResult, ToolUse
from holistic.llm.transcript import System, ToolCall, User
from holistic.llm.trials import Weakness, trial
from memory.character.selection import default_character
from memory.chat.offer import offer_for
from memory.chat.prompt import for_every_member
from memory.facts.extraction import FoundFacts

MESSAGE = "Please remember that I am allergic to sesame."


class _Rehearsal(ToolLoop):
    """The real loop, in which no tool runs and every call is said to have worked."""

    def _use(self, call: ToolCall) -> ToolResult:
        arguments = parsed(call.arguments)
        self.progress.uses.append(
            ToolUse(name=call.name, arguments=arguments, ok=True, message="Done.", changed=True)
        )
        return ToolResult(message="Done.")


@trial("chat", "tools")
def take_a_turn() -> str:
    character, mode = default_character(), settings.HOLISTIC_LLM_TOOLS
    offer = offer_for(character)
    loop = _Rehearsal(
        context=ToolContext(Member(), timezone.now()),
        purpose="chat",
        message=MESSAGE,
        offer=offer,
        review=lambda fields, uses: None,
        lasting=[],
        progress=Progress(),
        writing=nullcontext,
        save=lambda progress: None,
    )
    loop.run([System(text=for_every_member(character, offer)), User(text=MESSAGE)])
    if not loop.progress.uses:
        other = "schema" if mode == "native" else "native"
        raise Weakness(
            f"called no tool in {mode} mode, so the companion may talk but not act.",
            f"Try HOLISTIC_LLM_TOOLS={other}, or name another model in HOLISTIC_CHAT_MODEL.",
        )
    return f"called a tool in {mode} mode, and replied to its result."


@trial("chat", "facts")
def find_a_fact() -> str:
    gateway.ask(
        FoundFacts,
        purpose="memory.extract_facts",
        system=render("memory", "extract_facts.txt"),
        user=render("memory", "extract_facts_messages.txt", known=[], messages=[(MESSAGE, "")]),
        show_schema=False,
    )
    return "listed a message's facts in a valid reply."
