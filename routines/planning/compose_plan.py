"""Places the generated tasks in the day's open blocks. The result is always a valid plan."""

from collections.abc import Iterator
from uuid import UUID

from holistic.text.sanitize import printable
from routines.catalog.planner import BlockContent
from routines.common.choices import Priority, Source
from routines.planning.content import Content
from routines.planning.gather_inputs import Brief, influences_of
from routines.planning.open_blocks import Frame, OpenBlock
from routines.plans.fact_quotes import FACT_KINDS
from routines.plans.state import BlockState, CurvePoint, Influence, PlanState, TaskState
from routines.timing.fit_into_gaps import FEWEST_TASKS
from routines.timing.task_placement import ProposedTask, place_tasks

ENERGY_SOURCES = {
    "timeline": "from the energy timeline",
    "sleep": "estimated from recent sleep",
    "profile": "estimated from their wake and bed times",
}
MOST_INSIGHTS = 12


def compose(
    brief: Brief, frame: Frame, content: Content, current: PlanState | None, group: UUID
) -> PlanState:
    influences = influences_of(brief, frame.shape.span, content.source)
    warnings = [
        *content.warnings,
        *brief.known.warnings,
        *brief.shape.warnings,
        *_clashes(brief, frame),
    ]
    for opening in frame.openings:
        if generated := content.blocks.get(opening.index):
            block = frame.blocks[opening.index]
            warnings += _fill(brief, frame, opening, generated)
            _describe(brief, block, opening, generated, influences)
    timeline = brief.job.order.circadian_analysis.energy_timeline
    state = PlanState(
        timezone=brief.tz.key,
        source=content.source.value,
        archetype=brief.archetype.name,
        readiness_mode=brief.readiness.mode,
        readiness_source=brief.readiness.source,
        readiness_reason=brief.readiness.reason,
        timing_source=brief.shape.source,
        energy_source=brief.shape.curve_source or "",
        energy_curve=[CurvePoint(at=point.at, level=point.level) for point in brief.shape.curve],
        energy_timeline=[slot.model_dump(mode="json") for slot in timeline],
        preferences=brief.preferences,
        behavior_analysis=brief.job.order.behavior_analysis,
        influences=influences,
        warnings=warnings,
        raw_reply=content.raw_reply,
        parent_routine_id=group,
        blocks=frame.blocks,
    )
    if current and brief.job.replan.scope != "day":
        state.source, state.timing_source = current.source, current.timing_source
        if content.source != current.source:
            writer = "catalogue" if content.source == Source.CATALOG else "model"
            state.warnings.append(f"The replanned tasks come from the {writer}.")
    return state


def _fill(brief: Brief, frame: Frame, opening: OpenBlock, generated: BlockContent) -> list[str]:
    proposals, warnings = _usable(brief, opening, generated)
    placement = place_tasks(opening.block, proposals, tz=brief.tz, taken=frame.taken)
    new = [
        TaskState(
            title=placed.proposal.title,
            description=placed.proposal.description,
            task_type=placed.proposal.task_type,
            priority=placed.proposal.priority,
            activity=placed.proposal.activity,
            origin="suggestion",
            starts_at=placed.span.start,
            ends_at=placed.span.end,
        )
        for placed in placement.tasks
    ]
    # Imported blocks may overlap, so later blocks must see these tasks too.
    frame.taken.extend(placed.span for placed in placement.tasks)
    block = frame.blocks[opening.index]
    block.tasks = [*block.tasks, *new]
    block.sort_tasks()
    warnings += placement.warnings
    busy = any(event.span.overlaps(opening.block.span) for event in brief.events)
    if len(block.tasks) < FEWEST_TASKS and not warnings:
        cause = "the calendar leaves too little free time" if busy else "nothing more fitted"
        warnings.append(f"{block.name} has {'one task' if block.tasks else 'no tasks'}: {cause}.")
    return warnings


def _usable(
    brief: Brief, opening: OpenBlock, generated: BlockContent
) -> tuple[list[ProposedTask], list[str]]:
    """Leave out repeats, what the member always skips, and what would overfill the block."""
    kept = {task.title.casefold() for task in opening.kept}
    avoided = {title.casefold() for title in brief.habits.always_skipped}
    proposals: list[ProposedTask] = []
    dropped: list[tuple[ProposedTask, str]] = []
    for proposal in generated.proposals:
        if any(proposal.title.casefold() == other.title.casefold() for other in proposals):
            dropped.append((proposal, f"{opening.block.name} has it already"))
        elif proposal.title.casefold() not in kept:
            proposals.append(proposal)
    for proposal in list(proposals):
        if proposal.title.casefold() in avoided and len(proposals) > opening.fewest:
            proposals.remove(proposal)
            dropped.append((proposal, "it has been skipped again and again"))
    while len(proposals) > opening.most:
        least = max(reversed(proposals), key=lambda d: list(Priority).index(Priority(d.priority)))
        proposals.remove(least)
        dropped.append((least, f"{opening.block.name} is full"))
    return proposals, [f'Dropped "{proposal.title}": {cause}.' for proposal, cause in dropped]


def _describe(
    brief: Brief,
    block: BlockState,
    opening: OpenBlock,
    generated: BlockContent,
    influences: list[Influence],
) -> None:
    if not block.has_pinned_text:
        block.purpose, block.why_it_matters = generated.purpose, generated.why_it_matters
    energy = "No energy data."
    if opening.block.energy is not None and brief.shape.curve_source:
        origin = ENERGY_SOURCES[brief.shape.curve_source]
        energy = f"Energy averages {opening.block.energy} of 100, {origin}."
    ready = f"Readiness is {brief.readiness.mode}. {brief.readiness.reason}"
    block.health_data_integration = f"{energy} {ready}"
    insights = [each for each in influences if each.kind not in {"event", "sleep"}]
    archetype = f"{brief.archetype.name} ({brief.archetype.focus})"
    more = [f"and {len(insights) - MOST_INSIGHTS} more"] if len(insights) > MOST_INSIGHTS else []
    # Control characters mark a pointer to a fact. A fact's own words are replaced by one.
    texts = [
        i.text if i.kind in FACT_KINDS else printable(i.text) for i in insights[:MOST_INSIGHTS]
    ]
    block.connection_to_insights = "; ".join([archetype, *texts, *more])


def _clashes(brief: Brief, frame: Frame) -> Iterator[str]:
    for task in (task for block in frame.blocks for task in block.tasks):
        for event in brief.events:
            if task.span and task.span.overlaps(event.span):
                yield f'Kept "{task.title}", though it overlaps the event "{event.summary}".'
