from typing import Any

import django.db.models.deletion
import django.db.models.functions.text
from django.db import migrations, models

from routines.constraints.shipped import term_groups_v1, terms_v1

Row = dict[str, Any]

# The term that stands for each shipped group, where its name differs.
FOODS = {
    "Peanuts": "peanut",
    "Tree nuts": "tree nut",
    "Eggs": "egg",
    "Sulphites": "sulphite",
    "Starchy food": "starch",
}
# For a group about the body: that term, and what the group's words count as.
BODY = {
    "Knee": ("knee injury", "knee"),
    "Hip": ("hip injury", "hip"),
    "Back": ("back injury", "back"),
    "Shoulder": ("shoulder injury", "shoulder"),
    "Neck": ("neck injury", "neck"),
    "Ankle": ("ankle injury", "ankle"),
    "Wrist": ("wrist injury", "wrist"),
    "High impact": ("low impact", "impact"),
    "Weight bearing": ("seated only", "standing"),
    "Hard exercise": ("hard exercise", "hard exercise"),
}


def load_terms(apps: Any, schema_editor: Any = None) -> None:
    groups = apps.get_model("routines", "TermGroup").objects.order_by("pk").values()
    model = apps.get_model("routines", "Term")
    model.objects.bulk_create(model(**row) for row in terms_with(list(groups)))


def terms_with(groups: list[Row]) -> list[Row]:
    """The shipped terms, with all that staff added to the groups. What they loosened is noted."""
    rows = {row["name"]: row for row in terms_v1()}
    shipped = {group["name"]: group for group in term_groups_v1()}
    for group in groups:
        old = shipped.get(group["name"], {})
        added = {
            field: [word for word in group[field] if word not in old.get(field, ())]
            for field in ("named_by", "terms", "exceptions", "tags")
        }
        row, kind, family = _row_for(group, rows, is_shipped=bool(old))
        left = {
            "allowed": added["exceptions"],
            "had the tags": added["tags"],
            "left out": [word for word in old.get("terms", ()) if word not in group["terms"]],
        }
        if group["is_active"]:
            row["other_names"] += added["named_by"]
            for word in added["terms"]:
                term = _find(word, rows, kind) or _add(word, rows, kind)
                if term is not row and family not in term["counts_as"]:
                    term["counts_as"].append(family)
        else:
            left["was switched off, with the words"] = [*group["named_by"], *group["terms"]]
        for verb, words in left.items():
            if words:
                note = f"The term group “{group['name']}” {verb}: {', '.join(words)}.\n"
                row["note"] = row.get("note", "") + note
    return list(rows.values())


def _row_for(group: Row, rows: dict[str, Row], *, is_shipped: bool) -> tuple[Row, str, str]:
    """The group's term, the kind of its words, and what they count as."""
    name = group["name"]
    if is_shipped and name in BODY:
        return rows[BODY[name][0]], "movement", BODY[name][1]
    if is_shipped:
        row = rows[FOODS.get(name, name.lower())]
        return row, "food", row["name"]
    kinds = [k for k in ("food", "movement") if any(_find(w, rows, k) for w in group["terms"])]
    kind = kinds[0] if kinds else "food"
    row = _find(name, rows, kind) or _add(name, rows, kind)
    if kind == "movement":
        row["avoid_strains"].append(row["name"])
    if len(kinds) != 1 or not group["is_active"]:
        # It may be about food or the body, so a person must say.
        row |= {"needs_review": True, "max_effort": row["max_effort"] or "light"}
    return row, kind, row["name"]


def _find(word: str, rows: dict[str, Row], kind: str) -> Row | None:
    forms = {word.lower(), word.lower().removesuffix("s"), word.lower().removesuffix("es")}
    same = (row for row in rows.values() if row["kind"] == kind)
    return next((row for row in same if forms & {row["name"], *row["other_names"]}), None)


def _add(word: str, rows: dict[str, Row], kind: str) -> Row:
    name = word.lower()[:60]
    while name in rows:
        name = f"{name}+"
    lists: Row = {"counts_as": [], "avoid_foods": [], "avoid_strains": []}
    others = [] if name == word.lower() else [word.lower()]
    rows[name] = {"name": name, "kind": kind, "max_effort": "", "other_names": others, **lists}
    return rows[name]


def queue_recheck(apps: Any, schema_editor: Any = None) -> None:
    """Existing constraints have their limits at once. The job raises alerts and refits plans."""
    if apps.get_model("memory", "Fact").objects.exists():
        apps.get_model("jobs", "Job").objects.create(
            kind="routines.recheck_constraints",
            queue="default",
            lane="routines:recheck",
            requested_by={"kind": "system", "name": "Holistic", "member_id": None, "ref": ""},
            input={},
        )


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0003_drop_used_inputs"),
        ("memory", "0004_facts_that_bind"),
        ("routines", "0015_more_activities"),
    ]

    operations = [
        migrations.CreateModel(
            name="ConstraintReview",
            fields=[
                (
                    "fact",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="review",
                        serialize=False,
                        to="memory.fact",
                    ),
                ),
                ("staff_limits", models.JSONField(blank=True, null=True)),
                ("member_limits", models.JSONField(blank=True, null=True)),
                ("proposed_limits", models.JSONField(blank=True, null=True)),
                (
                    "is_outdated",
                    models.BooleanField(
                        default=False,
                        help_text="The constraint's words changed after a person set its limits.",
                    ),
                ),
                (
                    "is_due",
                    models.BooleanField(
                        default=False, help_text="Staff have been asked to review it."
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Term",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=80)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("food", "Food"),
                            ("movement", "Movement"),
                            ("diet", "Diet"),
                            ("injury", "Injury"),
                            ("condition", "Condition"),
                            ("harmless", "Harmless"),
                        ],
                        max_length=20,
                    ),
                ),
                ("other_names", models.JSONField(blank=True, default=list)),
                ("counts_as", models.JSONField(blank=True, default=list)),
                (
                    "avoid_foods",
                    models.JSONField(blank=True, default=list, verbose_name="foods to avoid"),
                ),
                (
                    "max_effort",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("none", "None"),
                            ("light", "Light"),
                            ("moderate", "Moderate"),
                            ("hard", "Hard"),
                        ],
                        max_length=20,
                        verbose_name="highest effort",
                    ),
                ),
                (
                    "avoid_strains",
                    models.JSONField(blank=True, default=list, verbose_name="strains to avoid"),
                ),
                (
                    "needs_review",
                    models.BooleanField(
                        default=False,
                        help_text="A constraint that names it always goes to a person.",
                    ),
                ),
                ("note", models.TextField(blank=True, max_length=5000)),
                ("updated_at", models.DateTimeField(auto_now=True)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.AlterModelOptions(
            name="memberconstraint",
            options={"default_permissions": ["view", "change"], "verbose_name": "constraint"},
        ),
        migrations.AddConstraint(
            model_name="term",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("name"),
                name="term_name_unique",
                violation_error_message="A term with this name already exists.",
            ),
        ),
        migrations.RunPython(load_terms, migrations.RunPython.noop),
        migrations.DeleteModel(
            name="TermGroup",
        ),
        migrations.RunPython(queue_recheck, migrations.RunPython.noop),
    ]
