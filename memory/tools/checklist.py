import re
from typing import Annotated, Any, Literal

from pydantic import Field

from holistic.errors import Invalid
from holistic.llm.actions import Action, Example, Thing
from holistic.llm.tools import ToolContext, ToolResult, Unchanged, lists_things, tool
from memory.chat.checklist import add_item, complete_item, find_item
from memory.models import ChecklistItem

DONE_ITEMS_LISTED = 20
_ONE_ITEM = re.compile(
    r"(?:please |(?:can|could) you )*(?:add|put) "
    # These point to something that was said before, or are no part of the to-do.
    r"(?!(?:an?|it|that|this|the|them|these|those|both|all|each|one|your|number|some\w+|every\w+"
    r"|what\w*)\b)(?!.*(?:,| and | not | (?:back|first|last|too) (?:to|on) my ))"
    r"['\"\u2018\u201c]?(.+?)['\"\u2019\u201d]? (?:to|on) my [\w -]*list\W*",
    re.IGNORECASE,
)


def _stated_item(said: str) -> dict[str, list[str]]:
    """Left to itself, a small model makes the whole of "Put stamps on my list" the to-do."""
    if re.search(r"priority|urgent|important|asap|rush", said, re.IGNORECASE):
        return {}
    found = _ONE_ITEM.fullmatch(said) if len(said) <= 300 else None
    if found is None:
        return {"priority": []}
    return {"priority": [], "task_text": [found[1][0].upper() + found[1][1:]]}


@lists_things("checklist")
def open_items(context: ToolContext, said: str) -> list[Thing]:
    items = ChecklistItem.objects.filter(member=context.member, completed_at=None)
    return [Thing(item.text, "not done yet", {"task_text": item.text}) for item in items]


@tool(
    reads=lambda arguments: arguments.action == "list",
    place="checklist",
    narrows=_stated_item,
    actions=[
        Action(
            "add_todo",
            "Put an item on their to-do list or checklist",
            "add",
            {"action": "create"},
            ["task_text", "priority?"],
            [Example("Add eggs to my list", task_text="Eggs")],
        ),
        Action("tick_off_todo", "A to-do is done", "finish", {"action": "complete"}, ["task_text"]),
        Action("delete_todo", "Remove a to-do", "delete", {"action": "delete"}, ["task_text"]),
        Action("read_todos", "Show their to-do list or checklist", "read", {"action": "list"}, []),
    ],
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
        context.require_consent("delete", "checklist", item.text)
        item.delete()
    return ToolResult(message=f"{outcome}: {item.text}", data=_data(item))


def _data(item: ChecklistItem) -> dict[str, Any]:
    return {"text": item.text, "priority": item.priority, "completed": bool(item.completed_at)}
