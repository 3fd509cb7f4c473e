"""The shipped activities, as values and as rows."""

from routines.catalog.activities import CatalogActivity
from routines.catalog.shipped import activities_v2
from routines.models import Activity

SHIPPED = [CatalogActivity(**row) for row in activities_v2()]


def store_shipped():
    """An earlier test may have emptied the tables that migrations filled."""
    rows = [Activity(**row) for row in activities_v2()]
    Activity.objects.bulk_create(rows, ignore_conflicts=True)
