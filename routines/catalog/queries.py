from routines.catalog.activities import CatalogActivity
from routines.models.activities import Activity


def active_activities() -> list[CatalogActivity]:
    return [
        CatalogActivity(
            slug=row.slug,
            title=row.title,
            description=row.description,
            task_type=row.task_type,
            role=row.role,
            minutes=row.minutes,
            effort=row.effort,
            hours=row.hours,
            parts_of_day=tuple(row.parts_of_day),
            archetypes=tuple(row.archetypes),
            tags=tuple(row.tags),
        )
        for row in Activity.objects.filter(is_active=True)
    ]
