import io
import json
import zipfile
from zoneinfo import ZoneInfo

import pytest

from holistic.errors import Invalid, TooLarge
from routines.sleep import from_table, stages
from routines.sleep.columns import SleepColumns
from routines.sleep.formats import SleepReader
from routines.sleep.merge_records import merge

BERLIN = ZoneInfo("Europe/Berlin")
# The clocks go forward during the second night.
EXPECTED = [
    ("2027-03-26T23:05:00+01:00", "2027-03-27T07:00:00+01:00", False),
    ("2027-03-27T13:30:00+01:00", "2027-03-27T14:00:00+01:00", True),
    ("2027-03-28T00:10:00+01:00", "2027-03-28T08:20:00+02:00", False),
]
PLAIN = """start,end
2027-03-26 23:05,2027-03-27 07:00
2027-03-27 13:30,2027-03-27 14:00
2027-03-28 00:10,2027-03-28 08:20
"""
FITBIT = """Sleep
Start Time,End Time,Minutes Asleep,Minutes Awake,Number of Awakenings,Time in Bed
"2027-03-28 12:10AM","2027-03-28 8:20AM","401","29","9","430"
"2027-03-27 1:30PM","2027-03-27 2:00PM","N/A","2","1","30"
"2027-03-26 11:05PM","2027-03-27 7:00AM","440","35","12","475"
"""
OURA = """bedtime_end,bedtime_start,type,total_sleep_duration,readiness_score
2027-03-27T07:00:00.000+01:00,2027-03-26T23:05:00.000+01:00,long_sleep,26400,81
2027-03-27T14:00:00.000+01:00,2027-03-27T13:30:00.000+01:00,sleep,1500,
2027-03-27T19:00:00.000+01:00,2027-03-27T18:30:00.000+01:00,rest,,
2027-03-28T08:20:00.000+02:00,2027-03-28T00:10:00.000+01:00,long_sleep,"24,060",47
,,,,70
"""
RESAVED = """My sleep

START;END
26.03.2027 23:05;27.03.2027 07:00
;
27.03.2027 13:30;27.03.2027 14:00
28.03.2027 00:10;28.03.2027 03:15
28.03.2027 04:10;28.03.2027 08:20
"""


def record(value, start, end):
    return (
        f'<Record type="HKCategoryTypeIdentifierSleepAnalysis" startDate="2027-03-{start}" '
        f'endDate="2027-03-{end}" value="HKCategoryValueSleepAnalysis{value}"/>\n'
    )


def export(body, dtd=""):
    head = f'<?xml version="1.0"?>\n<!DOCTYPE HealthData [{dtd}]>\n'
    return f"{head}<HealthData>\n{body}</HealthData>"


ONE_NIGHT = record("Asleep", "26 23:05:00 +0100", "27 07:00:00 +0100")
APPLE = export(
    '<Record type="HKQuantityTypeIdentifierHeartRate" value="6\v1"><MetadataEntry/></Record>\n'
    + record("InBed", "26 22:00:00 +0100", "27 07:30:00 +0100")
    + record("AsleepCore", "26 23:05:00 +0100", "27 02:00:00 +0100")
    + record("Awake", "27 02:00:00 +0100", "27 02:35:00 +0100")
    + record("AsleepDeep", "27 02:35:00 +0100", "27 07:00:00 +0100")
    + record("AsleepUnspecified", "27 03:00:00 +0100", "27 06:00:00 +0100")
    + record("Asleep", "27 12:30:00 +0000", "27 13:00:00 +0000")
    + record("InBed", "28 00:10:00 +0100", "28 08:20:00 +0200"),
    dtd="<!ATTLIST Unclosed <!ELEMENT Me EMPTY>",
)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


APPLE_ZIP = zipped({"health/export_cda.xml": "<a/>" * 999, "health/Exportar.xml": APPLE})


def read(content, **options):
    return read_naming(content, **options)[0]


