"""The shape of the model's reply: a fixed property for each block and slot, so none is missed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from django.utils.text import slugify
from pydantic import BaseModel, Field, create_model

from routines.common.field_types import Text, Title
from routines.planning.day.plan_day import PlannedDay
from routines.planning.day.wording import TaskSlot, Words, Written
from routines.plans.state import BlockState

Sentence = Annotated[Text, Field(min_length=1)]


class TaskReply(BaseModel):
    title: Title
    description: Sentence


class BlockReply(BaseModel):
    purpose: Sentence
    why_it_matters: Text = ""


@dataclass(frozen=True)
class AskedBlock:
    key: str
    block: BlockState
    slots: list[TaskSlot]


def asked_blocks(planned: PlannedDay) -> list[AskedBlock]:
    """Peak Energy Block has the key `peak_energy_block`, or `block_2` if its name gives none."""
    blocks = planned.state.blocks
    slugs = [slugify(block.name).replace("-", "_")[:60] for block in blocks]
    asked = []
    for number, (block, slug) in enumerate(zip(blocks, slugs, strict=True), 1):
        ids = {task.id for task in block.tasks}
        is_usable = slug.isidentifier() and slugs.count(slug) == 1 and not slug.startswith("block_")
        if slots := [slot for slot in planned.slots if slot.task.id in ids]:
            asked.append(AskedBlock(slug if is_usable else f"block_{number}", block, slots))
    return asked


def reply_type(asked: Sequence[AskedBlock]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        f"block_{n}": (_block_type(n, each), Field(alias=each.key)) for n, each in enumerate(asked)
    }
    return create_model("DayPlan", **fields)


def _block_type(number: int, asked: AskedBlock) -> type[BaseModel]:
    fields: dict[str, Any] = {slot.key: (_slot_type(slot), ...) for slot in asked.slots}
    return create_model(f"Block{number}", __base__=BlockReply, **fields)


def _slot_type(slot: TaskSlot) -> type[BaseModel]:
    if not slot.choices:
        return TaskReply
    # The schema asks for more than is enforced: any other answer leaves the slot as it is.
    slugs: list[Any] = [each.slug for each in slot.choices]
    activity = Field(default_factory=str, json_schema_extra={"enum": slugs})
    return create_model(f"Choice_{slot.key}", activity=(str, activity))


def written_in(reply: BaseModel, asked: Sequence[AskedBlock]) -> Written:
    blocks = reply.model_dump(by_alias=True)
    tasks = {slot.key: blocks[each.key][slot.key] for each in asked for slot in each.slots}
    return Written(
        {key: Words(**given) for key, given in tasks.items()},
        {
            each.block.name: (blocks[each.key]["purpose"], blocks[each.key]["why_it_matters"])
            for each in asked
        },
    )
