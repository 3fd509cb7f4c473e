"""Tools under a schema: the model chooses one action, and then fills in that action's arguments.

Each call only adds to the transcript of the one before, so a server reads little of it twice.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from holistic.llm import gateway
from holistic.llm.actions import Action, Example, Hint
from holistic.llm.moves import CHOICE, NONE, Move, Offer, parsed, read_move
from holistic.llm.thinking import without_thinking
from holistic.llm.tool_declarations import Schema, declaration, in_words, without_nulls
from holistic.llm.tools import Tool, ToolUse
from holistic.llm.transcript import Reply, ToolCall, TranscriptItem, User, alternating
from holistic.text.find_json import only_json_object

QUOTED_CHARACTERS = 400
_OF_ONE_DAY = ("plan", "calendar")
ONLY_REPLY = f"Choose {NONE} now, and reply to my message."


def choice_schema(offer: Offer, choices: Sequence[str]) -> Schema:
    return _answer_schema(offer, {CHOICE: {"type": "string", "enum": [NONE, *choices]}})


def _answer_schema(offer: Offer, first: dict[str, Schema]) -> Schema:
    fields = offer.final_tool["parameters"]["properties"]
    required = first | {offer.text_field: {"type": "string"}}
    optional = {name: without_nulls(fields[name]) for name in offer.beside_text}
    return _closed({"type": "object", "properties": required | optional, "required": [*required]})


def _closed(schema: Schema) -> Schema:
    return schema | {"additionalProperties": False}


def advice(hint: Hint | None, offer: Offer) -> str:
    """It follows the message, since a small model goes by whatever it has just read."""
    if hint is None or not (hint.choices or hint.records):
        return f"Choose {NONE} if words are enough to answer this. Otherwise name the tool."
    stored = f"Stored: {json.dumps(hint.records, ensure_ascii=False)}. " if hint.records else ""
    if not hint.choices.keys() - {NONE}:
        if stored:
            return f"{stored}If that answers it, choose {NONE}."
        return f"This does not say what, or when. Nothing is saved yet: choose {NONE}, and ask."
    lines = " or ".join(f"{name} ({offer.menu[name]})" for name in hint.choices)
    return f"{stored}The tool for this is probably {lines}."


def hints_left(hints: Sequence[Hint], uses: Sequence[ToolUse], offer: Offer) -> list[Hint]:
    """Each call takes up the request that it fits, or else a change takes up the first one."""
    left = list(hints)
    for use in uses:
        tool = offer.actions[use.name][0] if use.name in offer.actions else None
        action = tool.action_for(use.arguments) if tool else None
        fitting = [hint for hint in left if action and action.name in hint.choices]
        for hint in (fitting or (left if use.changed else []))[:1]:
            left.remove(hint)
    return left


def choices_left(hints: Sequence[Hint], uses: Sequence[ToolUse], offer: Offer) -> list[str]:
    """Offered every tool, a small model makes up what is missing, or does what nobody asked."""
    if not hints or not all(hint.is_whole for hint in hints):
        return offer.choices
    if _only_asks(hints):
        reads = [(n, tool.name) for n, (tool, each) in offer.actions.items() if each.verb == "read"]
        return [*dict.fromkeys(name for names in reads for name in names)]
    left = hints_left(hints, uses, offer)
    needs_a_tool = any(NONE not in hint.choices for hint in left)
    if not needs_a_tool and all(use.changed and "advice" not in use.data for use in uses):
        return [*dict.fromkeys(name for hint in left for name in hint.way_out)]
    return offer.choices


def _only_asks(hints: Sequence[Hint]) -> bool:
    return bool(hints) and all(hint.is_whole and hint.is_question for hint in hints)


def ask_what_is_next(message: str, left: Sequence[Hint], offer: Offer, *, worked: bool) -> str:
    if hint := next((each for each in left if each.choices.keys() - {NONE}), None):
        return f"[Note] Still to do: {_quoted(hint.words)} {advice(hint, offer)}"
    step = (
        f"Unless it asks for something else too, choose {NONE} and answer it from this result."
        if worked
        else "If the result shows how to fix the call, name the tool again. "
        f"Otherwise choose {NONE}, say that it was not done, and ask what you need to know."
    )
    return f"[Note] The member's message was {_quoted(message)} {step}"


def _open_arguments(
    tool: Tool, action: Action, hint: Hint | None, said: str
) -> tuple[Schema, dict[str, Any]]:
    """The schema of what is left to the model, and the arguments that code has settled."""
    schema = declaration(tool)["parameters"]
    named = hint.choices[action.name] if hint else {}
    settled = {**action.fixed, **named}
    if named and action.verb == "delete":
        return {"properties": {}}, settled
    asked = schema["properties"] if action.asks is None else [n.rstrip("?") for n in action.asks]
    fields = {name: schema["properties"][name] for name in asked if name not in settled}
    # A tool that is chosen whole is how a model gives what code has misread.
    is_whole = action.verb == "other" and len(tool.actions) > 1
    for name, values in ({} if is_whole else tool.narrows(said)).items():
        if name in fields and len(values) > 1:
            fields[name] = {"type": "string", "enum": values}
        # With no hint, the argument may well be stated in words that code can't read.
        elif name in fields and (values or (hint and name not in hint.left_open)):
            del fields[name]
            settled[name] = values[0] if values else None
    required = [name for name in fields if name in (action.asks or schema["required"])]
    return _closed(schema | {"properties": fields, "required": required}), settled


def _ask_for_arguments(
    tool: Tool, schema: Schema, examples: Sequence[Example], said: str, settled: dict[str, Any]
) -> str:
    """The member's words come last, for the same reason as advice does."""
    fields = schema["properties"]
    shown = [(e.message, {n: v for n, v in e.arguments.items() if n in fields}) for e in examples]
    lines = [
        tool.description.partition(". ")[2] if len(tool.actions) == 1 else "",
        in_words(schema),
        *(f'For "{message}": {json.dumps(given)}' for message, given in shown if given),
        f"Already given: {json.dumps(settled, ensure_ascii=False)}" if settled else "",
        "Leave out each ? one that I did not state. Now give the arguments for:",
        _quoted(said),
    ]
    return "\n".join(filter(None, lines))


