"""Which tasks count when a member is judged by what they did."""

from django.db.models import F, QuerySet
from django.db.models.functions import TruncDate

from holistic.accounts.models import Member
from routines.common.choices import Origin
from routines.models import PlanItem


def counted_tasks(member: Member) -> QuerySet[PlanItem]:
    """A task that was imported after its day counts only if someone has checked it in since."""
    tasks = PlanItem.objects.filter(plan__member=member)
    return tasks.alias(added_on=TruncDate("created_at", tzinfo=member.zone)).exclude(
        origin=Origin.IMPORT, check_in_status="", added_on__gt=F("plan__date")
    )
