from datetime import date, datetime, time, timedelta
from functools import partial
from typing import Any

from django.contrib import admin
from django.core.cache import cache
from django.db.models import Count, Q, QuerySet, Sum
from django.http import HttpRequest
from django.utils import timezone

from holistic.llm.models import ModelCall
from holistic.llm.work import models_in_use
from holistic.staff.charts import Chart, fortnight_to
from holistic.staff.pages import ReadOnlyAdmin
from holistic.staff.panels import HOME, OPERATIONS
from holistic.staff.reach import in_caseload, is_limited

PAST_DAY_CACHE_SECONDS = 3600


# It is on Home too for whoever set the server up, since that is the first page that they see.
@HOME.add("staff/no_model.html", permission="accounts.add_apikey", order=90)
@OPERATIONS.add("staff/no_model.html", permission="llm.view_modelcall", order=0)
def no_model(request: HttpRequest, now: datetime) -> dict[str, Any] | None:
    return None if models_in_use() else {}


@OPERATIONS.add("staff/usage.html", permission="llm.view_modelcall", order=60)
def usage(request: HttpRequest, now: datetime) -> dict[str, Any]:
    days = fortnight_to(timezone.localdate(now))
    calls = in_caseload(request, ModelCall.objects.all())
    whose = request.user.pk if is_limited(request) else "all"
    # A busy fortnight has millions of calls, and only today's are still coming in.
    totals = [
        cache.get_or_set(
            f"usage:{whose}:{day}", partial(_totals, calls, day), PAST_DAY_CACHE_SECONDS
        )
        or {}
        for day in days[:-1]
    ] + [_totals(calls, days[-1])]

    def chart(title: str, **tones: str) -> Chart:
        values = {
            day: [each[name] for name in tones] for day, each in zip(days, totals, strict=True)
        }
        return Chart(title, {name.capitalize(): tone for name, tone in tones.items()}, values)

    return {
        "calls": chart("Model calls by day", answered="main", failed="bad"),
        "tokens": chart("Tokens by day", input="main", output="second"),
        "model": ", ".join(models_in_use()),
    }


def _totals(calls: QuerySet[ModelCall], day: date) -> dict[str, int]:
    start, end = (
        timezone.make_aware(datetime.combine(each, time())) for each in (day, day + timedelta(1))
    )
    return calls.filter(created_at__gte=start, created_at__lt=end).aggregate(
        answered=Count("pk", filter=Q(outcome="ok")),
        failed=Count("pk", filter=~Q(outcome="ok")),
        input=Sum("input_tokens", default=0),
        output=Sum("output_tokens", default=0),
    )


@admin.register(ModelCall)
class ModelCallAdmin(ReadOnlyAdmin):
    shows_health_data = False
    list_display = [
        "created_at",
        "purpose",
        "outcome",
        "model",
        "input_tokens",
        "output_tokens",
        "seconds",
        "member",
    ]
    list_filter = ["outcome", "purpose"]
    list_select_related = ["member"]
    search_fields = ["purpose", "member__user_id"]
    ordering = ["-created_at"]
    show_full_result_count = False
