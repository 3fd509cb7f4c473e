"""Subscribed calendars. No page ever shows an address, not even a form that was refused."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.timesince import timesince
from unfold.widgets import INPUT_CLASSES

from holistic.accounts.actors import Actor
from holistic.errors import Problem
from holistic.staff.pages import DeletesEach, EditAdmin
from routines.calendars.refreshing import request_refresh
from routines.calendars.subscriptions import (
    change_subscription,
    check_new_address,
    subscribe,
    unsubscribe,
)
from routines.models import Subscription

WHERE_TO_FIND = (
    "Google calls it the secret address in iCal format, Outlook the ICS link of a published "
    "calendar, and iCloud the link of a public calendar. It is never shown again."
)


def freshness(subscription: Subscription) -> str:
    since = subscription.refreshed_at
    age = f"{timesince(since, depth=1)} ago" if since else ""
    age = "just now" if age.startswith("0") else age
    if not subscription.error:
        return f"Refreshed {age}." if since else "Waiting for its first refresh."
    copy = f"Plans use the copy from {age}." if since else "It has never been read."
    return f"{subscription.error} {copy}"


class SubscriptionForm(forms.ModelForm[Subscription]):
    url = forms.CharField(
        label="Address",
        help_text=WHERE_TO_FIND,
        widget=forms.PasswordInput(
            {"class": " ".join(INPUT_CLASSES), "type": "text", "autocomplete": "off"}
        ),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.instance._state.adding:
            url = self.fields["url"]
            url.required, url.label = False, "New address"
            url.help_text = "Leave it empty to keep the stored one."

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors and data["url"]:
            member = data.get("member") or self.instance.member
            try:
                check_new_address(Subscription(pk=self.instance.pk, member=member), data["url"])
            except Problem as problem:
                self.add_error("url", problem.detail.removeprefix("url: "))
        return data


@admin.register(Subscription)
class SubscriptionAdmin(DeletesEach, EditAdmin):
    form = SubscriptionForm
    list_display = ["name", "member", "host", "events_read", "is_current", "state"]
    list_select_related = ["member"]
    search_fields = ["name", "member__user_id", "member__name"]
    autocomplete_fields = ["member"]
    ordering = ["-created_at"]
    actions = ["refresh"]

    def get_fields(self, request: HttpRequest, obj: Subscription | None = None) -> list[str]:
        can_type = obj is None or self.has_change_permission(request, obj)
        shown = self.get_readonly_fields(request, obj)[1:]
        return ["member", "name", *shown, *["url"] * can_type, "email"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        if obj is None:
            return []
        return ["member", "host", "state", "its_events", *["not_read"] * bool(obj.left_out)]

    @admin.display(boolean=True, description="Working")
    def is_current(self, subscription: Subscription) -> bool | None:
        return not subscription.error if subscription.checked_at else None

    def state(self, subscription: Subscription) -> str:
        return freshness(subscription)

    @admin.display(description="Events")
    def its_events(self, subscription: Subscription) -> str:
        events = reverse("admin:routines_calendarevent_changelist")
        link = f"{events}?subscription__id__exact={subscription.pk}"
        text = f"See its events ({subscription.events_read:,})"
        return format_html('<a class="text-primary-600" href="{}">{}</a>', link, text)

    @admin.display(description="Left out")
    def not_read(self, subscription: Subscription) -> str:
        return format_html_join("", "<p>{}</p>", ([each] for each in subscription.left_out))

    @admin.action(description="Refresh now", permissions=["change"])
    def refresh(self, request: HttpRequest, queryset: QuerySet[Subscription]) -> None:
        for subscription in queryset:
            request_refresh(actor=Actor.staff(request), subscription=subscription)
        self.message_user(request, "Refreshing. Reload this page in a moment to see the outcome.")

    def save_model(self, request: HttpRequest, obj: Subscription, form: Any, change: bool) -> None:
        actor, url = Actor.staff(request), form.cleaned_data["url"]
        fields = {"name": obj.name, "email": obj.email}
        if change:
            change_subscription(actor=actor, subscription=obj, url=url or None, **fields)
        else:
            obj.pk = subscribe(actor=actor, member=obj.member, url=url, **fields).pk

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list every event."""
        named = [f"{each}, with its events ({each.events_read:,})" for each in objs]
        return named, {"subscribed calendars": len(named)}, set(), []

    def delete_model(self, request: HttpRequest, obj: Subscription) -> None:
        unsubscribe(subscription=obj)