def _copies(given: Any, example: Example, schema: Schema, said: str) -> bool:
    shown = {
        n: str(v).casefold() for n, v in example.arguments.items() if n in schema["properties"]
    }
    return (
        isinstance(given, dict)
        and all(str(given.get(name)).casefold() == value for name, value in shown.items())
        and not all(value in said.casefold() for value in shown.values())
    )


def _quoted(message: str) -> str:
    return json.dumps(message[-QUOTED_CHARACTERS:], ensure_ascii=False)


@dataclass
class Chooser:
    offer: Offer
    purpose: str
    message: str
    hints: Sequence[Hint]
    so_far: Sequence[TranscriptItem]
    uses: Sequence[ToolUse]

    def move(self) -> Move:
        schema = choice_schema(self.offer, choices_left(self.hints, self.uses, self.offer))
        move = read_move(self._ask([], "choice", schema), self.offer)
        name = move.fields.get(CHOICE)
        if move.calls or not isinstance(name, str) or name not in self.offer.choices:
            return move
        # What it wrote beside its choice is dropped: it was written before anything happened.
        if name in self.offer.extras:
            then = self._add_extra(name, [Reply(text=json.dumps({CHOICE: name}))])
        else:
            name, hint = self._meant(name)
            then = self._fill(name, hint, self.offer.actions[name][1].examples)
        then.fields = move.fields | then.fields
        return then

    def last_move(self) -> Move:
        steps: list[TranscriptItem] = [User(text=ONLY_REPLY)]
        schema = choice_schema(self.offer, [])
        return self._answered(steps, self._ask(steps, "reply", schema))

    def _meant(self, name: str) -> tuple[str, Hint | None]:
        """The model can't see where a thing is kept, so its verb goes to the place that has it.

        A change to one day never becomes a change to a habit, which would be for good.
        """
        left, actions = hints_left(self.hints, self.uses, self.offer), self.offer.actions
        if _only_asks(self.hints):
            # A question changes nothing, so a tool that is chosen whole looks things up.
            name = next((a.name for a in actions[name][0].actions if a.verb == "read"), name)
        same = ((name, hint) for hint in left if name in hint.choices)
        elsewhere = (
            (other, hint)
            for hint in left
            for other, named in hint.choices.items()
            if named and actions[other][1].verb == actions[name][1].verb
            if actions[other][0].place != "habits" or actions[name][0].place not in _OF_ONE_DAY
        )
        return next(same, None) or next(elsewhere, (name, None))

    def _fill(self, name: str, hint: Hint | None, examples: Sequence[Example]) -> Move:
        tool, action = self.offer.actions[name]
        said = hint.words if hint else self.message
        schema, settled = _open_arguments(tool, action, hint, said)
        steps: list[TranscriptItem] = [Reply(text=json.dumps({CHOICE: name}))]
        arguments = "{}"
        if schema["properties"]:
            # Those of other verbs are mostly ids, which tell the model nothing.
            known = dict(hint.choices[name]) if hint and action.verb == "add" else {}
            steps.append(User(text=_ask_for_arguments(tool, schema, examples, said, known)))
            reply = self._ask(steps, name, schema)
            if (written := read_move(reply, self.offer)).calls:
                return Move([*steps, *written.steps], written.calls)
            arguments = only_json_object(without_thinking(reply.text)) or reply.text
            steps.append(Reply(text=arguments))
        given = parsed(arguments)
        if any(_copies(given, each, schema, said) for each in examples):
            # It may only have copied the example, which would be stored as the member's own.
            return self._fill(name, hint, ())
        if isinstance(given, dict):
            given |= {each: value for each, value in settled.items() if value is not None}
            arguments = json.dumps(given, ensure_ascii=False)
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
