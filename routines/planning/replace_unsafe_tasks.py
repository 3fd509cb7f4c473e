"""The last check on a day's content. A task that breaks a limit is replaced, or else dropped."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from routines.catalog.activities import CatalogActivity
from routines.catalog.planner import BlockContent
from routines.catalog.queries import active_activities
from routines.catalog.ranking import rank_by_role
from routines.common.choices import Role
from routines.planning.content import Content, from_catalog
from routines.planning.gather_inputs import Brief
from routines.planning.open_blocks import Frame, OpenBlock
from routines.timing.task_placement import ProposedTask

MEALS = (Role.BREAKFAST, Role.LUNCH, Role.DINNER, Role.SNACK)


def screened(brief: Brief, frame: Frame, content: Content) -> Content:
    screen = _Screen(brief, frame, content)
    blocks = {
        opening.index: screen.block(opening, content.blocks[opening.index])
        for opening in frame.openings
        if opening.index in content.blocks
    }
    return replace(content, blocks=blocks, warnings=[*content.warnings, *screen.warnings])


class _Screen:
    def __init__(self, brief: Brief, frame: Frame, content: Content) -> None:
        self.brief, self.frame = brief, frame
        self.warnings: list[str] = []
        kept = [task.title for block in frame.blocks for task in block.tasks]
        self.used = {title.casefold() for title in [*kept, *(d.title for d in content.proposals)]}

    def block(self, opening: OpenBlock, generated: BlockContent) -> BlockContent:
        faults = [self.brief.limits.fault_in(d, self._tags(d)) for d in generated.proposals]
        short = opening.fewest - len(_titles(generated.proposals, faults))
        proposals = []
        for proposal, fault in zip(generated.proposals, faults, strict=True):
            if not fault:
                proposals.append(proposal)
            elif new := self._stand_in(opening, proposal, any_type=short > 0):
                proposals.append(new)
                short -= 1
                self.warnings.append(f'Replaced "{proposal.title}" with "{new.title}": it {fault}.')
            else:
                self.warnings.append(f'Dropped "{proposal.title}": it {fault}.')
        words = f"{generated.purpose}\n{generated.why_it_matters}"
        if breaches := self.brief.limits.constraints.breaches(words):
            generated = self._spare.blocks[opening.index]
            self.warnings.append(f"Reworded the purpose of {opening.block.name}: it {breaches[0]}.")
        return replace(generated, proposals=tuple(proposals))

    def _stand_in(
        self, opening: OpenBlock, old: ProposedTask, *, any_type: bool
    ) -> ProposedTask | None:
        for new in self._candidates(opening, old, any_type=any_type):
            if new.title.casefold() not in self.used and not self.brief.limits.fault_in(new):
                self.used.add(new.title.casefold())
                minutes = min(new.minutes, old.minutes)
                start = old.preferred_start
                return replace(new, priority=old.priority, minutes=minutes, preferred_start=start)
        return None

    def _candidates(
        self, opening: OpenBlock, old: ProposedTask, *, any_type: bool
    ) -> Iterator[ProposedTask]:
        """The same meal, then what the catalogue would have put in this block."""
        for meal in MEALS:
            if meal in old.title.casefold():
                for e in self._ranked.get(meal, ()):
                    yield ProposedTask(
                        e.title, e.description, e.task_type, "", e.minutes, None, e.slug
                    )
        spare = self._spare.blocks[opening.index].proposals
        yield from (proposal for proposal in spare if proposal.task_type == old.task_type)
        if any_type:
            yield from spare

    def _tags(self, proposal: ProposedTask) -> tuple[str, ...]:
        activity = self._activities.get(proposal.activity) if proposal.activity else None
        return activity.tags if activity else ()

    @cached_property
    def _activities(self) -> dict[str, CatalogActivity]:
        return {activity.slug: activity for activity in active_activities()}

    @cached_property
    def _allowed(self) -> list[CatalogActivity]:
        return self.brief.limits.allowed(list(self._activities.values()))

    @cached_property
    def _spare(self) -> Content:
        return from_catalog(self.brief, self.frame, self._allowed, self.brief.habits.history)

    @cached_property
    def _ranked(self) -> dict[str, list[CatalogActivity]]:
        brief = self.brief
        return rank_by_role(
            self._allowed,
            day=brief.day,
            archetype=brief.archetype.name,
            readiness=brief.readiness.mode,
            seed=brief.member.user_id,
            history=brief.habits.history,
        )


def _titles(proposals: tuple[ProposedTask, ...], faults: list[str]) -> set[str]:
    return {d.title.casefold() for d, fault in zip(proposals, faults, strict=True) if not fault}
