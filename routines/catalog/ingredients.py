"""Where an activity's list of ingredients falls short."""

from collections.abc import Sequence

from routines.constraints.contents import read_contents
from routines.constraints.table import EATING, Table


def unknown_ingredients(ingredients: Sequence[str], table: Table) -> list[str]:
    return [name for name in ingredients if not table.foods.named(name)]


def unlisted_foods(text: str, ingredients: Sequence[str], table: Table) -> list[str]:
    """The words that name a food which is not listed. A dish counts as what it is made of."""
    listed = read_contents(table, "", ingredients=tuple(ingredients))
    named = read_contents(table, text).foods
    missing = named.keys() - listed.foods.keys() - {EATING}
    return sorted({named[n] for n in missing if table.counts_as(n).isdisjoint(listed.ingredients)})
