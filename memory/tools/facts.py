from typing import Annotated, Any, Literal

from pydantic import Field

from holistic.llm.tools import Example, Referral, ToolContext, ToolResult, Unchanged, tool
from memory.facts.editing import Mode, current_facts, forget_facts, store_fact
from memory.facts.protection import SetByStaff
from memory.models.facts import MAX_KEY, MAX_VALUE, Category, Fact, key_match

KEEP_BOTH = 'If what it replaced still holds too, store that again with mode "add".'

Key = Annotated[
    str,
    Field(
        description="What it is about, such as name or allergy.", min_length=1, max_length=MAX_KEY
    ),
]


@tool(read_only=True)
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


@tool(example=Example("I don't eat pork", category="constraint", key="diet", value="no pork"))
def store_user_info(
    context: ToolContext,
    category: Annotated[
        Category, Field(description="constraint is for allergies, injuries, diets and limits.")
    ],
    key: Key,
    value: Annotated[str, Field(min_length=1, max_length=MAX_VALUE)],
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
    if category == "constraint" and mode == "replace" and not context.may_erase("replace"):
        mode = "add"
    before = list(context.member.facts.current().under(category, key))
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
        data=_as_data(fact) | {"replaced": replaced, "advice": KEEP_BOTH},
    )


@tool(erases=lambda _: "forget", example=Example("Forget my age", category="identity", key="age"))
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


def _as_data(fact: Fact) -> dict[str, Any]:
    return {"id": fact.pk, "category": fact.category, "key": fact.key, "value": fact.value}
