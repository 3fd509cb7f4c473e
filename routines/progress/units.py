"""Converting between the units in which one thing may be measured."""

from typing import NamedTuple


class Unit(NamedTuple):
    quantity: str
    size: float = 1
    zero: float = 0
    """Its own reading at the base unit's zero."""


_SPELLINGS = {
    "kg kgs kilo kilos kilogram kilograms": Unit("mass"),
    "g gram grams": Unit("mass", 0.001),
    "lb lbs pound pounds": Unit("mass", 0.45359237),
    "st stone stones": Unit("mass", 6.35029318),
    "m metre metres meter meters": Unit("length"),
    "cm centimetres centimeters": Unit("length", 0.01),
    "km kilometres kilometers": Unit("length", 1000),
    "in inch inches": Unit("length", 0.0254),
    "ft foot feet": Unit("length", 0.3048),
    "mi mile miles": Unit("length", 1609.344),
    "min mins minute minutes": Unit("time"),
    "h hr hrs hour hours": Unit("time", 60),
    "l litre litres liter liters": Unit("volume"),
    "ml": Unit("volume", 0.001),
    "kcal": Unit("energy"),
    "kj": Unit("energy", 1 / 4.184),
    "c °c celsius": Unit("temperature"),
    "f °f fahrenheit": Unit("temperature", 5 / 9, 32),
    "step steps count": Unit(""),
}
_UNITS = {name: unit for names, unit in _SPELLINGS.items() for name in names.split()}


def unit_named(name: str) -> Unit:
    """One that is not listed is a quantity of its own, and is never converted."""
    plain = name.casefold().rstrip(".")
    return _UNITS.get(plain) or Unit(plain and f"in {plain}")


def convert(value: float, given: str, wanted: str) -> float:
    old, new = unit_named(given), unit_named(wanted)
    return value if old == new else round((value - old.zero) * old.size / new.size + new.zero, 2)
