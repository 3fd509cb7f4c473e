from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field

from holistic.llm.tools import ToolContext, ToolResult, tool
from memory.messages.passages import passage
from memory.recall.search import MAX_QUERY, recall

RECENT = timedelta(days=7)


@tool(read_only=True, verb="read")
def recall_memory(
    context: ToolContext,
    query: Annotated[
        str, Field(description="What to look for, in words.", min_length=1, max_length=MAX_QUERY)
    ],
    timeframe: Annotated[
        Literal["recent", "all"], Field(description="recent is the last 7 days.")
    ] = "all",
) -> ToolResult:
    """Search past conversations with the member. Each passage has the date it was said on:
    count "yesterday" or "last week" in it from that date."""
    recalled = recall(
        member=context.member,
        query=query,
        now=context.now,
        since=context.now - RECENT if timeframe == "recent" else None,
        exclude=[context.message_id] if context.message_id else [],
    )
    passages = [passage(hit.message, context.member) for hit in recalled.hits]
    return ToolResult(
        message=f"Passages found: {len(passages)}." if passages else "Nothing like that was said.",
        data={"passages": passages, "words_only": recalled.words_only},
    )
