"""Marking the tasks that break a constraint."""

from routines.constraints.check import Breach, Checker
from routines.models import Activity
from routines.plans.state import Flag, PlanState


def flag_tasks(state: PlanState, checker: Checker) -> None:
    """Set the flags of every task. A checked-in task is over, so it gets none."""
    slugs = {task.activity for task in state.tasks() if task.activity and checker.constraints}
    tags = dict(Activity.objects.filter(slug__in=slugs).values_list("slug", "tags"))
    for task in state.tasks():
        text = f"{task.title}\n{task.description}"
        breaches = [] if task.status else checker.breaches(text, tags.get(task.activity, ()))
        task.flags = [_flag(task.title, breach) for breach in breaches]


def _flag(title: str, breach: Breach) -> Flag:
    return Flag(
        fact_id=int(breach.constraint.id),
        constraint=str(breach.constraint),
        group=breach.group,
        term=breach.term,
        message=f"“{title}” {breach}.",
    )
