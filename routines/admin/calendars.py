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
from holistic.errors import Invalid
from holistic.staff.pages import EditAdmin
from routines.admin.local_time_fields import LocalTimesForm, local_text
from routines.calendars.editing import add_event, delete_events, event_span
from routines.calendars.feed_address import issue_secret
from routines.calendars.queries import first_occurrence
from routines.models import CalendarEvent, CalendarFeed

DELETED_AT_ONCE = 50


class EventForm(LocalTimesForm):
    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors:
            try:
                event_span(data["start"], data["end"], data["member"].zone)
            except Invalid as problem:
                raise forms.ValidationError(problem.errors) from None
        return data


@admin.register(CalendarEvent)
class CalendarEventAdmin(EditAdmin):
    """An imported event is changed in its own calendar and imported again."""

    form = EventForm
    list_display = ["__str__", "member", "starts", "ends", "repeats", "is_busy", "source"]
    list_filter = ["is_busy", "is_all_day", "source"]
    list_select_related = ["member"]
    search_fields = ["summary", "member__user_id", "member__name"]
    autocomplete_fields = ["member"]
    ordering = ["-starts_at"]

    def get_fields(self, request: HttpRequest, obj: CalendarEvent | None = None) -> list[str]:
        if obj is None:
            return ["member", "summary", "start", "end"]
        shown = ["member", "summary", "starts", "ends", "is_all_day", "is_busy", "source"]
        return [*shown, "recurrence"] if obj.recurrence else shown

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.display(ordering="starts_at")
    def starts(self, event: CalendarEvent) -> str:
        return local_text(first_occurrence(event, event.member.zone).start, event.member)

    @admin.display(ordering="ends_at")
    def ends(self, event: CalendarEvent) -> str:
        return local_text(first_occurrence(event, event.member.zone).end, event.member)

    @admin.display(boolean=True)
    def repeats(self, event: CalendarEvent) -> bool:
        return bool(event.recurrence)

    def save_model(self, request: HttpRequest, obj: CalendarEvent, form: Any, change: bool) -> None:
        obj.pk = add_event(**form.cleaned_data).pk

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


def _delete_those_left(member: Member, ids: list[UUID]) -> None:
    left = CalendarEvent.objects.filter(member=member, id__in=ids)
    delete_events(member=member, ids=list(left.values_list("id", flat=True)))


@admin.register(CalendarFeed)
class CalendarFeedAdmin(EditAdmin):
    """Adding a feed issues its address, and deleting it revokes the address."""

    list_display = ["member", "issued_at"]
    list_select_related = ["member"]
    search_fields = ["member__user_id", "member__name"]
    autocomplete_fields = ["member"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: CalendarFeed, form: Any, change: bool) -> None:
        request.META["holistic.feed_secret"] = issue_secret(member=obj.member)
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
