"""The helplines and replies that staff edit, the count of referrals, and a crisis alert's quote."""

from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse

from holistic.alerts.models import Alert
from holistic.alerts.sources import Details, alert_source
from holistic.safety.models import Helplines, Referral, ReferralCount, Wording
from holistic.safety.referrals import SOURCE
from holistic.safety.shipped import load_shipped
from holistic.staff.pages import EditAdmin, UndeletableAdmin
from holistic.staff.reach import RULES


class ShippedAdmin(EditAdmin):
    """An edited row is kept through upgrades. Deleting a shipped one brings back the original."""

    key: str

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [self.key] if obj else []

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.is_edited = True
        obj.save()

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        obj.delete()
        load_shipped()

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        queryset.delete()
        load_shipped()


@admin.register(Helplines)
class HelplinesAdmin(ShippedAdmin):
    key = "country"
    fields = ["country", "emergency", "police", "crisis_lines", "abuse_lines"]
    list_display = ["country", "emergency", "crisis_lines", "is_edited"]
    search_fields = ["=country", "crisis_lines"]
    ordering = ["country"]


@admin.register(Wording)
class WordingAdmin(ShippedAdmin):
    key = "language"
    fields = [field.name for field in Wording._meta.fields if field.editable and field.name != "id"]
    list_display = ["language", "unsure", "is_edited"]
    ordering = ["language"]


# These count every member, so they are for those who reach every member.
RULES[ReferralCount] = lambda request: Q(pk=None)


@admin.register(ReferralCount)
class ReferralCountAdmin(UndeletableAdmin):
    list_display = ["in_month", "concern", "clear", "less_certain"]
    list_filter = ["concern"]
    ordering = ["-month", "concern"]

    @admin.display(description="month", ordering="month")
    def in_month(self, count: ReferralCount) -> str:
        return f"{count.month:%B %Y}"


@alert_source(SOURCE, permission="safety.view_referral")
def referral_details(request: HttpRequest, alerts: list[Alert]) -> dict[str, Details]:
    referrals = Referral.objects.filter(pk__in=[alert.source_id for alert in alerts])
    return {str(referral.pk): _details(referral) for referral in referrals}


def _details(referral: Referral) -> Details:
    page, message = reverse("admin:member", args=[referral.member_id]), referral.message_id
    if message is None:
        return Details(referral.quote, "Open their page", page)
    address = f"{page}?message={message}#message-{message}"
    return Details(referral.quote, "Read the conversation", address)
