from typing import Any

from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone
from unfold.admin import ModelAdmin
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm

from holistic.accounts.actors import Actor
from holistic.accounts.keys import create_key, revoke_key
from holistic.accounts.members import ensure_member, update_member
from holistic.accounts.models import ApiKey, Member, User

admin.site.unregister(Group)


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin, ModelAdmin):
    pass


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin[User], ModelAdmin):
    form = UserChangeForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm


@admin.register(Member)
class MemberAdmin(ModelAdmin):
    fields = ["user_id", "name", "timezone"]
    list_display = ["__str__", "user_id", "timezone", "created_at"]
    search_fields = ["user_id", "name"]
    ordering = ["user_id"]

    def get_readonly_fields(self, request: HttpRequest, obj: Member | None = None) -> list[str]:
        return ["user_id"] if obj else []

    def save_model(self, request: HttpRequest, obj: Member, form: Any, change: bool) -> None:
        member = ensure_member(actor=Actor.staff(request), user_id=obj.user_id)
        obj.pk = update_member(member=member, name=obj.name, timezone=obj.timezone).pk


@admin.register(ApiKey)
class ApiKeyAdmin(ModelAdmin):
    list_display = ["name", "prefix", "member", "read_only", "created_at", "revoked_at"]
    list_select_related = ["member"]
    search_fields = ["name", "prefix"]
    autocomplete_fields = ["member"]
    actions = ["revoke"]

    def get_readonly_fields(self, request: HttpRequest, obj: ApiKey | None = None) -> list[str]:
        return ["name", "prefix", "member", "read_only", "created_at", "revoked_at"] if obj else []

    def save_model(
        self, request: HttpRequest, obj: ApiKey, form: "ModelForm[ApiKey]", change: bool
    ) -> None:
        if not change:
            key, secret = create_key(name=obj.name, member=obj.member, read_only=obj.read_only)
            obj.pk = key.pk
            request.META["holistic.new_key"] = secret

    def response_add(
        self, request: HttpRequest, obj: ApiKey, post_url_continue: str | None = None
    ) -> HttpResponse:
        # A page of its own, since a message would put the secret in a cookie or the session table.
        context = {
            **self.admin_site.each_context(request),
            "title": f"New API key: {obj.name}",
            "secret": request.META["holistic.new_key"],
        }
        return TemplateResponse(request, "admin/accounts/new_key.html", context)

    @admin.action(description="Revoke the selected keys", permissions=["change"])
    def revoke(self, request: HttpRequest, queryset: QuerySet[ApiKey]) -> None:
        for key in queryset:
            revoke_key(key=key, now=timezone.now())
        messages.success(request, "The selected keys no longer work.")
