"""How admin looks. Settings import this, so it imports no model."""

from typing import Any

APPEARANCE: dict[str, Any] = {
    "SITE_TITLE": "Holistic",
    "SITE_HEADER": "Holistic",
    "SITE_SYMBOL": "spa",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "href": "/static/holistic/icon.svg"}],
    "STYLES": ["/static/holistic/admin.css"],
    "SCRIPTS": ["/static/holistic/repeated_forms.js"],
    "DASHBOARD_CALLBACK": "holistic.staff.home.home_page",
    "SIDEBAR": {"navigation": "holistic.staff.sidebar.navigation", "show_all_applications": True},
    "ACCOUNT": {
        "navigation": [
            {"title": "Change password", "link": "/admin/password_change/"},
            {"title": "Second factor", "link": "/admin/second-factor/"},
        ]
    },
    "COLORS": {
        "primary": {
            "50": "#f0fdfa",
            "100": "#ccfbf1",
            "200": "#99f6e4",
            "300": "#5eead4",
            "400": "#2dd4bf",
            "500": "#14b8a6",
            # Dark enough for white text on it, and for a link on white.
            "600": "#0f766e",
            "700": "#115e59",
            "800": "#134e4a",
            "900": "#0b3b38",
            "950": "#042f2e",
        }
    },
}
