from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse

from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.database.batches import write_in_batches
from holistic.staff.handovers import lapsed_panel
from holistic.staff.pages import EditAdmin
from holistic.staff.panels import HOME
from routines.admin.event_form import CORRECTED, EventForm
from routines.admin.local_time_fields import local_text
from routines.calendars.editing import add_event, change_event, delete_events
from routines.calendars.feed_address import issue_secret
from routines.calendars.queries import Occurrence, first_occurrence
from routines.models import CalendarEvent, CalendarFeed

DELETED_AT_ONCE = 50


@admin.register(CalendarEvent)
class CalendarEventAdmin(EditAdmin):
    form = EventForm
    list_display = ["__str__", "member", "starts", "ends", "kind", "repeats", "busy", "origin"]
    list_filter = ["is_all_day", "source"]
    list_select_related = ["member", "subscription"]
    search_fields = ["summary", "member__user_id", "member__name"]
    autocomplete_fields = ["member"]
    ordering = ["-starts_at"]

    def get_fields(self, request: HttpRequest, obj: CalendarEvent | None = None) -> list[str]:
        entered = ["member", "summary", "start", "end", "all_day", "rrule", *CORRECTED]
        if obj is None:
            return entered
        if not self.has_change_permission(request, obj):
            return self.get_readonly_fields(request, obj)
        shown = self.get_readonly_fields(request, obj)
        return [*entered, *shown[1:]] if obj.can_be_rewritten else [*shown, *CORRECTED]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        if obj is None:
            return []
        if obj.can_be_rewritten and self.has_change_permission(request, obj):
            return ["member", "read_as", "origin"]
        return ["member", "summary", "starts", "ends", "rule", "read_as", "origin"]

    @admin.display(ordering="starts_at")
    def starts(self, event: CalendarEvent) -> str:
        return local_text(_first(event).start, event.member)

    @admin.display(ordering="ends_at")
    def ends(self, event: CalendarEvent) -> str:
        return local_text(_first(event).end, event.member)

    def kind(self, event: CalendarEvent) -> str:
        return _first(event).kind.capitalize()

    @admin.display(boolean=True)
    def repeats(self, event: CalendarEvent) -> bool:
        return bool(event.recurrence)

    @admin.display(description="Repeats")
    def rule(self, event: CalendarEvent) -> str:
        return event.rrule or ("On listed dates" if event.recurrence else "No")

    @admin.display(boolean=True)
    def busy(self, event: CalendarEvent) -> bool:
        return _first(event).is_busy

    @admin.display(description="Planned as")
    def read_as(self, event: CalendarEvent) -> str:
        state = "busy" if self.busy(event) else "free"
        return f"{self.kind(event)}, {state}, from {self.starts(event)}"

    @admin.display(description="From")
    def origin(self, event: CalendarEvent) -> str:
        return event.calendar or event.get_source_display()

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        return lookup == "subscription__id__exact" or super().lookup_allowed(lookup, value, request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        is_subscribed = obj is not None and obj.subscription_id
        return not is_subscribed and super().has_delete_permission(request, obj)

    def save_model(self, request: HttpRequest, obj: CalendarEvent, form: Any, change: bool) -> None:
        if change:
            change_event(member=obj.member, event_id=obj.id, **form.entered())
        else:
            obj.pk = add_event(member=obj.member, **form.entered()).pk

    def delete_model(self, request: HttpRequest, obj: CalendarEvent) -> None:
        delete_events(member=obj.member, ids=[obj.id])

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[CalendarEvent]) -> None:
        for member in Member.objects.filter(pk__in=queryset.values("member")):
            write_in_batches(
                list(queryset.filter(member=member).values_list("id", flat=True)),
                partial(_delete_those_left, member),
                size=DELETED_AT_ONCE,
                writing=partial(member_transaction, member),
            )


def _first(event: CalendarEvent) -> Occurrence:
    return first_occurrence(event, event.member.zone)


def _delete_those_left(member: Member, ids: list[UUID]) -> None:
    left = CalendarEvent.objects.filter(member=member, id__in=ids)
    delete_events(member=member, ids=list(left.values_list("id", flat=True)))


@HOME.add("staff/lapsed.html", permission="routines.add_calendarfeed", order=7)
def lapsed_feeds(request: HttpRequest, now: datetime) -> dict[str, Any] | None:
    feeds, renew = CalendarFeed.objects.all(), "admin:routines_calendarfeed_add"
    return lapsed_panel(request, feeds, "calendar feed", renew)


class FeedForm(forms.ModelForm[CalendarFeed]):
    def validate_unique(self) -> None:
        """A member's new address replaces their old one."""


@admin.register(CalendarFeed)
class CalendarFeedAdmin(EditAdmin):
    """Adding a feed issues or replaces its address, and deleting it revokes the address."""

    form = FeedForm
    list_display = ["member", "issued_at"]
    list_select_related = ["member"]
    search_fields = ["member__user_id", "member__name"]
    autocomplete_fields = ["member"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: CalendarFeed, form: Any, change: bool) -> None:
        secret = issue_secret(member=obj.member, made_by_id=request.user.pk)
        request.META["holistic.feed_secret"] = secret
        obj.pk = CalendarFeed.objects.get(member=obj.member).pk

    def response_add(
        self, request: HttpRequest, obj: CalendarFeed, post_url_continue: str | None = None
    ) -> HttpResponse:
        address = reverse("secret-feed", args=[request.META["holistic.feed_secret"]])
        context = {
            **self.admin_site.each_context(request),
            "title": str(obj),
            "address": request.build_absolute_uri(address),
        }
        return TemplateResponse(request, "admin/routines/new_feed.html", context)
