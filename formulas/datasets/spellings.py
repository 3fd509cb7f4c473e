"""`Mira` and `mira` are one subject, unless they are the ids of two members."""

from collections import Counter, defaultdict
from collections.abc import Callable

from holistic.accounts.practice_members import real_members
from holistic.database.batches import batched

IDS_AT_ONCE = 500


def respelled(counts: Counter[str], is_erased: Callable[[str], bool]) -> dict[str, str]:
    """The spellings that give way to another: to a member's id, or else to the commonest."""
    groups = defaultdict(list)
    for spelling, _ in counts.most_common():
        groups[" ".join(spelling.casefold().split())].append(spelling)
    mixed = [group for group in groups.values() if len(group) > 1]
    spellings = [spelling for group in mixed for spelling in group]
    members = set(filter(is_erased, spellings))
    for batch in batched(spellings, IDS_AT_ONCE):
        found = real_members().filter(user_id__in=batch)
        members.update(found.values_list("user_id", flat=True))
    changes: dict[str, str] = {}
    for group in mixed:
        kept = [spelling for spelling in group if spelling in members] or group[:1]
        if len(kept) == 1:
            changes |= {spelling: kept[0] for spelling in group if spelling != kept[0]}
    return changes
