"""The limits of sleep files, calendars and tables."""

import io
import random
import zipfile
from datetime import datetime, timedelta

from benchmarks.harness.bad_files import CELLS, HEADER, xlsx
from benchmarks.limits.trial import MB, Request, Trial, each, upload

CHEN = "/api/user/chen"
NIGHT = (
    '<Record type="HKCategoryTypeIdentifierSleepAnalysis" value="Asleep"'
    ' startDate="2026-01-10 00:30:00 +0000" endDate="2026-01-10 07:30:00 +0000"/>'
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


def zipped_calendars(count: int) -> Request:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for number in range(count):
            archive.writestr(f"{number}.ics", f"BEGIN:VCALENDAR\n{event()}END:VCALENDAR\n")
    return upload(f"{CHEN}/calendar/import", "calendars.zip", packed.getvalue())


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


def workbook(megabytes: int) -> Request:
    """Notes of about 10 KB, each a shared string, as Excel saves them."""
    texts = ["subject", "text", "ada"]
    texts += [f"Day {n}. ".ljust(MB // 100 - 120, "z") for n in range(100 * megabytes)]
    pairs = [(0, 1), *((2, n) for n in range(3, len(texts)))]
    rows = "".join(f'<row><c t="s"><v>{a}</v></c><c t="s"><v>{b}</v></c></row>' for a, b in pairs)
    strings = "".join(f"<si><t>{text}</t></si>" for text in texts)
    return table(xlsx(rows, strings=strings), "notes.xlsx")


def empty_rows(count: int) -> Request:
    rows = f'{HEADER}<row r="201">{CELLS}</row>{"<row/>" * count}'
    return table(xlsx(rows), "notes.xlsx")


def long_row(characters: int) -> Request:
    cells = ",".join(["x" * (characters // 10 - 2)] * 10)
    return table(f"subject,text{each(9, ',c#')}\nada,{cells}\n")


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
    Trial("A zip of calendars", 100, zipped_calendars),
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
    Trial("A row", 2_000_000, long_row),
    Trial("A column's name", 2_000, lambda n: table(f"text,{'x' * n}\nSlept well.\n")),
    Trial(
        "Empty cells, styles and other markup in XLSX",
        5_000_000,
        empty_rows,
        under=4_900_000,
        tried="`--all`",
    ),
    Trial("An XLSX file, unpacked", 500, workbook, over=1_000, tried="`--all`"),
]
