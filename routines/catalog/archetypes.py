from routines.models.activities import Activity


def retag_archetype(*, old: str, new: str) -> None:
    """Activities name their archetypes, so they must follow when one is renamed."""
    tagged = [activity for activity in Activity.objects.all() if old in activity.archetypes]
    for activity in tagged:
        activity.archetypes = [new if name == old else name for name in activity.archetypes]
    Activity.objects.bulk_update(tagged, ["archetypes"])
