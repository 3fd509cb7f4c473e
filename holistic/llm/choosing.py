"""Tools under a schema: the model chooses one action, and then fills in that action's arguments.

Each call only adds to the transcript of the one before, so a server reads little of it twice.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from holistic.llm import gateway
from holistic.llm.moves import CHOICE, NONE, Move, Offer, parsed, read_move
from holistic.llm.thinking import without_thinking
from holistic.llm.tool_declarations import Schema, declaration, in_words, without_nulls
from holistic.llm.tools import Example, Tool, ToolContext, ToolUse
from holistic.llm.transcript import Reply, ToolCall, TranscriptItem, User, alternating
from holistic.text.find_json import only_json_object

QUOTED_CHARACTERS = 400
ONLY_REPLY = f"Choose {NONE} now, and reply to my message."


def menu(offer: Offer) -> dict[str, str]:
    """Each action, with the line that the prompt gives it."""
    tools = {
        tool.name: f'{tool.summary} "{tool.example.message}"' if tool.example else tool.summary
        for tool in offer.tools
    }
    return tools | {name: extra.summary for name, extra in offer.extras.items()}


def choice_schema(offer: Offer, *, may_act: bool = True) -> Schema:
    choice = {"type": "string", "enum": [NONE, *(menu(offer) if may_act else ())]}
    return _answer_schema(offer, {CHOICE: choice})


def _answer_schema(offer: Offer, first: dict[str, Schema]) -> Schema:
    fields = offer.final_tool["parameters"]["properties"]
    required = first | {offer.text_field: {"type": "string"}}
    optional = {name: without_nulls(fields[name]) for name in offer.beside_text}
    return _closed({"type": "object", "properties": required | optional, "required": [*required]})


def _closed(schema: Schema) -> Schema:
    return schema | {"additionalProperties": False}


def _arguments_schema(tool: Tool, context: ToolContext) -> Schema:
    schema = declaration(tool)["parameters"]
    narrowed = {
        name: {"type": "string", "enum": each} for name, each in tool.narrows(context).items()
    }
    fields = {
        n: each for n, each in (schema["properties"] | narrowed).items() if each.get("enum") != []
    }
    return _closed(schema | {"properties": fields})


def _ask_for_arguments(tool: Tool, schema: Schema, example: Example | None, message: str) -> str:
    """The message comes last, since a small model fills in from whatever it has just read."""
    lines = [
        tool.description.removeprefix(tool.summary).strip(),
        in_words(schema),
        f'For "{example.message}": {json.dumps(example.arguments)}' if example else "",
        "Leave out each ? one that I did not state. Now give the arguments for my message:",
        _quoted(message),
    ]
    return "\n".join(filter(None, lines))


def _copies(given: Any, example: Example) -> bool:
    return isinstance(given, dict) and all(
        str(given.get(name)).casefold() == str(value).casefold()
        for name, value in example.arguments.items()
    )


def _quoted(message: str) -> str:
    return json.dumps(message[-QUOTED_CHARACTERS:], ensure_ascii=False)


def ask_what_is_next(message: str, *, worked: bool) -> str:
    advice = (
        f"That step is done, so never repeat it. Choose {NONE} and reply to me, unless I also "
        "asked for a different thing: then name its tool."
        if worked
        else "That step failed. If the result shows how to fix it, name the tool again. "
        f"Otherwise choose {NONE} and tell me that it was not done."
    )
    return f"I said: {_quoted(message)}\n{advice}"


@dataclass
class Chooser:
    offer: Offer
    purpose: str
    context: ToolContext
    message: str
    so_far: Sequence[TranscriptItem]
    uses: Sequence[ToolUse]

    def move(self) -> Move:
        move = read_move(self._ask([], "choice", choice_schema(self.offer)), self.offer)
        name = move.fields.get(CHOICE)
        if move.calls or not isinstance(name, str) or name not in menu(self.offer):
            return move
        # What it wrote beside its choice is dropped: it was written before anything happened.
        chose = Reply(text=json.dumps({CHOICE: name}))
        tool = next((each for each in self.offer.tools if each.name == name), None)
        then = self._fill(tool, [chose], tool.example) if tool else self._add_extra(name, [chose])
        then.fields = move.fields | then.fields
        return then

    def last_move(self) -> Move:
        steps: list[TranscriptItem] = [User(text=ONLY_REPLY)]
        schema = choice_schema(self.offer, may_act=False)
        return self._answered(steps, self._ask(steps, "reply", schema))

    def _fill(self, tool: Tool, chose: list[TranscriptItem], example: Example | None) -> Move:
        schema, arguments, steps = _arguments_schema(tool, self.context), "{}", [*chose]
        if schema["properties"]:
            steps.append(User(text=_ask_for_arguments(tool, schema, example, self.message)))
            reply = self._ask(steps, tool.name, schema)
            if (written := read_move(reply, self.offer)).calls:
                return Move([*steps, *written.steps], written.calls)
            arguments = only_json_object(without_thinking(reply.text)) or reply.text
            steps.append(Reply(text=arguments))
        given = parsed(arguments)
        if example and _copies(given, example):
            # It may only have copied the example, which would be stored as the member's own.
            return self._fill(tool, chose, None)
        if self._is_repeat(tool, given):
            return self.last_move()
        return Move(steps, [ToolCall(id="", name=tool.name, arguments=arguments)])

    def _is_repeat(self, tool: Tool, arguments: Any) -> bool:
        """Small models go round in circles. After a change, a look-up or a refusal may differ."""
        same = [
            n
            for n, use in enumerate(self.uses)
            if (use.name, use.arguments) == (tool.name, arguments)
        ]
        if not same:
            return False
        last, *since = self.uses[same[-1] :]
        return last.changed or not any(use.changed for use in since)

    def _add_extra(self, name: str, steps: list[TranscriptItem]) -> Move:
        fields = self.offer.final_tool["parameters"]["properties"]
        wanted = {each: fields[each] for each in self.offer.extras[name].fields}
        # Of several fields any may be null. One alone is what was chosen, so it may not.
        wanted = {
            each: without_nulls(shape, outermost=len(wanted) == 1) for each, shape in wanted.items()
        }
        shown = in_words({"properties": wanted, "required": [*wanted]})
        ask = f"Give this as JSON, with your reply to me in {self.offer.text_field}"
        steps.append(User(text=f"{ask}:\n{shown}"))
        return self._answered(steps, self._ask(steps, name, _answer_schema(self.offer, wanted)))

    def _answered(self, steps: list[TranscriptItem], reply: Reply) -> Move:
        move = read_move(reply, self.offer)
        move.steps[:0] = steps
        return move

    def _ask(self, steps: list[TranscriptItem], name: str, schema: Schema) -> Reply:
        transcript = alternating([*self.so_far, *steps])
        return gateway.converse_in_json(transcript, purpose=self.purpose, name=name, schema=schema)
