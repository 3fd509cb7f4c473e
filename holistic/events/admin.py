"""Webhooks, their deliveries and the events. No ready-made role reaches them."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from holistic.accounts.actors import REACH_ALL
from holistic.errors import Problem
from holistic.events.models import Delivery, Event, Webhook
from holistic.events.types import EventType
from holistic.events.webhooks import (
    add_webhook,
    change_webhook,
    check_webhook,
    delete_webhook,
    resend,
)
from holistic.staff.pages import DeletesEach, EditAdmin, UndeletableAdmin
from holistic.staff.views import staff_page

_SECRET = "holistic.new_secret"


class WebhookForm(forms.ModelForm[Webhook]):
    events = forms.MultipleChoiceField(
        choices=[(each.value, each.value) for each in EventType],
        required=False,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text="With none ticked, it gets them all.",
    )

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        try:
            check_webhook(
                url=url if url != self.instance.url else None, is_new=not self.instance.pk
            )
        except Problem as problem:
            raise forms.ValidationError(problem.detail.removeprefix("url: ")) from None
        return url


@admin.register(Webhook)
class WebhookAdmin(DeletesEach, EditAdmin):
    form = WebhookForm
    list_display = ["url", "types", "is_active", "undelivered"]

    def get_queryset(self, request: HttpRequest) -> Any:
        counts = {
            status: Count("deliveries", filter=Q(deliveries__status=status))
            for status in ("pending", "failed")
        }
        return super().get_queryset(request).annotate(**counts)

    def has_add_permission(self, request: HttpRequest) -> bool:
        """A webhook hears of every member, so whoever aims it must reach them all."""
        return request.user.has_perms([REACH_ALL, "events.add_webhook"])

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perms([REACH_ALL, "events.change_webhook"])

    def types(self, webhook: Webhook) -> str:
        return ", ".join(webhook.events) or "All"

    @admin.display(description="Deliveries")
    def undelivered(self, webhook: Any) -> str:
        return format_html(
            '<a class="underline" href="{}?webhook__id__exact={}">{} pending, {} failed</a>',
            reverse("admin:events_delivery_changelist"),
            *(webhook.pk, webhook.pending, webhook.failed),
        )

    def save_model(self, request: HttpRequest, obj: Webhook, form: Any, change: bool) -> None:
        if change:
            change_webhook(webhook=obj, **{name: getattr(obj, name) for name in form.changed_data})
        else:
            added, request.META[_SECRET] = add_webhook(
                url=obj.url, events=obj.events, is_active=obj.is_active
            )
            obj.pk = added.pk

    def response_add(self, request: HttpRequest, obj: Webhook, *_: Any, **__: Any) -> HttpResponse:
        # A page of its own, since a message would put the secret in a cookie or the session table.
        context = {"secret": request.META[_SECRET]}
        return staff_page(request, "events/new_webhook.html", "New webhook", context)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would load and list every delivery."""
        counts = {
            "webhooks": len(objs),
            "deliveries": Delivery.objects.filter(webhook__in=objs).count(),
        }
        return [each.url for each in objs], counts, set(), []

    def delete_model(self, request: HttpRequest, obj: Webhook) -> None:
        delete_webhook(webhook=obj)


class LogAdmin(UndeletableAdmin):
    show_full_result_count = False
    ordering = ["-pk"]


@admin.register(Delivery)
class DeliveryAdmin(LogAdmin):
    list_display = ["event", "webhook", "status", "tries", "outcome", "last_try_at", "next_try_at"]
    list_filter = ["status", "webhook"]
    list_select_related = ["event", "webhook"]
    actions = ["send_again"]

    def has_resend_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("events.change_delivery")

    @admin.action(description="Resend the selected deliveries", permissions=["resend"])
    def send_again(self, request: HttpRequest, queryset: QuerySet[Delivery]) -> None:
        if queryset.filter(webhook__is_active=False).exists():
            messages.warning(request, "Those of a webhook that is off wait until you turn it on.")
        resend(queryset, timezone.now())
        messages.success(request, "The selected deliveries are queued again.")


@admin.register(Event)
class EventAdmin(LogAdmin):
    list_display = ["number", "type", "member", "data", "created_at"]
    fields = list_display
    list_select_related = ["member"]
    search_fields = ["=member__user_id", "=type"]
