from typing import Annotated, Any, Literal

from pydantic import Field

from holistic.errors import Invalid
from holistic.llm.tools import Example, ToolContext, ToolResult, Unchanged, tool
from memory.chat.checklist import add_item, complete_item, find_item
from memory.models import ChecklistItem

DONE_ITEMS_LISTED = 20


@tool(
    reads=lambda arguments: arguments.action == "list",
    erases=lambda arguments: "delete" if arguments.action == "delete" else None,
    example=Example("Add eggs to my list", action="create", task_text="Eggs"),
)
def task_action(
    context: ToolContext,
    action: Literal["create", "complete", "delete", "list"],
    task_text: Annotated[
        str, Field(max_length=300, description="The to-do, or enough of its words to find it.")
    ] = "",
    priority: Literal["high", "medium", "low"] = "medium",
) -> ToolResult:
    """The checklist or to-do list: add, tick off, delete or list its items. They have no set
    time."""
    member = context.member
    if action == "list":
        items = ChecklistItem.objects.filter(member=member)
        to_do = list(items.filter(completed_at=None))
        done = items.exclude(completed_at=None).order_by("-completed_at")[:DONE_ITEMS_LISTED]
        return ToolResult(
            message=f"{len(to_do)} open.", data={"tasks": [_data(item) for item in [*to_do, *done]]}
        )
    if not task_text:
        raise Invalid({"task_text": f"Say which to-do to {action}."})
    if action == "create":
        item, created = add_item(member=member, text=task_text, priority=priority)
        if not created:
            return Unchanged(message=f"Already on the checklist: {item.text}", data=_data(item))
        outcome = "Added"
    elif action == "complete":
        item, outcome = find_item(member=member, text=task_text), "Completed"
        complete_item(item, now=context.now)
    else:
        item, outcome = find_item(member=member, text=task_text), "Deleted"
        item.delete()
    return ToolResult(message=f"{outcome}: {item.text}", data=_data(item))


def _data(item: ChecklistItem) -> dict[str, Any]:
    return {"text": item.text, "priority": item.priority, "completed": bool(item.completed_at)}
