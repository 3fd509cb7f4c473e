"""The member list and the member page, whose panels come from the apps."""

from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse
from django.utils import timezone
from django.utils.html import format_html

from holistic.accounts.actors import Actor
from holistic.accounts.members import ensure_member, update_member
from holistic.accounts.models import Member
from holistic.accounts.practice_members import is_practice, real_members
from holistic.privacy.erasure import erase_member, preview_erasure
from holistic.privacy.export import export_response
from holistic.staff.pages import EditAdmin
from holistic.staff.panels import MEMBER, MEMBER_URLS
from holistic.staff.views import staff_page, staff_path

MAY_ERASE = ["accounts.delete_member"]


@admin.register(Member)
class MemberAdmin(EditAdmin):
    shows_health_data = False
    fields = ["user_id", "name", "timezone", "country"]
    list_display = ["member", "user_id", "timezone", "created_at"]
    list_display_links = None
    search_fields = ["user_id", "name"]
    ordering = ["user_id"]
    delete_confirmation_template = delete_selected_confirmation_template = "staff/erase.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Member]:
        return real_members()

    def get_urls(self) -> list[URLPattern]:
        page = staff_path("<int:pk>/", self.page, name="member", get=["accounts.view_member"])
        # All that is held about someone is for those who may also erase it.
        export = staff_path("<int:pk>/export/", self.export, name="member_export", get=MAY_ERASE)
        return [page, export, *MEMBER_URLS, *super().get_urls()]

    def page(self, request: HttpRequest, pk: int) -> HttpResponse:
        member, now = get_object_or_404(Member, pk=pk), timezone.now()
        zone = member.zone_at(now)
        with timezone.override(zone):
            panels = MEMBER.render(request, member=member, now=now)
        context = {
            "opts": self.opts,
            "member": member,
            "panels": panels,
            "now": now,
            "zone": zone,
            "is_practice": is_practice(member),
        }
        return staff_page(request, "staff/member.html", str(member), context)

    def export(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        return export_response(member=get_object_or_404(Member, pk=pk), now=timezone.now())

    @admin.display(ordering="name")
    def member(self, member: Member) -> str:
        address = reverse("admin:member", args=[member.pk])
        return format_html('<a class="text-link" href="{}">{}</a>', address, member)

    def response_post_save_add(self, request: HttpRequest, obj: Member) -> HttpResponse:
        return redirect("admin:member", obj.pk)

    response_post_save_change = response_post_save_add

    def get_readonly_fields(self, request: HttpRequest, obj: Member | None = None) -> list[str]:
        return ["user_id"] if obj else []

    def save_model(self, request: HttpRequest, obj: Member, form: Any, change: bool) -> None:
        member = ensure_member(actor=Actor.staff(request), user_id=obj.user_id)
        obj.pk = update_member(
            member=member, name=obj.name, timezone=obj.timezone, country=obj.country
        ).pk

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Counts, not every row. Erasure needs no permission in the other apps."""
        return preview_erasure(list(objs)), {}, set(), []

    def delete_model(self, request: HttpRequest, obj: Member) -> None:
        erase_member(member=obj)

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Member]) -> None:
        for member in queryset:
            erase_member(member=member)

    def response_delete(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        # Django's own message would keep their name in a cookie or the session table.
        self.message_user(request, "The member is erased.", messages.SUCCESS)
        return redirect("admin:accounts_member_changelist")
