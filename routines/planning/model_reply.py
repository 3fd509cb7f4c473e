"""The shape of the model's reply: one fixed property for each block, so none can be missed."""

from collections.abc import Sequence
from datetime import time
from typing import Annotated, Any

from django.utils.text import slugify
from pydantic import BaseModel, Field, create_model

from routines.catalog.planner import BlockContent
from routines.common.field_types import AnyPriority, AnyTaskType, Text, Title
from routines.common.limits import MIN_TASK_MINUTES
from routines.planning.open_blocks import MOST_TASKS, OpenBlock
from routines.timing.parse_times import parse_time
from routines.timing.task_placement import ProposedTask

Sentence = Annotated[Text, Field(min_length=1)]


class TaskReply(BaseModel):
    title: Title
    description: Sentence
    task_type: AnyTaskType
    priority: AnyPriority
    # The schema asks for more than is enforced: code can fit any length without a second call.
    minutes: float = Field(
        gt=0,
        lt=100_000,
        json_schema_extra=lambda schema: _replace(
            schema, {"type": "integer", "minimum": MIN_TASK_MINUTES, "maximum": 180}
        ),
    )
    preferred_start: str | None = Field(None, description="Such as 07:30 AM, or null.")


class BlockReply(BaseModel):
    purpose: Sentence
    why_it_matters: Text = ""
    tasks: list[TaskReply]


def _replace(schema: dict[str, Any], by: dict[str, Any]) -> None:
    schema.clear()
    schema.update(by)


def block_keys(openings: Sequence[OpenBlock]) -> dict[int, str]:
    """`peak_energy_block` for Peak Energy Block, and `block_3` where a name gives no usable key."""
    slugs = [slugify(opening.block.name).replace("-", "_")[:60] for opening in openings]
    return {
        opening.index: slug
        if slug.isidentifier() and slugs.count(slug) == 1 and not slug.startswith("block_")
        else f"block_{opening.index + 1}"
        for opening, slug in zip(openings, slugs, strict=True)
    }


def reply_type(openings: Sequence[OpenBlock]) -> type[BaseModel]:
    keys = block_keys(openings)
    by_count = {count: _block_type(count) for count in {opening.asked for opening in openings}}
    fields: dict[str, Any] = {
        f"block_{o.index + 1}": (by_count[o.asked], Field(alias=keys[o.index])) for o in openings
    }
    return create_model("DayPlan", **fields)


def _block_type(asked: int) -> type[BlockReply]:
    tasks = Field(max_length=MOST_TASKS, json_schema_extra={"minItems": asked})
    return create_model(
        f"BlockOf{asked}OrMore", __base__=BlockReply, tasks=(list[TaskReply], tasks)
    )


def faults_in(reply: BaseModel, openings: Sequence[OpenBlock]) -> list[str]:
    keys = block_keys(openings)
    return [
        f"{keys[opening.index]} needs at least {opening.fewest} tasks with different titles."
        for opening in openings
        if len({task.title.casefold() for task in _block(reply, opening).tasks}) < opening.fewest
    ]


def contents_of(reply: BaseModel, openings: Sequence[OpenBlock]) -> dict[int, BlockContent]:
    blocks = {opening.index: _block(reply, opening) for opening in openings}
    return {
        index: BlockContent(block.purpose, block.why_it_matters, tuple(map(_proposal, block.tasks)))
        for index, block in blocks.items()
    }


def _block(reply: BaseModel, opening: OpenBlock) -> BlockReply:
    block: BlockReply = getattr(reply, f"block_{opening.index + 1}")
    return block


def _proposal(task: TaskReply) -> ProposedTask:
    return ProposedTask(
        task.title,
        task.description,
        task.task_type.value,
        task.priority.value,
        round(task.minutes),
        _time(task.preferred_start),
    )


def _time(text: str | None) -> time | None:
    """A start that is not a time, such as "after lunch", is treated as no preference."""
    try:
        return parse_time(text or "")
    except ValueError:
        return None
