"""A member's progress as charts, their week as a page to print, and a drop-off's next step."""

from datetime import date, timedelta

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone

from holistic.accounts.models import Member
from holistic.alerts.models import Alert
from holistic.alerts.sources import Details, alert_source
from holistic.staff.charts import Chart, LineChart
from holistic.staff.panels import MEMBER_URLS
from holistic.staff.views import staff_page, staff_path
from routines.admin.life.enrolments import stage_of
from routines.admin.member_panels import CHECK_INS
from routines.profiles.current_day import current_day
from routines.progress.drop_off import SOURCE
from routines.progress.summary import monday_of, progress_of
from routines.timing.local_time import YEARS

NEEDS = ["routines.view_plan", "routines.view_sleep", "routines.view_measurement"]
SPANS = ("4", "8", "13", "26", "52")
WEEK = timedelta(weeks=1)


def _progress(request: HttpRequest, member_id: int) -> HttpResponse:
    member, now = get_object_or_404(Member, pk=member_id), timezone.now()
    asked, today = request.GET.get("weeks"), current_day(member, now)
    is_new = not member.plans.filter(date__lt=monday_of(today) - 3 * WEEK).exists()
    span = asked if asked in SPANS else "4" if is_new else "13"
    progress = progress_of(member, now, monday_of(today) - (int(span) - 1) * WEEK, today)
    edges, weeks = (progress.start, progress.end), progress.weeks
    done = {w.date: [w.completed, w.partial, w.skipped, w.unanswered] for w in weeks}
    ratings = [(week.date, week.rating) for week in weeks if week.rating]
    sleep = [(d.date, round(d.sleep_minutes / 60, 1)) for d in progress.days if d.sleep_minutes]
    context = {
        "opts": Member._meta,
        "member": member,
        "progress": progress,
        "spans": SPANS,
        "span": span,
        "adherence": Chart("Tasks by week and check-in", CHECK_INS, done, "Week of"),
        "ratings": LineChart("Mean rating", ratings, *edges, covers=(1, 5), period="Week of"),
        "sleep": LineChart("Hours of sleep", sleep, *edges),
        "measured": [
            (each, LineChart(each.kind, [(v.date, v.value) for v in each.values], *edges))
            for each in progress.measurements
        ],
    }
    return staff_page(request, "routines/progress/page.html", f"{member}: progress", context)


def _summary(request: HttpRequest, member_id: int, day: str) -> HttpResponse:
    member, now = get_object_or_404(Member, pk=member_id), timezone.now()
    try:
        monday = monday_of(date.fromisoformat(day))
    except ValueError:
        raise Http404 from None
    if monday.year not in YEARS:
        raise Http404
    week, before = (
        progress_of(member, now, first, first + timedelta(6)) for first in (monday, monday - WEEK)
    )
    enrolments = member.enrolments.filter(start__lte=week.end, end__gte=monday)
    context = {
        "member": member,
        "week": week,
        "before": before,
        "next": monday + WEEK,
        "programmes": [
            (each.programme, stage_of(each, max(each.start, min(each.end, week.end, week.today))))
            for each in enrolments.select_related("programme").order_by("start")
            if each.start <= each.end
        ],
        "commitments": [
            (each, [each.statuses.get(day.date) for day in week.days]) for each in week.commitments
        ],
        "measured": [(each, each.latest_of(before.measurements)) for each in week.measurements],
    }
    return render(request, "routines/progress/summary.html", context)


MEMBER_URLS.extend(
    [
        staff_path("<int:member_id>/progress/", _progress, name="routines_progress", get=NEEDS),
        staff_path("<int:member_id>/summary/<day>/", _summary, name="routines_summary", get=NEEDS),
    ]
)


@alert_source(SOURCE, permission="inbox.add_inboxmessage")
def drop_off_details(request: HttpRequest, alerts: list[Alert]) -> dict[str, Details]:
    pages = {alert.source_id: reverse("admin:member", args=[alert.member_id]) for alert in alerts}
    return {pk: Details(action="Write to them", url=f"{page}#inbox") for pk, page in pages.items()}
