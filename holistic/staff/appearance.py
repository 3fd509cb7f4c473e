"""How admin looks. Settings import this, so it imports no model."""

from typing import Any

APPEARANCE: dict[str, Any] = {
    "SITE_TITLE": "Holistic",
    "SITE_HEADER": "Holistic",
    "SITE_SYMBOL": "spa",
    "SITE_URL": None,
}
