"""What an alert about a clash shows: the plan's own warning, and the way to that day."""

from django.http import HttpRequest
from django.urls import reverse

from holistic.alerts.models import Alert
from holistic.alerts.sources import Details, alert_source
from routines.models import Plan
from routines.planning.clash_alerts import SOURCE, key_of
from routines.plans.state import FitWarning


@alert_source(SOURCE, permission="routines.view_plan")
def clash_details(request: HttpRequest, alerts: list[Alert]) -> dict[str, Details]:
    keys = {(alert.source_id, alert.key) for alert in alerts}
    details = {}
    for plan in Plan.objects.filter(pk__in={pk for pk, _ in keys}).only(
        "member", "date", "fit_warnings"
    ):
        warnings = map(FitWarning.model_validate, plan.fit_warnings)
        quote = " ".join(each.message for each in warnings if (str(plan.pk), key_of(each)) in keys)
        address = reverse("admin:routines_day", args=[plan.member_id, plan.date])
        details[str(plan.pk)] = Details(quote, "Open the day", address)
    return details
