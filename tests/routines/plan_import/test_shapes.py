"""Made-up plans in the shapes that people and chat models write."""

import json

import pytest

from tests.routines.plan_import.read_state import minutes, read_state


def hours(times):
    return "" if times is None else " " + "-".join(f"{m // 60}:{m % 60:02}" for m in times)


def outline(text):
    return [
        f"{block.name}{hours(minutes(block))}: "
        + ", ".join(task.title + hours(minutes(task)) for task in block.tasks)
        for block in read_state(text).blocks
    ]


TIMED = [
    "Morning 7:00-9:00: Tea 7:00-7:15, Swim 7:30-8:15",
    "Afternoon 15:00-17:00: Piano 15:00-15:15, Errands 16:00-17:00",
]
SPANNING = [TIMED[0].replace("7:00-9:00", "7:00-8:15"), TIMED[1]]
UNTIMED = ["Morning 7:00-9:00: Tea, Swim", "Afternoon 15:00-17:00: Piano, Errands"]
NO_TIMES = ["Morning: Tea, Swim", "Afternoon: Piano, Errands"]

SHAPES = {
    "headings and bullets": (TIMED, """
# Your morning-to-night plan
## Morning (7:00 AM – 9:00 AM)
* 7:00 AM – 7:15 AM: Tea
* 7:30 AM – 8:15 AM: Swim
## Afternoon (3:00 PM – 5:00 PM)
* 3:00–3:15 PM — Piano
* 4–5 pm — Errands
## Tips
* Be in bed by 10:30 PM
* 10:00 PM: no screens
"""),
    "headings all the way down": (TIMED, """
# Plan
## 🌅 Morning | 07:00-09:00
### Tea (07:00-07:15)
Green, not black.
### Swim (07:30-08:15)
- Goggles
- Towel
## ☀️ Afternoon | 15:00-17:00
### Piano (15:00-15:15)
### Errands (16:00-17:00)
"""),
    "bold lines on one level": (TIMED, """
**Morning (7-9 AM)**

**7:00-7:15: Tea**
- Task: Brew a pot.
- Reasoning: It is warm.

**7:30-8:15: Swim**
- Task: Twenty lengths.

**Afternoon (3-5 PM)**

**3:00-3:15: Piano**
- Task: Scales.

**4:00-5:00: Errands**
- Task: Post the parcel.

**Closing Thoughts:**
- Keep at it.
"""),
    "plain text": (TIMED, """
Morning 7am-9am
7:00-7:15 Tea
7:30-8:15 Swim

Afternoon 3pm-5pm
3:00-3:15 Piano
4:00-5:00 Errands

Enjoy it, and tell me how it went.
"""),
    "blocks without times": (SPANNING, """
Morning:
  • 7.00-7.15 Tea
  • 7.30-8.15 Swim

Afternoon:
  • 3.00-3.15 Piano
  • 4.00-5.00 Errands
"""),
    "times as fields": (TIMED, """
### Block 1: Morning
**Time:** 7:00 AM to 9:00 AM
**Purpose:** Start slowly.

**Tasks:**
1. **Tea**
   - **Time:** 7:00 - 7:15 AM
   - **Why:** It is warm.
2. **Swim**
   - Start: 7:30 AM
   - Duration: 45 minutes

**Why it matters:** A calm start lasts.

### Block 2: Afternoon
**Time:** 3:00 PM to 5:00 PM

**Tasks:**
1. **Piano**
   - 3:00 - 3:15 PM
2. **Errands** (4:00 - 5:00 p.m.)
"""),
    "time and task in pairs": (TIMED, """
1. **Morning (7:00-9:00 AM)**
   - **Time:** 7:00-7:15 AM
   - **Task:** Tea
   - **Reason:** It is warm.
   - **Time:** 7:30-8:15 AM
   - **Task:** Swim
2. **Afternoon (3:00-5:00 PM)**
   - **Task 1:** Piano (3:00-3:15 PM)
   - **Task 2 (4:00-5:00 PM):** Errands
"""),
    "a table for each block": (TIMED, """
## Morning (7:00-9:00 AM)
| Time | Activity | Notes |
|---|---|---|
| 7:00-7:15 | **Tea** | Green |
| 7:30-8:15 | Swim | |
## Afternoon (3:00-5:00 PM)
| Task | Start | End |
|---|---|---|
| Piano | 3:00 PM | 3:15 PM |
| Errands | 4:00 PM | 5:00 PM |
"""),
    "one table": (SPANNING, """
| Block | Time | Task |
|---|---|---|
| Morning | 07:00-07:15 | Tea |
| | 07:30-08:15 | Swim |
| Afternoon | 15:00-15:15 | Piano |
| Afternoon | 16:00-17:00 | Errands |
"""),
    "a fenced checklist": (TIMED, """
Sure! Here it is:
```markdown
## 7:00 AM - 9:00 AM: Morning
- [x] Tea - 7:00-7:15 AM
- [ ] Swim, 7:30-8:15 AM
## 3:00 PM - 5:00 PM: Afternoon
- [ ] [3:00-3:15] Piano
- [ ] **Errands**: 4:00-5:00 PM
```
"""),
    "remarks among timed tasks": (TIMED, """
### Morning (7:00-9:00 AM)
- **Mood:** Unhurried
- **7:00-7:15 AM** **Tea**
- **7:30-8:15 AM**: *Swim* - twenty lengths
### Afternoon (3:00-5:00 PM)
- **Mood:** Brisk
- **3:00-3:15 PM** Piano
- **4:00-5:00 PM** Errands

**Before You Go:**
- Pack a bag
"""),
    "untimed tasks with reasons": (UNTIMED, """
PLAN FOR TODAY

1. Morning (7:00 AM - 9:00 AM)
   - Task: Tea
     Reasoning: It is warm.
   - Task: Swim
     Reasoning: It wakes you.

2. Afternoon (3:00 PM - 5:00 PM)
   - Task: Piano
   - Reasoning: Little and often.
   - Task: Errands
   - Reasoning: The shops are quiet.
"""),
    "untimed tasks with details": (UNTIMED, """
# Evening person's routine
**Morning (7:00-9:00 AM):** A slow start.
- **Tea:** Brew it by 7:10 AM.
- **Swim**
  - Twenty lengths
  - Then a shower

**Afternoon (3:00-5:00 PM):** Get things done.
- **Piano:** Scales.
- **Errands:** The parcel.
"""),
    "bullets that are not indented": (UNTIMED, """
1. Morning: 7:00 AM - 9:00 AM
- Tea
- Swim

2. Afternoon: 3:00 PM - 5:00 PM
  - Piano
  - Errands
"""),
    "no blank lines": (TIMED, """
**Morning (7:00-9:00 AM)**
- **Tasks:**
  - 7:00-7:15 Tea
  - 7:30-8:15 Swim
- **Behavioral Connection:** You like water.
**Afternoon (3:00-5:00 PM)**
- 3:00-3:15 Piano
- 4:00-5:00 Errands
**Tips for the morning**
- Pack a bag
"""),
    "plain headings with a time line": (UNTIMED, """
Morning
Time range: 7:00 AM - 9:00 AM
Tasks:
1. Tea
   Reasoning: It is warm.
2. Swim

Afternoon
Time range: 3:00 PM - 5:00 PM
Tasks:
1. Piano
2. Errands

This plan suits you.
"""),
    "a bare time below the heading": (UNTIMED, """
## Morning
**7:00 AM - 9:00 AM**
- Tea
- Swim
## Afternoon
*3-5 PM*
- Piano
- Errands
"""),
    "JSON keyed by number and by time": ([UNTIMED[0], TIMED[1]], json.dumps({
        "morning": {"time": "7:00-9:00", "task_1": {"task_description": "Tea"}, "task_2": "Swim"},
        "afternoon": {"3:00-3:15 PM": "Piano", "4:00-5:00 PM": {"activity": "Errands"}},
    })),
    "no times at all": (NO_TIMES, """
# Routine
## Morning
- Tea
- Swim
## Afternoon
- Piano
- Errands
## Weekly goals
- Swim three times
"""),
    "one list": (
        [
            "Saturday 7:00-13:15: Tea 7:00-7:30, Morning swim 7:30-12:00, Lunch 12:00-13:00, "
            "Nap 13:00-13:15"
        ],
        """
# Saturday
- 7:00 Tea
- 7:30 Morning swim
  - Take goggles
- noon: Lunch
- 1:00 Nap
""",
    ),
    "a night shift": (
        [
            "Clock in 22:00-25:00: Handover 22:00-22:30, Rounds 23:30-24:30",
            "Quiet hours 25:00-30:00: Soup 26:00-26:30, Charts 29:00-30:00",
        ],
        """
## Clock in (10 PM - 1 AM)
- 10:00-10:30 Handover
- 11:30-12:30 Rounds
## Quiet hours (1 AM - 6 AM)
- 2:00-2:30 Soup
- 5:00-6:00 Charts
""",
    ),
    "JSON in a fence, in camel case": (TIMED, """
Here is the plan {as promised}:
```json
{"plan": {"timeBlocks": [
  {"name": "Morning", "startTime": "7am", "endTime": "9am", "activities": [
    {"name": "Tea", "time": "7:00-7:15"}, {"name": "Swim", "start": "07:30:00", "duration": 45}]},
  {"name": "Afternoon (3-5 PM)", "activities": [
    "3:00-3:15 PM: Piano",
    {"activity": "Errands", "start": "2027-01-11T16:00:00+01:00", "end": "2027-01-11T17:00:00Z"}]}
]}}
```
"""),
    "flat JSON linked by id, name and time": (TIMED, json.dumps({
        "time_blocks": [
            {"id": 7, "block_title": "Morning", "time_range": "7:00 AM - 9:00 AM"},
            {"id": 8, "block_title": "Afternoon", "time_range": "3:00 - 5:00 PM"},
        ],
        "plan_items": [
            {"title": "Tea", "time_block_id": 7, "scheduled_time": "07:00",
             "scheduled_end_time": "07:15"},
            {"title": "Swim", "time_block": "morning", "scheduled_time": "07:30",
             "estimated_duration_minutes": 45},
            {"title": "Piano", "scheduled_time": "15:00",
             "scheduled_end_time": "15:15"},
            {"title": "Errands", "time_block": "Later", "scheduled_time": "16:00",
             "scheduled_end_time": "17:00"},
        ],
    })),
    "keyed JSON, sorted by key": (UNTIMED, json.dumps({"routine": {
        "afternoon": {"time_range": "3:00-5:00", "tasks": [{"task": "Piano"}, {"task": "Errands"}]},
        "morning": {"time_range": "7:00-9:00", "tasks": ["Tea", "Swim"]},
    }})),
    "keyed lists": (NO_TIMES, json.dumps(
        {"morning": ["Tea", "Swim"], "afternoon": ["Piano", "Errands"], "tips": ["Smile"]}
    )),
    "Markdown inside a stored row": (NO_TIMES, json.dumps(
        {"row": {"content": "## Morning\n- Tea\n- Swim\n## Afternoon\n- Piano\n- Errands"}}
    )),
    "a table with section rows": (SPANNING, """
| Time | Activity |
|---|---|
| **Morning** | |
| 7:00-7:15 AM | Tea |
| 7:30-8:15 AM | Swim<br>Twenty lengths |
| **Afternoon** | |
| 3:00-3:15 PM | Piano |
| 4:00-5:00 PM | Errands |
"""),
    "a table with a row for each block": (UNTIMED, """
| Block | Time | Tasks |
|---|---|---|
| Morning | 7:00-9:00 AM | - Tea<br>- Swim |
| Afternoon | 3:00-5:00 PM | • Piano <br/> • Errands |
"""),
    "timed headings over prose": (["Day 7:00-13:00: Wake up 7:00-7:30, Lunch 12:00-13:00"], """
### 07:00 - 07:30 | Wake up
Open the curtains.
### 12:00 - 13:00 | Lunch
Leave the desk.
"""),
    "a subtitle with the time and zone": (TIMED, """
**Block 1: Morning**
*7:00 AM – 9:00 AM | Zone: Maintenance*
- Task 1: Tea (7:00 AM – 7:15 AM)
- **Swim** (outdoors, 7:30-8:15 AM)

**Block 2: Afternoon**
*3:00 PM – 5:00 PM | Zone: Peak*
- 3:00-3:15 PM → Piano
- 4:00 PM onwards: Errands
"""),
    "ticks and a closing remark": (UNTIMED, """
#### 7:00–9:00 AM — Morning
✅ Tea
✅ Swim
#### 3:00–5:00 PM — Afternoon
✅ Piano
✅ Errands

Tell me what to change!
"""),
    "thinking and a snippet before the plan": (NO_TIMES, """<think>
- 5:00 AM: too early
</think>
Log each task as {"done": ...} tonight.
## Morning
- Tea
- Swim
## Afternoon
- Piano
- Errands
"""),
    "JSON with comments and trailing commas": (["Morning: Tea, Swim // [far,]"], """
{"time_blocks": [ // "one" for now
  {"block_name": "Morning", "tasks": ["Tea", "Swim // [far,]",], // enough
  },
]}
"""),
    "table rows, linked by their number": (UNTIMED, json.dumps({
        "time_blocks": [
            {"block_title": "Morning (07:00 AM - 09:00 AM): Start", "time_range": "07:00-09:00"},
            {"block_title": "Afternoon (03:00 PM - 05:00 PM)", "time_range": "15:00-17:00"},
        ],
        "plan_items": [
            {"task_title": "Tea", "time_block_id": 1},
            {"task_title": "Swim", "time_block": "Morning (07:00 AM - 09:00 AM): Start"},
            {"task_title": "Piano", "time_block_id": "a1b2_block_2"},
            {"task_title": "Errands", "time_block": "Afternoon"},
        ],
    })),
}  # fmt: skip


@pytest.mark.parametrize(
    "saved",
    [{}, {ord("\n"): "\r\n", ord(" "): "\xa0", ord("#"): "\x1b[1m#"}],
    ids=["clean", "pasted"],
)
@pytest.mark.parametrize("shape", SHAPES)
def test_reads_the_blocks_and_tasks(shape, saved):
    expected, text = SHAPES[shape]
    assert outline(text.translate(saved)) == expected
