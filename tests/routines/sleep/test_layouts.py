"""One made-up night, as each maker exports it."""

import io
import json

import openpyxl
import pytest

from holistic.errors import Invalid
from tests.routines.sleep.test_formats import local, read, read_naming, zipped
from tests.routines.uploading import upload

NIGHT = ("2026-02-16T23:10:00+01:00", "2026-02-17T06:50:00+01:00", False)
BED, WAKE = "2026-02-16 23:10:00", "2026-02-17 06:50:00"
BED_UTC, WAKE_UTC = "2026-02-16 22:10:00.000", "2026-02-17 05:50:00.000"
WHOOP = (
    "Cycle start time,Cycle timezone,Sleep onset,Wake onset,Asleep duration (min),Nap\n"
    "2026-02-16 17:10:00,UTC-05:00,2026-02-16 17:10:00,2026-02-17 00:50:00,421,false\n"
)
SAMSUNG = (
    "\ufeffcom.samsung.shealth.sleep,6300000,4\nsleep_score,com.samsung.health.sleep.start_time,"
    "com.samsung.health.sleep.time_offset,com.samsung.health.sleep.end_time\n"
    f"80,{BED_UTC},UTC+0100,{WAKE_UTC},\n"
)
SAMSUNG_STAGES = (
    "com.samsung.health.sleep_stage,6300000,2\nstart_time,stage,time_offset,end_time\n"
    f"{BED_UTC},40002,UTC+0100,2026-02-17 01:00:00.000,\n"
    "2026-02-17 01:00:00.000,40001,UTC+0100,2026-02-17 01:39:00.000,\n"
    f"2026-02-17 01:39:00.000,40004,UTC+0100,{WAKE_UTC},\n"
)
GARMIN = {
    "sleepStartTimestampGMT": "2026-02-16T22:10:00.0",
    "sleepEndTimestampGMT": "2026-02-17T05:50:00.0",
    "deepSleepSeconds": 5000,
    "lightSleepSeconds": 14000,
    "remSleepSeconds": 6260,
}
STAGE_SUMMARY = {
    f"total_{stage}_sleep_time_milli": 8_420_000 for stage in ("light", "slow_wave", "rem")
}
WHOOP_API = {"start": NIGHT[0], "end": NIGHT[1], "nap": False, "score_state": "SCORED"}


def android(day, readings, adjust=0):
    header = "Id,Tz,From,To,Sched,Hours,LenAdjust" + "".join(f",{n}" for n in range(readings))
    times = f'"{day:02}. 02. 2026 22:10","{day + 1:02}. 02. 2026 5:50"'
    row = f"1,Europe/London,{times},,7.67,{adjust}{',0.5' * (readings + 2)}"
    return f"{header}\n{row}\n,,,,,,{',0.1' * readings}\n"


