from routines.constraints.groups import Group
from routines.models.term_groups import TermGroup


def active_groups() -> list[Group]:
    return [group.as_group() for group in TermGroup.objects.filter(is_active=True)]
