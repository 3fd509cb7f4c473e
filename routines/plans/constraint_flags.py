"""Marking the tasks that break a constraint."""

from routines.constraints import member_limits
from routines.constraints.check import Breach, Checker
from routines.constraints.member_limits import MemberLimits
from routines.models import Activity
from routines.plans.state import Flag, PlanState


def flag_tasks(state: PlanState, checker: Checker | MemberLimits) -> None:
    """Set the flags of every task. A checked-in task is over, so it gets none."""
    if isinstance(checker, MemberLimits):
        for task in state.tasks():
            found = [] if task.status else checker.breaches(task, state.tz)
            task.flags = [_flag(task.title, each) for each in found]
        return
    slugs = {task.activity for task in state.tasks() if task.activity and checker.constraints}
    tags = dict(Activity.objects.filter(slug__in=slugs).values_list("slug", "tags"))
    for task in state.tasks():
        text = f"{task.title}\n{task.description}"
        breaches = [] if task.status else checker.breaches(text, tags.get(task.activity, ()))
        task.flags = [_flag(task.title, breach) for breach in breaches]


def _flag(title: str, breach: Breach | member_limits.Breach) -> Flag:
    return Flag(
        fact_id=int(breach.constraint.id),
        constraint=str(breach.constraint),
        group=breach.group,
        term=breach.term,
        message=f"“{title}” {breach}.",
    )
