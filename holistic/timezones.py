"""IANA time zone names."""

from difflib import get_close_matches
from functools import cache
from zoneinfo import available_timezones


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
    """Asia/Tokyo for "Tokyo", if only one zone is named after it. Other text stays as it is."""
    place = text.strip().lower().replace(" ", "_")
    found = [name for key, name in _zones().items() if key.endswith(f"/{place}")]
    return found[0] if len(found) == 1 else text
