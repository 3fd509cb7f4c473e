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
            ingredients=None if row.ingredients is None else tuple(row.ingredients),
            strains=None if row.strains is None else tuple(row.strains),
            goals=tuple(row.goals),
            topics=tuple(row.topics),
            days=row.days,
            is_demanding=row.is_demanding,
            is_portable=row.is_portable,
            is_habit=row.is_habit,
            grows_to=row.grows_to,
        )
        for row in Activity.objects.filter(is_active=True)
    ]
