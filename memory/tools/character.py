"""Tools with which the character keeps its own life consistent."""

from typing import Annotated, Literal

from pydantic import Field

from holistic.errors import Invalid
from holistic.llm.tools import ToolContext, ToolResult, tool
from memory.character.arcs import advance_arc, arc_to_change, end_arc, start_arc
from memory.character.facts import CharacterCategory, store_character_fact
from memory.character.relationships import change_relationship
from memory.character.selection import character_for
from memory.models import Arc

Key = Annotated[str, Field(min_length=1, max_length=100, description="A short, lasting name.")]
Title = Annotated[str, Field(max_length=200)]
Sentence = Annotated[str, Field(max_length=1000)]


@tool(place="own_life")
def store_character_info(
    context: ToolContext,
    category: CharacterCategory,
    key: Key,
    value: Annotated[Sentence, Field(min_length=1)],
) -> ToolResult:
    """Remember something new that you said about yourself. An example is favourite_tea: rooibos."""
    character = character_for(context.member)
    replaced = store_character_fact(
        member=context.member, character=character, category=category, key=key, value=value
    )
    return ToolResult(
        message=f"Remembered {key}: {value}" + (f". It replaced: {replaced}" if replaced else ""),
        data={"category": category, "key": key, "value": value},
    )


@tool(place="own_life")
def manage_narrative_arc(
    context: ToolContext,
    action: Literal["create", "update", "resolve", "abandon"],
    arc_key: Key,
    arc_title: Annotated[Title, Field(description="For create.")] = "",
    initial_event: Annotated[Sentence, Field(description="For create: how it began.")] = "",
    event: Annotated[Sentence, Field(description="For update: what happened.")] = "",
    resolution: Annotated[Sentence, Field(description="For resolve: how it ended.")] = "",
    reason: Annotated[Sentence, Field(description="For abandon.")] = "",
) -> ToolResult:
    """Track something going on in your own life. It may be training for a race, until that ends."""
    member, character, now = context.member, character_for(context.member), context.now
    if action == "create":
        arc = start_arc(
            member=member,
            character=character,
            key=arc_key,
            title=arc_title or arc_key,
            event=initial_event or event,
            now=now,
        )
    else:
        arc = arc_to_change(member=member, character=character, key=arc_key)
        if action == "update" and not event:
            raise Invalid({"event": "Say what happened."})
        advance_arc(arc, event=event, now=now)
        if action == "resolve":
            end_arc(arc, status=Arc.Status.RESOLVED, outcome=resolution)
        elif action == "abandon":
            end_arc(arc, status=Arc.Status.ABANDONED, outcome=reason)
    return ToolResult(
        message=f"“{arc.title}” is {arc.status}.",
        data={
            "arc_key": arc.key,
            "title": arc.title,
            "status": str(arc.status),
            "events": [each.text for each in arc.events.all()],
            "outcome": arc.outcome or None,
        },
    )


@tool(place="own_life")
def manage_dynamic_relationship(
    context: ToolContext,
    action: Literal["update_relationship", "log_event", "update_user_feeling", "mention_to_user"],
    person_key: Annotated[Key, Field(description="The person's name.")],
    relationship_status: Annotated[Title, Field(description="Such as close or distant.")] = "",
    event: Annotated[Sentence, Field(description="What happened.")] = "",
    sentiment: Annotated[str, Field(max_length=50, description="Such as positive.")] = "",
    warmth_change: Annotated[int, Field(description="Added to a score from -50 to 50.")] = 0,
    trust_change: Annotated[int, Field(description="Added to a score from -50 to 50.")] = 0,
    familiarity_change: Annotated[int, Field(description="Added to a score from 0 to 100.")] = 0,
) -> ToolResult:
    """Track a person in your own life, not the member's. Record how you stand with them, what
    they did, how they feel about the member, or that you mentioned them to the member."""
    if action == "log_event" and not event:
        raise Invalid({"event": "Say what happened."})
    relationship = change_relationship(
        member=context.member,
        character=character_for(context.member),
        person_key=person_key,
        now=context.now,
        changes={"warmth": warmth_change, "trust": trust_change, "familiarity": familiarity_change},
        status=relationship_status,
        event=event,
        sentiment=sentiment,
        mentioned=action == "mention_to_user",
    )
    fields = ["person_key", "status", "warmth", "trust", "familiarity", "mentions"]
    return ToolResult(
        message=f"Noted, about {person_key}.",
        data={field: getattr(relationship, field) for field in fields},
    )
