"""The shipped activities."""

from routines.catalog.activities import CatalogActivity
from routines.catalog.shipped import activities_v2

SHIPPED = [CatalogActivity(**row) for row in activities_v2()]
