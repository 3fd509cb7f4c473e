"""The limits of sleep files, calendars and tables."""

import io
import random
import zipfile
from datetime import datetime, timedelta

from openpyxl import Workbook

from benchmarks.limits.trial import MB, Request, Trial, each, upload

CHEN = "/api/user/chen"
NIGHT = (
    '<Record type="HKCategoryTypeIdentifierSleepAnalysis" value="Asleep"'
    ' startDate="2026-01-10 00:30:00 +0000" endDate="2026-01-10 07:30:00 +0000"/>'
)
_SHEETS = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_SHARED = (
    b'<Override PartName="/xl/sharedStrings.xml" ContentType="application/'
    b'vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"/></Types>'
)


def zipped(parts: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def health(inside: str) -> Request:
    xml = f"<HealthData>{NIGHT}{inside}</HealthData>"
    return upload(f"{CHEN}/sleep/import", "export.xml", xml)


def health_zip(ratio: int) -> Request:
    """Spaces shrink 1,030-fold and noise by half, so their mix sets the ratio, roughly."""
    size = 16 * MB
    noise = random.Random(1).randbytes(size // ratio - size // 1030).hex()
    xml = f"<HealthData>{NIGHT}{noise}{' ' * size}</HealthData>"
    return upload(f"{CHEN}/sleep/import", "export.zip", zipped({"export.xml": xml.encode()}))


def sleeps(count: int) -> Request:
    first = datetime.fromisoformat("1971-01-01")
    starts = (first + timedelta(hours=2 * n) for n in range(count))
    rows = "".join(f"{start},{start + timedelta(minutes=30)}\n" for start in starts)
    return upload("/api/user/ben/sleep/import", "sleep.csv", f"start,end\n{rows}")


def event(line: str = "SUMMARY:Meeting", start: str = ":20260110T090000Z") -> str:
    return f"BEGIN:VEVENT\nUID:#\nDTSTART{start}\nDURATION:PT1M\n{line}\nEND:VEVENT\n"


def calendar(inside: str, size: int = 0) -> Request:
    text = f"BEGIN:VCALENDAR\nVERSION:2.0\n{inside}END:VCALENDAR\n"
    return upload(f"{CHEN}/calendar/import", "work.ics", text.ljust(size))


def repeating(rule: str, events: int = 1) -> Request:
    return calendar(each(events, event(f"RRULE:FREQ={rule}")))


def own_zones(count: int, observances: int = 1) -> Request:
    change = "BEGIN:STANDARD\nDTSTART:{}0101T000000\nTZOFFSETFROM:+0100\nTZOFFSETTO:+0100\n"
    changes = "".join(f"{change.format(1600 + n)}END:STANDARD\n" for n in range(observances))
    zone = f"BEGIN:VTIMEZONE\nTZID:Own #\n{changes}END:VTIMEZONE\n"
    return calendar(each(count, zone + event(start=";TZID=Own #:20260110T090000")))


def times_a_day(count: int) -> Request:
    hours, minutes = each(24, "#", ","), each(count // 24, "#", ",")
    return repeating(f"DAILY;COUNT=100;BYHOUR={hours};BYMINUTE={minutes}")


def positions(count: int) -> Request:
    listed = ",".join(str(n + 1) for n in range(count))
    return repeating(f"YEARLY;BYDAY=MO,TU,WE;BYSETPOS={listed}")


def table(content: str | bytes, file: str = "notes.csv", **fields: str) -> Request:
    return upload("/api/datasets", file, content, **fields)


def notes(rows: str = "ada,Slept well.\n", above: str = "", **fields: str) -> Request:
    return table(f"{above}subject,text\n{rows}", **fields)


def columns(count: int) -> Request:
    return table(f"subject,text{each(count - 2, ',c#')}\nada,Slept well.{',1' * (count - 2)}\n")


def json_table(millions: int) -> Request:
    return table('[{"subject": "ada", "text": "Slept well."}]'.ljust(millions * 10**6), "a.json")


def workbook(megabytes: int) -> Request:
    """Notes of about 10 KB, each a shared string, as Excel saves them."""
    texts = ["subject", "text", "ada"]
    texts += [f"Day {n}. ".ljust(MB // 100 - 120, "z") for n in range(100 * megabytes)]
    pairs = [(0, 1), *((2, n) for n in range(3, len(texts)))]
    rows = "".join(f'<row><c t="s"><v>{a}</v></c><c t="s"><v>{b}</v></c></row>' for a, b in pairs)
    strings = "".join(f"<si><t>{text}</t></si>" for text in texts)
    blank = io.BytesIO()
    Workbook().save(blank)
    with zipfile.ZipFile(blank) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = f"<worksheet {_SHEETS}><sheetData>{rows}</sheetData></worksheet>"
    parts["xl/worksheets/sheet1.xml"] = sheet.encode()
    parts["xl/sharedStrings.xml"] = f"<sst {_SHEETS}>{strings}</sst>".encode()
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(b"</Types>", _SHARED)
    return table(zipped(parts), "notes.xlsx")


TRIALS = [
    Trial("Sleep records in a file", 200_000, sleeps, over=800_000, tried="`--all`"),
    Trial("A zip's expansion", 500, health_zip, under=490, over=1_000),
    Trial("An XML element", 8, lambda n: health(f'<a b="{"x" * (n * MB - 9)}"/>'), over=40),
    Trial("Nesting of XML", 50, lambda n: health("<a>" * (n - 1) + "</a>" * (n - 1))),
    Trial("Different names in XML", 10_000, lambda n: health(each(n - 6, "<a#/>"))),
    Trial("A calendar file", 30, lambda n: calendar(event(), n * MB), over=90),
    Trial(
        "Events in a file",
        50_000,
        lambda n: calendar(each(n, event())),
        over=200_000,
        tried="`--all`",
    ),
    Trial("An event in a file", 200_000, lambda n: calendar(event("SUMMARY:" + "x" * (n - 100)))),
    Trial("A calendar's own time zones", 20, own_zones, tried="`--all`"),
    Trial("Clock changes of such a zone", 500, lambda n: own_zones(1, n)),
    Trial("Repeats of a rule", 20_000, lambda n: repeating(f"HOURLY;COUNT={n}")),
    Trial(
        "Repeats in a file",
        1_000_000,
        lambda n: repeating("HOURLY;COUNT=9999", events=n // 10_000),
        tried="`--all`",
    ),
    Trial("Times of day in a rule", 48, times_a_day),
    Trial("A rule's `INTERVAL`", 1_000, lambda n: repeating(f"DAILY;INTERVAL={n}")),
    Trial("A rule's `BYSETPOS` values", 12, positions),
    Trial("Documents in a dataset", 200_000, lambda n: notes(each(n, "s#,Hi.\n")), tried="`--all`"),
    Trial(
        "Rows in a table",
        1_000_000,
        lambda n: notes("ada,Slept well.\n" + "ada,\n" * (n - 2)),
        tried="`--all`",
    ),
    Trial("Columns in a table", 1_000, columns),
    Trial("Rows above the header", 199, lambda n: notes(above="Notes\n" * n), says="column"),
    Trial("A cell", 1_000_000, lambda n: notes(f"ada,{'x' * n}\n")),
    Trial("A dataset's name", 200, lambda n: notes(name="x" * n)),
    Trial("A subject", 255, lambda n: notes(f"{'x' * n},Slept well.\n")),
    Trial("A table in JSON", 100, json_table, over=400, says="100,000,000", tried="`--all`"),
    Trial("An XLSX file, unpacked", 500, workbook, over=1_000, tried="`--all`"),
]
