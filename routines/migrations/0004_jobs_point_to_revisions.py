"""A plan job's copy of its plans becomes the ids of the revisions that it copied."""

from typing import Any

from django.db import migrations


def point_to_revisions(apps: Any, schema_editor: Any) -> None:
    revisions = apps.get_model("routines", "PlanRevision").objects
    jobs = apps.get_model("jobs", "Job").objects
    done = jobs.filter(kind__in=["routines.generate", "routines.import_plan"], status="succeeded")
    for pk in list(done.values_list("pk", flat=True)):
        job = jobs.get(pk=pk)
        plans = job.reference.get("days", [job.reference])
        # A revision made after the job belongs to a later plan for the same day.
        then = revisions.filter(created_at__lte=job.finished_at).values_list("pk", flat=True)
        ids = [
            revision
            for plan in plans
            for revision in then.filter(plan=plan["analysis_id"], number=plan["revision"])
        ]
        jobs.filter(pk=pk).update(reference={"revisions": ids, "days": len(plans)})


class Migration(migrations.Migration):
    dependencies = [
        ("routines", "0003_constraints_and_readiness"),
        ("jobs", "0003_drop_used_inputs"),
    ]

    operations = [migrations.RunPython(point_to_revisions, migrations.RunPython.noop)]
