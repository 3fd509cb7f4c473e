from datetime import time

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from routines.catalog.shipped import load_activities_v1
from routines.constraints.shipped import load_term_groups_v1

ARCHETYPES = [
    (
        "Foundation Builder",
        "basics",
        "They are new to routines. Keep to small, easy habits: regular meals, water, a walk, a "
        "steady bedtime. One step a task, plain words, no equipment.",
    ),
    (
        "Resilience Rebuilder",
        "recovery",
        "They are recovering from stress or exhaustion. Protect their energy: gentle movement, "
        "real breaks, short spells of work and an early, calm evening. Never push.",
    ),
    (
        "Connected Explorer",
        "meaning and people",
        "People and curiosity keep them going. Include shared meals, a call or a meeting with "
        "someone they like, time outdoors, and something new or creative.",
    ),
    (
        "Systematic Improver",
        "consistency",
        "They like structure and steady progress. Give repeatable routines with clear amounts, "
        "one thing to track, and a short review at the end of the day.",
    ),
    (
        "Transformation Seeker",
        "change",
        "They want a real change. Include one stretching challenge, practice of a new habit or "
        "skill, and a moment to notice progress. Keep the rest achievable.",
    ),
    (
        "Peak Performer",
        "optimisation",
        "They want their best output. Give long, protected spells of deep work, structured "
        "training and well-timed meals, and plan recovery as carefully as effort.",
    ),
]

LAYOUTS: dict[str, list[tuple[str, str, time | None]]] = {
    "Three-part day": [
        ("Get Going", "maintenance", None),
        ("Main Effort", "peak", None),
        ("Wind Down", "recovery", None),
    ],
    "Office day": [
        ("Before Work", "maintenance", None),
        ("Morning Work", "peak", time(9)),
        ("Lunch Break", "recovery", time(12, 30)),
        ("Afternoon Work", "maintenance", time(13, 30)),
        ("After Work", "maintenance", time(17, 30)),
        ("Wind Down", "recovery", None),
    ],
    "Night shift": [
        ("Before the Shift", "maintenance", None),
        ("Early Shift", "peak", time(22)),
        ("Night Break", "recovery", time(2)),
        ("Late Shift", "maintenance", time(3)),
        ("Wind Down", "recovery", time(6)),
    ],
}


def load(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for position, (name, focus, guidance) in enumerate(ARCHETYPES):
        apps.get_model("routines", "Archetype").objects.create(
            name=name, focus=focus, guidance=guidance, is_default=position == 0
        )
    for name, blocks in LAYOUTS.items():
        layout = apps.get_model("routines", "Layout").objects.create(name=name)
        for position, (block, zone, start) in enumerate(blocks, 1):
            layout.blocks.create(position=position, name=block, zone_type=zone, start_time=start)


class Migration(migrations.Migration):
    dependencies = [("routines", "0001_initial")]
    operations = [
        migrations.RunPython(load, migrations.RunPython.noop),
        migrations.RunPython(load_activities_v1, migrations.RunPython.noop),
        migrations.RunPython(load_term_groups_v1, migrations.RunPython.noop),
    ]
