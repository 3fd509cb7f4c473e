"""A member's checklist, whose items are found by their words."""

from datetime import datetime

from holistic.accounts.models import Member
from holistic.errors import Conflict, NotFound
from memory.models import ChecklistItem
from memory.models.keys import snake_key

MAX_OPEN_ITEMS = 1000


def add_item(*, member: Member, text: str, priority: str) -> tuple[ChecklistItem, bool]:
    """The item, and whether it is new: the same words twice are one open item."""
    items = list(ChecklistItem.objects.filter(member=member, completed_at=None))
    if same := [item for item in items if _folded(item.text) == _folded(text)]:
        return same[0], False
    if len(items) >= MAX_OPEN_ITEMS:
        raise Conflict(f"The checklist is full, at {MAX_OPEN_ITEMS} open items.")
    return ChecklistItem.objects.get_or_create(
        member=member, text=text, completed_at=None, defaults={"priority": priority}
    )


def complete_item(item: ChecklistItem, *, now: datetime) -> None:
    item.completed_at = item.completed_at or now
    item.save(update_fields=["completed_at"])


def find_item(*, member: Member, text: str) -> ChecklistItem:
    """The one item meant. A whole match beats a partial one, and an open item a finished one."""
    items = ChecklistItem.objects.filter(member=member)
    open_items = list(items.filter(completed_at=None))
    groups = [open_items, list(items.exclude(completed_at=None))]
    wanted = _folded(text)
    for group in groups:
        if whole := [item for item in group if _folded(item.text) == wanted]:
            return whole[-1]
    for group in groups:
        partial = [item for item in group if _has_words(_folded(item.text), wanted)]
        if len(partial) == 1:
            return partial[0]
        if partial:
            candidates = [item.text for item in partial]
            raise Conflict(
                f"Nothing was changed. Which one is meant: {'; '.join(candidates)}?",
                candidates=candidates,
            )
    raise NotFound(
        f"Nothing on the checklist matches “{text}”.", open=[item.text for item in open_items]
    )


def _folded(text: str) -> str:
    return snake_key(text) or text


def _has_words(text: str, wanted: str) -> bool:
    # "run" must not match "brunch". Scripts written without spaces can only match anywhere.
    return all(
        f"_{word}" in f"_{text}" if word.isascii() else word in text for word in wanted.split("_")
    )
