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
from unfold.decorators import display

from holistic.accounts.actors import REACH_ALL, Actor
from holistic.accounts.caseloads import change_standing
from holistic.accounts.members import ensure_member, update_member
from holistic.accounts.models import Member
from holistic.accounts.practice_members import is_practice
from holistic.privacy.erasure import erase_member, preview_erasure
from holistic.privacy.export import export_response
from holistic.staff import roster_page
from holistic.staff.member_forms import (
    CoachFilter,
    LeadsMemberForm,
    MemberForm,
    TagFilter,
    change_members,
)
from holistic.staff.pages import EditAdmin
from holistic.staff.panels import MEMBER, MEMBER_URLS
from holistic.staff.views import staff_page, staff_path

MAY_ERASE = ["accounts.delete_member"]
MAY_START_MEMBERS = [
    *("accounts.add_member", "memory.add_fact"),
    *("routines.add_commitment", "routines.add_plan", "routines.change_profile"),
]


def coaches_in_words(member: Member) -> str:
    names = (f"{each} (has left)" if each.has_left else str(each) for each in member.coaches.all())
    return ", ".join(sorted(names)) or "None"


@admin.register(Member)
class MemberAdmin(EditAdmin):
    shows_health_data = False
    list_display = ["member", "user_id", "coached_by", "tag_list", "state", "timezone"]
    list_filter = [CoachFilter, TagFilter, "is_active"]
    list_before_template = "staff/member_tools.html"
    actions = [change_members]
    list_display_links = None
    search_fields = ["user_id", "name", "tags__name"]
    ordering = ["user_id"]
    delete_confirmation_template = delete_selected_confirmation_template = "staff/erase.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Member]:
        return Member.objects.prefetch_related("coaches", "tags").order_by("user_id")

    def get_fields(self, request: HttpRequest, obj: Member | None = None) -> list[Any]:
        coaches = ["coached_by"] if obj or request.user.has_perm(REACH_ALL) else []
        state = ["is_active"] if obj else []
        return ["user_id", "name", "timezone", "country", *coaches, "tag_list", *state]

    def get_readonly_fields(self, request: HttpRequest, obj: Member | None = None) -> list[str]:
        assigned = [] if request.user.has_perm(REACH_ALL) else ["coached_by"]
        return ["user_id", *assigned] if obj else []

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = LeadsMemberForm if request.user.has_perm(REACH_ALL) else MemberForm
        return super().get_form(request, *args, **kwargs | {"form": form})

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        """The short form is for a pop-up, and for staff who may not plan."""
        is_plain = request.method == "GET" and not request.GET
        if is_plain and request.user.has_perms(MAY_START_MEMBERS):
            return redirect("admin:member_new")
        return super().add_view(request, *args, **kwargs)

    def get_urls(self) -> list[URLPattern]:
        page = staff_path("<int:pk>/", self.page, name="member", get=["accounts.view_member"])
        # All that is held about someone is for those who may also erase it.
        export = staff_path("<int:pk>/export/", self.export, name="member_export", get=MAY_ERASE)
        return [page, export, *roster_page.urlpatterns, *MEMBER_URLS, *super().get_urls()]

    def page(self, request: HttpRequest, pk: int) -> HttpResponse:
        member, now = get_object_or_404(Member, pk=pk), timezone.now()
        zone = member.zone_at(now)
        with timezone.override(zone):
            panels = MEMBER.render(request, member=member, now=now)
        context = {
            "opts": self.opts,
            "member": member,
            "panels": panels,
            "coaches": coaches_in_words(member),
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

    @admin.display(description="Coaches")
    def coached_by(self, member: Member) -> str:
        return coaches_in_words(member)

    @admin.display(description="Tags")
    def tag_list(self, member: Member) -> str:
        return ", ".join(tag.name for tag in member.tags.all())

    @display(description="Status", ordering="is_active", label={"Active": "success"})
    def state(self, member: Member) -> str:
        return "Active" if member.is_active else "Paused"

    def response_post_save_add(self, request: HttpRequest, obj: Member) -> HttpResponse:
        return redirect("admin:member", obj.pk)

    response_post_save_change = response_post_save_add

    def save_model(self, request: HttpRequest, obj: Member, form: Any, change: bool) -> None:
        actor = Actor.staff(request)
        member = ensure_member(actor=actor, user_id=obj.user_id)
        obj.pk = update_member(
            member=member, name=obj.name, timezone=obj.timezone, country=obj.country
        ).pk
        changed = {name: form.cleaned_data[name] for name in form.changed_data}
        coaches = changed.get("coached_by")
        change_standing(
            actor=actor,
            member=member,
            coaches=None if coaches is None else [each.username for each in coaches],
            tags=changed.get("tag_list"),
            is_active=changed.get("is_active"),
        )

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