def read_naming(content, **options):
    content = content.encode() if isinstance(content, str) else content
    reader = SleepReader(BERLIN, SleepColumns(**options))
    return merge(reader.read(io.BytesIO(content)), BERLIN), reader.left_out.named()


def local(sleeps):
    return [
        (
            *(at.astimezone(BERLIN).isoformat() for at in (s.record.span.start, s.record.span.end)),
            s.is_nap,
        )
        for s in sleeps
    ]


@pytest.mark.parametrize(
    ("content", "source", "asleep", "scores"),
    [
        (PLAIN, "file", [475, 30, 430], [None] * 3),
        (RESAVED, "file", [475, 30, 375], [None] * 3),
        (FITBIT, "fitbit", [440, 30, 401], [None] * 3),
        (OURA, "oura", [440, 25, 401], [81, None, 47]),
        (APPLE, "apple_health", [440, 30, 430], [None] * 3),
        (APPLE_ZIP, "apple_health", [440, 30, 430], [None] * 3),
    ],
    ids=["plain", "re-saved", "fitbit", "oura", "apple", "apple zip"],
)
def test_every_layout_gives_the_same_sleep(content, source, asleep, scores):
    sleeps = read(content)
    assert local(sleeps) == EXPECTED
    assert {sleep.record.source for sleep in sleeps} == {source}
    assert [sleep.record.minutes_asleep for sleep in sleeps] == asleep
    assert [sleep.record.score for sleep in sleeps] == scores


NIGHT = "2027-03-26T23:05:00+01:00", "2027-03-27T07:00:00+01:00"
BOTH = ",".join(NIGHT)
STEPS = '"2027-03-26","9,100"\n'
OURA_NIGHT = dict(zip(("bedtime_start", "bedtime_end"), NIGHT, strict=True))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            f"Activities\nDate,Steps\n{STEPS * 100}\n{FITBIT}\n"
            'Food Log 20270326\nDaily Totals\n"","Calories","0"\n',
            ("fitbit", 440, None),
        ),
        (
            "minutes_in_sleep_period,minutes_asleep,sleep_start,sleep_end\n"
            "475,440,2027-03-26 22:05:00+0000,2027-03-27 06:00:00+0000",
            ("fitbit", 440, None),
        ),
        (
            "Total Sleep Time,Sleep Timing,Sleep Timing,Bedtime Start,Bedtime End,Readiness Score\n"
            f"26400,1,2,{BOTH},44",
            ("oura", 440, 44),
        ),
        (json.dumps({"data": [{**OURA_NIGHT, "readiness": {"score": 44}}]}), ("oura", 475, 44)),
        (f"start,end,total sleep duration\n{BOTH},7.5", ("file", 450, None)),
    ],
    ids=["fitbit with meals", "takeout", "oura trends", "oura api", "hours"],
)
def test_the_makers_other_exports(content, expected):
    sleeps = read(content)
    night = sleeps[0].record
    assert local(sleeps)[0] == EXPECTED[0]
    assert (night.source, night.minutes_asleep, night.score) == expected


def test_a_stated_order_settles_ambiguous_dates():
    sleeps = read("start,end\n03/04/2027 01:00,03/04/2027 08:00", date_order="day_first")
    assert local(sleeps) == [("2027-04-03T01:00:00+02:00", "2027-04-03T08:00:00+02:00", False)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("start,end\n03/04/2027 01:00,03/04/2027 08:00", "in row 2 is ambiguous"),
        ("start,steps\n2027-03-29 07:00,5", "an “end” column. The file has: 'start', 'steps'"),
        ("name,age\nAda,36", "No row names a “start” and an “end” column"),
        ("start,end\n", "holds no sleep"),
        (b"\x89PNG\r\n\x1a\n\xff", "kind of file"),
        ("<html></html>", "not an Apple Health export"),
        (APPLE[:-20], "Line 11: The XML is broken: it is cut off"),
        (
            export(record("Asleep", "27 02:00:00 +0100", "27 01:00:00 +0100")),
            "no sleep. Line 4 was left out: .* ends before",
        ),
        (export("&big;", dtd='<!ENTITY big "text">'), "declares entities"),
        (export("&big;"), "undefined entity"),
        (zipped({"notes.txt": "hello"}), "no Apple Health export"),
        (zipped({"export.xml": APPLE}, zipfile.ZIP_BZIP2), "not deflated"),
        (APPLE_ZIP[:-30], "damaged or cut off"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_faulty_file_is_refused_with_the_cause(content, cause):
    with pytest.raises(Invalid, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: zipped({"export.xml": export(" " * 5_000_000)}), "500 times its own size"),
        (lambda: export("<a>" * 10_000 + "</a>" * 10_000), "50 levels"),
        (lambda: export("".join(f"<a{n}/>" for n in range(10_001))), "10,000 different names"),
        (lambda: export(f'<Record value="{"x" * 10_000_000}"/>'), "over 8 MB"),
    ],
)
def test_what_expands_too_far_is_refused(make, cause):
    with pytest.raises(TooLarge, match=cause):
        read(make())