EXPORTS = {
    "whoop": WHOOP,
    "whoop, German": "Zeitzone des Zyklus,Beginn des Schlafs,Beginn des Aufwachens,"
    f"Schlafdauer (Min.)\nUTCZ,{BED_UTC},{WAKE_UTC},421",
    "whoop, zip": zipped({"my/sleeps.csv": WHOOP, "__MACOSX/my/._sleeps.csv": "x"}),
    "whoop, table of the API": "time_lower_bound,time_upper_bound,is_nap,quality_duration\n"
    f"{NIGHT[0]},{NIGHT[1]},False,25260000",
    "whoop, API": json.dumps(
        {"records": [WHOOP_API | {"score": {"stage_summary": STAGE_SUMMARY}}]}
    ),
    "garmin": json.dumps([GARMIN]),
    "garmin, week": "Sleep Score 4 Weeks,Duration,Bedtime,Wake Time\n"
    "2026-02-17,7h 1min,11:10 PM,6:50 AM",
    "withings": f'from,to,"light (s)","deep (s)","rem (s)"\n{BED},{WAKE},15000,6000,4260',
    "withings, French": f"Début,Fin,léger (s),profond (s),rem (s)\n{BED},{WAKE},19260,6000,",
    "samsung_health": zipped(
        {
            "com.samsung.shealth.sleep.20260301.csv": SAMSUNG,
            "com.samsung.health.sleep_stage.20260301.csv": SAMSUNG_STAGES,
        }
    ),
    "sleep_cycle": f"Went to bed;Woke up;Time asleep (seconds)\n{BED};{WAKE};25260.0",
    "autosleep": f"bedtime,waketime,fellAsleepIn,asleep\n{BED},{WAKE},00:09:00,07:01:00",
    "sleep_as_android": android(16, 1_200, adjust=-39),
    "file, lengths": f"In bed at,Until,Duration,Asleep\n{BED},{WAKE},7:40,7:01",
    "file, serial": "start;end;hours slept\n46069,965277778;46070,284722222;7,02",
    "file, dates apart": "Start date,Start time,End date,End time,Minutes awake\n"
    "2026-02-16,23:10,2026-02-17,06:50,39",
    "file, stages": f"start,end,stage\n{BED},2026-02-17 02:00,Deep\n"
    f"2026-02-17 02:00,2026-02-17 02:39,Awake\n2026-02-17 02:39,{WAKE},Light",
    "file, Windows": f"start;end;asleep;note\n{BED};{WAKE};25260;müde".encode("cp1252"),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_gives_the_night_and_its_time_asleep(name):
    sleeps, left_out = read_naming(EXPORTS[name])
    assert (local(sleeps), left_out) == ([NIGHT], [])
    assert (sleeps[0].record.source, sleeps[0].record.minutes_asleep) == (name.split(",")[0], 421)


def test_sleep_as_android_keeps_every_night_under_its_own_header():
    sleeps, left_out = read_naming(android(5, 3) + android(4, 40) + android(3, 10, adjust=-1.0))
    assert [(s.day.isoformat(), s.record.minutes_asleep) for s in sleeps] == [
        (f"2026-02-0{day}", 460) for day in (4, 5, 6)
    ]
    assert left_out == []


def test_garmin_gives_its_naps_and_no_night_when_the_watch_was_off():
    nap = {"napStartTimestampGMT": "2026-02-17T13:00:00.0"}
    nap["napEndTimestampGMT"] = "2026-02-17T13:30:00.0"
    off = GARMIN | {"sleepWindowConfirmationType": "OFF_WRIST"}
    sleeps, left_out = read_naming(json.dumps([off, {"napList": [nap]}]))
    assert local(sleeps) == [("2026-02-17T14:00:00+01:00", "2026-02-17T14:30:00+01:00", True)]
    assert left_out == ["Row 1 was left out: the file marks it as 'OFF_WRIST'."]


def test_a_zip_names_the_tables_that_it_leaves_out():
    walks = "from,to\n2026-02-17 10:00,2026-02-17 11:00"
    files = {"sleep.csv": EXPORTS["withings"], "activities.csv": walks, "sleepdata.csv": "a\n1"}
    sleeps, left_out = read_naming(zipped(files))
    assert local(sleeps) == [NIGHT]
    assert [each.split()[0] for each in left_out] == ["sleepdata.csv", "activities.csv"]


def test_every_sheet_is_read_or_named():
    book = openpyxl.Workbook()
    book.active.append(["How to fill this in"])
    for name, days in (("February", 0), ("March", 28)):
        sheet = book.create_sheet(name)
        for row in (["Start", "End"], [46069.96 + days, 46070.28 + days], ["Total"]):
            sheet.append(row)
    book.save(file := io.BytesIO())
    sleeps, left_out = read_naming(file.getvalue())
    assert [sleep.day.isoformat() for sleep in sleeps] == ["2026-02-17", "2026-03-17"]
    assert [each.partition(" was")[0] for each in left_out] == [
        *("The sheet “Sheet”", "Row 3 of “February”", "Row 3 of “March”")
    ]


def test_the_uploader_can_say_which_column_is_which():
    diary = "Nacht;Licht aus;Auf\n16.02.2026;23:10;06:50"
    columns = {"start_column": "Licht aus", "end_column": "Auf", "date_column": "Nacht"}
    assert local(read(diary, **columns, date_means="bedtime")) == [NIGHT]
    with pytest.raises(Invalid, match="send date_means"):
        read(diary, **columns)


@pytest.mark.parametrize(
    ("first", "second", "asleep"),
    [
        ("16 22:45,17 02:30", "17 03:40,17 06:30", [395]),
        ("16 23:00,17 04:00", "17 06:00,17 06:45", [345]),
        ("17 08:00,17 11:00", "17 12:30,17 15:30", [360]),
        ("16 23:00,17 02:00", "17 05:00,17 07:00", [180, 120]),
        ("16 23:00,17 07:00", "17 08:30,17 09:15", [480, 45]),
    ],
    ids=["70 minutes", "two hours", "by day", "three hours", "after breakfast"],
)
def test_a_waking_of_an_hour_or_two_does_not_end_the_night(first, second, asleep):
    rows = ("2026-02-" + each.replace(",", ",2026-02-") for each in (first, second))
    assert [s.record.minutes_asleep for s in read("\n".join(["start,end", *rows]))] == asleep


def test_samsung_time_awake_at_the_ends_of_a_night_is_not_sleep():
    stages = SAMSUNG_STAGES.replace("40001", "40003").replace("40002", "40001")
    files = {
        "com.samsung.shealth.sleep.1.csv": SAMSUNG,
        "com.samsung.health.sleep_stage.csv": stages,
    }
    sleeps = read(zipped(files))
    assert (local(sleeps), sleeps[0].record.minutes_asleep) == ([NIGHT], 290)


@pytest.mark.parametrize(("awake", "asleep", "named"), [(27_600, 0, 0), (0, 460, 1)])
def test_no_time_asleep_never_silently_becomes_a_whole_night(awake, asleep, named):
    sleeps, left_out = read_naming(f"from,to,light (s),awake (s)\n{BED},{WAKE},0,{awake}")
    assert (sleeps[0].record.minutes_asleep, len(left_out)) == (asleep, named)


@pytest.mark.parametrize(
    ("column", "cell"),
    [("Time asleep (hours)", "7.02"), ("total_sleep_minutes", "421"), ("Asleep", "7:01 hrs")],
)
def test_the_time_asleep_may_state_its_unit(column, cell):
    assert read(f"start,end,{column}\n{BED},{WAKE},{cell}")[0].record.minutes_asleep == 421


def test_a_night_is_replaced_by_a_much_shorter_one_with_the_same_end(api, ada):
    for start in ("2026-02-16 14:00", BED):
        upload(api, "sleep", f"start,end\n{start},{WAKE}")
    assert [sleep.minutes_asleep for sleep in ada.sleeps.all()] == [460]
