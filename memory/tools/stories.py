from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from holistic.errors import Invalid, NotFound
from holistic.llm.tools import ToolContext, ToolResult, tool
from memory.character.selection import character_for
from memory.character.stories import create_story, find_story, mark_told, telling_history
from memory.models import Story
from memory.tools.character import Key, Title

ADVICE = {
    "untold": "The member has not been told this story. If you tell it, mark it told.",
    "too_soon": "It is too soon to tell this story again. You may refer to it.",
    "may_retell": "You may retell this story, with the same details.",
}

Details = Annotated[
    tuple[Annotated[str, Field(max_length=1000)], ...],
    Field(max_length=30, description="What must be the same in every telling."),
    BeforeValidator(lambda given: given.splitlines() if isinstance(given, str) else given),
]


@tool(read_only=True, place="own_life", verb="read")
def recall_story(context: ToolContext, story_key: Key) -> ToolResult:
    """Before you tell one of your stories, get its details and whether the member has heard it."""
    character = character_for(context.member)
    story = find_story(member=context.member, character=character, key=story_key)
    if story is None:
        return ToolResult(
            message=f"The story {story_key} is unknown.",
            data={"story_key": story_key, "status": "unknown"},
        )
    return _described(story, context)


@tool(place="own_life")
def manage_story_retelling(
    context: ToolContext,
    action: Literal["mark_told", "create_story"],
    story_key: Key,
    story_title: Title = "",
    summary: Annotated[str, Field(max_length=2000, description="For create_story.")] = "",
    key_details: Details = (),
) -> ToolResult:
    """Save a new story about yourself, or record that you told one to the member."""
    member, character = context.member, character_for(context.member)
    if action == "create_story":
        if not (summary or story_title):
            raise Invalid({"summary": "Say what happens in the story."})
        created = create_story(
            member=member,
            character=character,
            key=story_key,
            title=story_title or story_key,
            summary=summary or story_title,
            details=list(key_details),
        )
        return _described(created, context, done=f"Saved the story “{created.title}”.")
    story = find_story(member=member, character=character, key=story_key)
    if story is None:
        raise NotFound(f"The story {story_key} is unknown. Create it first.")
    mark_told(story, member=member, now=context.now)
    return _described(story, context, done=f"Marked “{story.title}” as told.")


def _described(story: Story, context: ToolContext, done: str = "") -> ToolResult:
    tellings = telling_history(story, member=context.member, now=context.now)
    return ToolResult(
        message=done or ADVICE[tellings.status],
        data={
            "story_key": story.key,
            "status": tellings.status,
            "title": story.title,
            "summary": story.summary,
            "key_details": story.key_details.splitlines(),
            "times_told": tellings.times_told,
            "last_told_at": tellings.last_told_at and tellings.last_told_at.isoformat(),
        },
    )
