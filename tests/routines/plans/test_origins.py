"""Tasks and revisions from before tasks had an origin are given the same one."""

from importlib import import_module

import pytest
from django.apps import apps

from routines.models import Plan, PlanItem
from routines.plans.model_mapping import plan_state
from routines.plans.state import PlanState


@pytest.mark.parametrize("source", ["model", "import"])
def test_rows_and_revisions_agree(api, plan, at, source):
    api.patch(at(6), {"title": "Breakfast: oats", "task_type": "nutrition"})
    api.patch(at(7), {"title": "Call Mum"})
    api.patch(at(8), {"is_pinned": True})
    Plan.objects.update(source=source, raw_reply='["Breakfast: oats", "At 8"]')
    import_module("routines.migrations.0011_task_origins").give_origins(apps, None)

    rows = list(PlanItem.objects.order_by("starts_at").values_list("origin", flat=True))
    expected = ["meal", "added", *["suggestion"] * 13] if source == "model" else ["import"] * 15
    without = {"blocks": {"__all__": {"tasks": {"__all__": {"origin"}}}}}
    revision = PlanState.model_validate(plan_state(Plan.objects.get()).model_dump(exclude=without))
    assert rows == [task.origin for task in revision.tasks()] == expected
