import re
from typing import Annotated, Any, Literal

from pydantic import Field

from holistic.llm.actions import Action, Example, Thing
from holistic.llm.tools import (
    Erasing,
    Referral,
    ToolContext,
    ToolResult,
    Unchanged,
    lists_things,
    tool,
)
from memory.facts.editing import Mode, current_facts, forget_facts, store_fact
from memory.facts.protection import SetByStaff
from memory.models.facts import MAX_KEY, MAX_VALUE, Category, Fact, key_match, value_match

KEEP_BOTH = 'If what it replaced still holds too, store that again with mode "add".'

Key = Annotated[
    str,
    Field(
        description="What it is about, such as name or allergy.", min_length=1, max_length=MAX_KEY
    ),
]


@lists_things("facts")
def known_facts(context: ToolContext, said: str) -> list[Thing]:
    return [
        Thing(_title(f), f.category, {"category": f.category, "key": f.key, "value": f.value})
        for f in current_facts(context.member)
    ]


def _stated_mode(said: str) -> dict[str, list[str]]:
    """Left to itself, a small model gives a mode at random."""
    is_one_more = re.search(r"\bI(?:.m| am)? also\b|\b(?:too|as well)\W*$", said, re.IGNORECASE)
    is_change = re.search(r"\b(?:now|instead|no longer|moved|changed|switched)\b", said, re.I)
    return {"mode": ["add"]} if is_one_more and not is_change else {}


@tool(read_only=True, place="facts", verb="read")
def recall_user_info(
    context: ToolContext,
    category: Literal[Category, "all"],
    specific_key: Annotated[
        str | None, Field(description="Only the fact with this key.", max_length=MAX_KEY)
    ] = None,
) -> ToolResult:
    """Read what is currently known about the member."""
    facts = current_facts(context.member, None if category == "all" else category)
    if specific_key:
        facts = [fact for fact in facts if fact.key_match == key_match(specific_key)]
    return ToolResult(
        message=f"Facts found: {len(facts)}." if facts else "Nothing is known about that.",
        data={"facts": [_as_data(fact) for fact in facts]},
    )


@tool(
    place="facts",
    actions=[
        Action(
            "store_user_info",
            "Remember a lasting fact about them, such as an allergy, a liking or a name",
            "add",
            asks=["key", "value", "category", "mode?"],
            examples=[
                Example(
                    "Note that I can't eat pork", key="diet", value="no pork", category="constraint"
                ),
                Example(
                    "My uncle's name is Tom", key="uncle", value="Tom", category="relationship"
                ),
                Example(
                    "I retrained, and work as a chef", key="job", value="chef", category="context"
                ),
            ],
        )
    ],
    narrows=_stated_mode,
)
def store_user_info(
    context: ToolContext,
    category: Annotated[
        Category,
        Field(
            description="preference is for likes, and constraint only for allergies, injuries, "
            "diets and limits."
        ),
    ],
    key: Key,
    value: Annotated[
        str,
        Field(description="The fact itself, in their words.", min_length=1, max_length=MAX_VALUE),
    ],
    mode: Annotated[
        Mode | None,
        Field(
            description="add keeps the key's other values, as for one more thing they like. "
            "The default is replace, but add for a constraint."
        ),
    ] = None,
) -> ToolResult:
    """Remember a lasting fact that the member tells you, such as an allergy, a liking or a name."""
    # Small models say "replace" unasked, and a new allergy must never push out an old one.
    before = list(context.member.facts.current().under(category, key))
    if category == "constraint" and mode == "replace":
        # Of several values, the member must have named each one that would go.
        titles = [_title(old) for old in before] if len(before) > 1 else [""]
        if not all(context.may_erase(Erasing("replace", "facts", t, titles)) for t in titles):
            mode = "add"
    fact = store_fact(
        member=context.member,
        category=category,
        key=key,
        value=value,
        mode=mode,
        now=context.now,
        source_id=context.message_id,
        by_staff=context.caller.is_staff,
    )
    standing = set(context.member.facts.current().under(category, key))
    message = f"Stored {fact.key}: {fact.value}"
    if mode == "replace" and standing != {fact}:
        message += ". What staff set under this key stays, and they have been asked to change it"
    if not (replaced := [old.value for old in before if old not in standing]):
        return ToolResult(message=message, data=_as_data(fact))
    return ToolResult(
        message=f"{message}. It replaced: {'; '.join(replaced)}.",
        data=_as_data(fact) | {"replaced": replaced} | ({} if mode else {"advice": KEEP_BOTH}),
    )


@tool(
    place="facts", verb="delete", example=Example("Forget my age", category="identity", key="age")
)
def forget_user_info(
    context: ToolContext,
    category: Category,
    key: Key,
    value: Annotated[
        str | None,
        Field(description="Only this value; otherwise all of the key's.", max_length=MAX_VALUE),
    ] = None,
) -> ToolResult:
    """Erase a fact about the member, with its history, when they ask you to forget it."""
    member = context.member
    rows = member.facts.under(category, key)
    going = rows.filter(value_match=value_match(value)) if value else rows.current() or rows
    context.require_consent("forget", "facts", *([_title(fact) for fact in going] or [""]))
    try:
        erased = forget_facts(
            member=member,
            category=category,
            key=key,
            value=value or None,
            now=context.now,
            by_staff=context.caller.is_staff,
        )
    except SetByStaff as refusal:
        return Referral(
            message=f"Nothing was forgotten. {refusal.detail}",
            data={"forgotten": 0, "code": refusal.code},
        )
    if erased:
        return ToolResult(message=f"Forgot {key}.", data={"forgotten": len(erased)})
    keys = sorted({f"{fact.category}/{fact.key}" for fact in current_facts(member)})
    # The fact may be in a message that is still to be read. Succeeding keeps the bar on it.
    unread = member.messages.unread().exists()
    return Unchanged(
        ok=unread,
        message=f"Nothing is stored as {category}/{key}. If you meant another key, call again.",
        data={"forgotten": 0, "keys": keys},
    )


def _title(fact: Fact) -> str:
    return f"{fact.key}: {fact.value}"


def _as_data(fact: Fact) -> dict[str, Any]:
    return {"id": fact.pk, "category": fact.category, "key": fact.key, "value": fact.value}
