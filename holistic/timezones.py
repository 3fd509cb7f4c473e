"""IANA time zone names."""

import re
from difflib import get_close_matches
from functools import cache
from unicodedata import normalize
from zoneinfo import available_timezones

from holistic.errors import Invalid

# A city that is under two of these, as Istanbul is, has the same clock under both.
_REGIONS = ("europe", "america", "asia", "africa", "australia", "pacific", "atlantic", "indian")
_NO_CITIES = {"north", "south", "west", "victoria"}  # Australia has zones of these names.
_FIXED = re.compile(r"est|mst|gmt|(gmt|utc) ?[+-] ?[\d:]{1,5}")


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime", "Factory"}}


def zone_name(text: str) -> str:
    """The zone's own spelling. An unknown one is a ValueError that suggests the nearest."""
    zones = _zones()
    wanted = text.strip().lower().replace(" ", "_")[:64]
    if wanted in zones:
        return zones[wanted]
    near = [key for key in zones if key.endswith(f"/{wanted}")] or get_close_matches(wanted, zones)
    hint = " or ".join(zones[key] for key in near)
    advice = f"Did you mean {hint}?" if hint else "Use an IANA name such as Europe/Paris."
    raise ValueError(f"Unknown time zone {text[:64]!r}. {advice}")


def zone_of_place(text: str) -> str:
    """Asia/Tokyo for "Tokyo", or America/New_York for "Eastern Time". Other text is left as it is.

    A name that would be taken for another clock than people mean by it is refused.
    """
    from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON  # It is slow to load.

    plain = normalize("NFKD", text).encode("ascii", "ignore").decode()
    place = " ".join(plain.lower().split())
    if _FIXED.fullmatch(place):
        fault = f"{text.strip()!r} says nothing of summer time. Give a city, such as London."
        raise Invalid({"timezone": fault})
    city = place.replace(" ", "_")
    if city in _zones() or city in _NO_CITIES:
        return _zones().get(city, text)
    found = [_zones()[key] for region in _REGIONS if (key := f"{region}/{city}") in _zones()]
    spoken = f"{place.removesuffix(' time').removesuffix(' standard').title()} Standard Time"
    return found[0] if found else WINDOWS_TO_OLSON.get(spoken, text)
