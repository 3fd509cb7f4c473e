"""Builds small iCalendar files."""


def event(*lines, uid="one"):
    return "\r\n".join(["BEGIN:VEVENT", f"UID:{uid}", *lines, "END:VEVENT"])


def calendar(*parts):
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *parts, "END:VCALENDAR", ""]).encode()


def own_zone(offset):
    return "\r\n".join(
        [
            *("BEGIN:VTIMEZONE", "TZID:Customized Time Zone", "BEGIN:STANDARD"),
            *("DTSTART:16010101T000000", f"TZOFFSETFROM:{offset}", f"TZOFFSETTO:{offset}"),
            *("END:STANDARD", "END:VTIMEZONE"),
        ]
    )


MONDAYS = (
    "SUMMARY:Team meeting",
    "DTSTART;TZID=Europe/Paris:20270104T100000",
    "DTEND;TZID=Europe/Paris:20270104T110000",
)
WEEKLY = event(*MONDAYS, "RRULE:FREQ=WEEKLY;BYDAY=MO")
