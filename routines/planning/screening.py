"""The last check on a day's content. A task that breaks a limit is replaced, or else dropped."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from routines.catalog.choosing import rank_by_role
from routines.catalog.entries import Entry, Role
from routines.catalog.planner import BlockContent
from routines.catalog.queries import active_activities
from routines.planning.briefs import Brief
from routines.planning.content import Content, from_catalog
from routines.planning.frames import Frame, Opening
from routines.timing.placement import Draft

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
        self.used = {title.casefold() for title in [*kept, *(d.title for d in content.drafts)]}

    def block(self, opening: Opening, written: BlockContent) -> BlockContent:
        faults = [self.brief.limits.fault_in(d, self._tags(d)) for d in written.drafts]
        short = opening.fewest - len(_titles(written.drafts, faults))
        drafts = []
        for draft, fault in zip(written.drafts, faults, strict=True):
            if not fault:
                drafts.append(draft)
            elif new := self._stand_in(opening, draft, any_type=short > 0):
                drafts.append(new)
                short -= 1
                self.warnings.append(f'Replaced "{draft.title}" with "{new.title}": it {fault}.')
            else:
                self.warnings.append(f'Dropped "{draft.title}": it {fault}.')
        words = f"{written.purpose}\n{written.why_it_matters}"
        if breaches := self.brief.limits.constraints.breaches(words):
            written = self._spare.blocks[opening.index]
            self.warnings.append(f"Reworded the purpose of {opening.block.name}: it {breaches[0]}.")
        return replace(written, drafts=tuple(drafts))

    def _stand_in(self, opening: Opening, old: Draft, *, any_type: bool) -> Draft | None:
        for new in self._candidates(opening, old, any_type=any_type):
            if new.title.casefold() not in self.used and not self.brief.limits.fault_in(new):
                self.used.add(new.title.casefold())
                minutes = min(new.minutes, old.minutes)
                start = old.preferred_start
                return replace(new, priority=old.priority, minutes=minutes, preferred_start=start)
        return None

    def _candidates(self, opening: Opening, old: Draft, *, any_type: bool) -> Iterator[Draft]:
        """The same meal, then what the catalogue would have put in this block."""
        for meal in MEALS:
            if meal in old.title.casefold():
                for e in self._ranked.get(meal, ()):
                    yield Draft(e.title, e.description, e.task_type, "", e.minutes, None, e.slug)
        spare = self._spare.blocks[opening.index].drafts
        yield from (draft for draft in spare if draft.task_type == old.task_type)
        if any_type:
            yield from spare

    def _tags(self, draft: Draft) -> tuple[str, ...]:
        entry = self._activities.get(draft.activity) if draft.activity else None
        return entry.tags if entry else ()

    @cached_property
    def _activities(self) -> dict[str, Entry]:
        return {entry.slug: entry for entry in active_activities()}

    @cached_property
    def _allowed(self) -> list[Entry]:
        return self.brief.limits.allowed(list(self._activities.values()))

    @cached_property
    def _spare(self) -> Content:
        return from_catalog(self.brief, self.frame, self._allowed, self.brief.habits.history)

    @cached_property
    def _ranked(self) -> dict[str, list[Entry]]:
        brief = self.brief
        return rank_by_role(
            self._allowed,
            day=brief.day,
            archetype=brief.archetype.name,
            readiness=brief.readiness.mode,
            seed=brief.member.user_id,
            history=brief.habits.history,
        )


def _titles(drafts: tuple[Draft, ...], faults: list[str]) -> set[str]:
    return {d.title.casefold() for d, fault in zip(drafts, faults, strict=True) if not fault}