def test_repeated_records_do_not_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(stages, "MAX_RECORDS", 3)
    assert local(read(export(ONE_NIGHT * 50))) == EXPECTED[:1]
    days = (record("Asleep", f"{n} 01:00:00 +0100", f"{n} 07:00:00 +0100") for n in range(10, 20))
    with pytest.raises(TooLarge, match="more than 3 separate spells"):
        read(export("".join(days)))


@pytest.mark.parametrize(
    "content",
    [
        "start,end\n2027-03-01 08:00,2027-03-02 08:00",
        export(ONE_NIGHT + "<a>" * 49 + "</a>" * 49),
        export(ONE_NIGHT + "".join(f"<a{n}/>" for n in range(9_990))),
        export(ONE_NIGHT + f'<Record value="{"x" * 8_000_000}"/>'),
        zipped({"export.xml": export(ONE_NIGHT + " " * 100_000)}),
    ],
    ids=["24 hours", "levels", "names", "element", "zip"],
)
def test_a_file_just_under_a_limit_is_read(content):
    assert len(read(content)) == 1


def test_a_table_has_a_limit_of_records(monkeypatch):
    monkeypatch.setattr(from_table, "MAX_RECORDS", 3)
    assert local(read(PLAIN)) == EXPECTED
    with pytest.raises(TooLarge, match="more than 3 sleep records"):
        read(PLAIN + f"{BOTH}\n" * 100)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2027-03-29 23:00,1970-01-01 01:00", "ends before it starts"),
        ("2027-03-29 23:00,2027-03-31 01:00", "more than 24 hours"),
        ("2027-03-29,2027-03-30", "'2027-03-29' has no time of day"),
        ("Total,", "it has no end"),
        ("Average,07:00", "'Average' is not a date"),
        ("0001-01-01 00:00,0001-01-01 05:00", "the year must be"),
    ],
)
def test_a_bad_row_is_named_and_the_rest_are_read(row, cause):
    sleeps, [named] = read_naming(PLAIN + row)
    assert local(sleeps) == EXPECTED
    assert named.startswith("Row 5 was left out: ")
    assert cause in named


def test_a_bad_figure_costs_only_itself():
    sleeps, named = read_naming(OURA.replace(",81", ",181").replace("26400", "long"))
    assert local(sleeps) == EXPECTED
    assert (sleeps[0].record.minutes_asleep, sleeps[0].record.score) == (475, None)
    assert [each.partition(" was")[0] for each in named] == [
        *("Row 4", "Row 6", "Row 2: the time asleep", "Row 2: the readiness score")
    ]


def test_an_hour_from_a_watch_does_not_discard_the_night_in_bed():
    [night] = read(
        export(
            record("InBed", "26 23:00:00 +0100", "27 07:00:00 +0100")
            + record("AsleepCore", "26 23:20:00 +0100", "27 00:20:00 +0100")
            + record("Awake", "27 00:20:00 +0100", "27 00:30:00 +0100")
        )
    )
    assert (night.record.span.minutes, night.record.minutes_asleep) == (480, 470)
