"""ISO 3166-1 countries, and the one that a time zone lies in, from the time zone database."""

from functools import cache
from importlib.resources import files

# These older names now stand for a zone that may be in another country.
_MISLEADING = {"CET", "EET", "EST", "MET", "WET", "Iceland", "Atlantic/Jan_Mayen"}
_MISLEADING |= {"Africa/Asmera", "Africa/Timbuktu", "America/Coral_Harbour", "America/Virgin"}
_MISLEADING |= {"Antarctica/South_Pole", "Pacific/Ponape", "Pacific/Truk", "Pacific/Yap"}


def _rows(name: str, separator: str) -> list[list[str]]:
    lines = (files("tzdata.zoneinfo") / name).read_text(encoding="utf-8").splitlines()
    return [line.split(separator) for line in lines if line and not line.startswith("#")]


@cache
def country_choices() -> list[tuple[str, str]]:
    names = {row[0]: row[1] for row in _rows("iso3166.tab", "\t")} | {"GB": "United Kingdom"}
    return sorted(names.items(), key=lambda pair: pair[1])


def country_code(text: str) -> str:
    """The code in capitals, or nothing for nothing. An unknown one is a ValueError."""
    code = text.strip().upper()
    if code and code not in dict(country_choices()):
        raise ValueError(f"Unknown country {text[:64]!r}. Use an ISO 3166-1 code, such as GB.")
    return code


@cache
def _countries_of_zones() -> dict[str, str]:
    zones = {row[2]: row[0] for row in _rows("zone.tab", "\t")}
    links = {row[2]: row[1] for row in _rows("tzdata.zi", " ") if row[0] == "L"}
    return {old: zones.get(new, "") for old, new in links.items() if old not in _MISLEADING} | zones


def country_of_zone(zone: str) -> str:
    """Empty for a zone such as UTC."""
    return _countries_of_zones().get(zone, "")
