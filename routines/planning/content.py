"""What the model or the catalogue wrote for a day, before code gives it times."""

from dataclasses import dataclass, field

from routines.catalog.activities import CatalogActivity
from routines.catalog.history import History
from routines.catalog.planner import BlockContent, plan_day
from routines.common.choices import Source
from routines.planning.gather_inputs import Brief
from routines.planning.open_blocks import Frame
from routines.timing.task_placement import PlacedTask, ProposedTask


@dataclass(frozen=True)
class Content:
    """`blocks` is keyed by position in the frame."""

    source: Source
    blocks: dict[int, BlockContent]
    raw_reply: str = ""
    warnings: list[str] = field(default_factory=list)

    @property
    def proposals(self) -> list[ProposedTask]:
        return [proposal for block in self.blocks.values() for proposal in block.proposals]


def from_catalog(
    brief: Brief, frame: Frame, activities: list[CatalogActivity], history: History
) -> Content:
    kept = [
        PlacedTask(
            ProposedTask(
                t.title, t.description, t.task_type, t.priority, t.span.minutes, None, t.activity
            ),
            t.span,
        )
        for block in frame.blocks
        for t in block.tasks
        if t.span
    ]
    generated = plan_day(
        shape=frame.shape,
        activities=activities,
        archetype=brief.archetype.name,
        readiness=brief.readiness.mode,
        seed=f"{brief.member.user_id}/{brief.revision or ''}",
        history=history,
        taken=frame.taken,
        kept=kept,
    )
    timed = [index for index, block in enumerate(frame.blocks) if block.span]
    by_index = dict(zip(timed, generated, strict=True))
    return Content(Source.CATALOG, {o.index: by_index[o.index] for o in frame.openings})
