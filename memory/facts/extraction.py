"""Asking a model which facts some messages state, and storing those that still stand."""

import re
from contextlib import suppress
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from holistic.accounts.models import Member
from holistic.errors import Conflict, Invalid
from holistic.llm import gateway
from holistic.llm.prompts import render
from holistic.llm.transcript import Reply, User
from holistic.text.lenient import lowered
from memory.facts.editing import current_facts, store_fact
from memory.facts.forgotten import was_forgotten
from memory.messages.passages import passage
from memory.models.facts import Category, Fact, key_match, value_match
from memory.models.messages import MAX_TEXT, Message
from memory.recall.ranking.vocabulary import QUESTION_MARKS

PURPOSE = "memory.extract_facts"
KNOWN_FACTS_SHOWN = 40
QUESTION_LENGTH = 200
BARE_ANSWER_LENGTH = 40

_CLAUSE = re.compile(rf"[^,;.!\n\u3002\uff0c{QUESTION_MARKS}]+([{QUESTION_MARKS}]?)")


class FoundFact(BaseModel):
    message: int = Field(description="The number of the message that states it.")
    # In this order, so that a small model names the category after it has written the fact.
    value: str
    key: str
    category: Annotated[Category, BeforeValidator(lowered)]
    # A second chance to catch a constraint that is filed under another category.
    medical: bool = False


class FoundFacts(BaseModel):
    facts: list[FoundFact]


def find_facts(member: Member, messages: list[Message]) -> list[tuple[Message, FoundFact]]:
    """Ask the model once. Each fact comes with its message, in the order they were sent."""
    questions = {message: _question_before(message) for message in messages}
    lines = [(passage(said, member, length=MAX_TEXT), asked) for said, asked in questions.items()]
    known = current_facts(member)[:KNOWN_FACTS_SHOWN]
    example = render("memory", "extract_facts_example.json")

    def uncited(found: FoundFacts) -> list[str]:
        """Another fact with no citation is left out, but a constraint is too costly to lose."""
        return [
            f"“{fact.key}” cites message {fact.message}, but they go from 1 to {len(messages)}."
            for fact in found.facts
            if fact.category == "constraint" and not 1 <= fact.message <= len(messages)
        ]

    reply = gateway.ask(
        FoundFacts,
        purpose=PURPOSE,
        system=render("memory", "extract_facts.txt"),
        user=render("memory", "extract_facts_messages.txt", known=known, messages=lines),
        examples=[User(text=render("memory", "extract_facts_example.txt")), Reply(text=example)],
        check=uncited,
        show_schema=False,
        repairs=1,
    )
    shown = {fact.value.casefold() for fact in FoundFacts.model_validate_json(example).facts}
    return [
        (message, fact)
        for number, message in enumerate(messages, 1)
        for fact in reply.facts
        if fact.message == number and _is_stated(fact, message, shown)
    ]


def store_found(member: Member, found: list[tuple[Message, FoundFact]]) -> list[Fact]:
    """Call it inside `member_transaction`. It returns the facts that are new."""
    before = list(member.facts.all())
    stored, written = [], set()
    for source, fact in found:
        if _is_outdated(fact, source, before):
            continue
        if was_forgotten(key=fact.key, value=fact.value, source=source):
            continue
        # "I like figs and pears" gives one key two values, and neither replaces the other.
        slot = (source.pk, fact.category, key_match(fact.key))
        # Nor does repeating one of a key's values withdraw the rest.
        current = member.facts.current().under(fact.category, fact.key)
        adds = slot in written or current.filter(value_match=value_match(fact.value)).exists()
        # An empty or overlong fact, or one past the member's limit, must not cost the others.
        with suppress(Invalid, Conflict):
            stored.append(
                store_fact(
                    member=member,
                    category=fact.category,
                    key=fact.key,
                    value=fact.value,
                    mode="add" if adds else None,
                    now=source.sent_at,
                    source_id=source.pk,
                    is_health_matter=fact.medical,
                )
            )
            written.add(slot)
    return [fact for fact in dict.fromkeys(stored) if fact not in before]


def _is_outdated(fact: FoundFact, source: Message, existing: list[Fact]) -> bool:
    """Whether a tool or staff have changed this fact since the message was sent."""
    key, value = key_match(fact.key), value_match(fact.value)
    for old in existing:
        same_key = (old.category, old.key_match) == (fact.category, key)
        same_value = old.value_match == value
        since = (old.replaced_at or old.stated_at) >= source.sent_at
        if since and same_key and (same_value or fact.category != "constraint"):
            return True
        if since and same_value and old.source_id == source.pk and old.category == fact.category:
            return True
    return False


def _is_stated(fact: FoundFact, message: Message, example: set[str]) -> bool:
    """Leave out what small models copy: the prompt's example, and things only asked about.

    The fact's words need not be the message's, which may be in another language. So the
    example's constraints have details that no member's own would share.
    """
    value, text = fact.value.strip().casefold(), message.text.casefold()
    if value.endswith(tuple(QUESTION_MARKS)) or (value in example and value not in text):
        return False
    # Asking about a thing is not liking it, though a question may well tell of an allergy.
    holding = [clause for clause in _CLAUSE.finditer(text) if value in clause[0]]
    is_only_asked = bool(holding) and all(clause[1] for clause in holding)
    return not (fact.category == "preference" and is_only_asked)


def _question_before(message: Message) -> str:
    """The coach's question, if the message is a short answer such as "Yes, both knees"."""
    if len(message.text) > BARE_ANSWER_LENGTH:
        return ""
    earlier = Message.objects.filter(
        member=message.member_id, conversation=message.conversation, sent_at__lt=message.sent_at
    )
    previous = earlier.order_by("-sent_at", "-pk").first()
    if previous is None or previous.role != Message.Role.ASSISTANT:
        return ""
    ending = " ".join(previous.text.split())[-QUESTION_LENGTH:]
    return "".join(re.findall(rf"[^.!?\u3002]*[{QUESTION_MARKS}]", ending)).strip()
