from typing import Any

from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone
from django_otp.plugins.otp_static.models import StaticDevice
from django_otp.plugins.otp_totp.models import TOTPDevice
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from holistic.accounts.actors import REACH_ALL
from holistic.accounts.keys import create_key, revoke_key
from holistic.accounts.models import ApiKey, StaffView, User
from holistic.accounts.practice_members import erase_practice_member
from holistic.accounts.second_factor import turn_off
from holistic.staff.pages import EditAdmin, ReadOnlyAdmin
from holistic.staff.reach import RULES
from holistic.staff.roles import ROLES

# django-otp's own pages would show staff each other's secrets.
admin.site.unregister([Group, StaticDevice, TOTPDevice])


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin, EditAdmin):
    """The ready-made roles are read-only, since the next upgrade would undo a change."""

    def has_change_permission(self, request: HttpRequest, obj: Group | None = None) -> bool:
        return not (obj and obj.name in ROLES) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Group | None = None) -> bool:
        return not (obj and obj.name in ROLES) and super().has_delete_permission(request, obj)


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin[User], EditAdmin):
    list_display = ["username", "full_name", "email", "roles", "second_factor", "is_active"]
    actions = ["reset_second_factor"]
    filter_horizontal = ["user_permissions"]
    form = UserChangeForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm
    fieldsets = (
        *(auth_admin.UserAdmin.fieldsets or ()),
        ("Alerts", {"fields": ["gets_alert_emails"]}),
    )
    add_fieldsets = (
        *auth_admin.UserAdmin.add_fieldsets,
        ("Role", {"fields": ["is_staff", "groups"]}),
        ("Alerts", {"fields": ["email", "gets_alert_emails"]}),
    )

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "groups":
            kwargs |= {
                "widget": UnfoldAdminCheckboxSelectMultipleWidget,
                "label": "Roles",
                "help_text": "A Lead is a Coach who reaches every member. An Analyst writes "
                "policies, and a Viewer only reads.",
            }
        return super().formfield_for_manytomany(db_field, request, **kwargs)

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        apps = TOTPDevice.objects.filter(user=OuterRef("pk"), confirmed=True)
        return (
            super().get_queryset(request).prefetch_related("groups").annotate(has_app=Exists(apps))
        )

    @admin.display(description="Name", ordering="last_name")
    def full_name(self, user: User) -> str:
        return user.get_full_name()

    def roles(self, user: User) -> str:
        names = ["Superuser"] * user.is_superuser + sorted(each.name for each in user.groups.all())
        return ", ".join(names) or "None yet"

    @admin.display(ordering="has_app")
    def second_factor(self, user: Any) -> str:
        return "On" if user.has_app else "Off"

    @admin.action(
        description="Reset the second factor of the selected staff", permissions=["change"]
    )
    def reset_second_factor(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            turn_off(user)
            self.log_change(request, user, "Reset their second factor.")
        messages.success(request, "They now sign in with their password alone.")

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"is_staff": True}

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        erase_practice_member(obj.pk)
        obj.delete()

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            self.delete_model(request, user)


class KeysOrTokens(admin.SimpleListFilter):
    """An app may issue thousands of tokens a day, so they are listed apart."""

    title, parameter_name = "kind", "kind"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("tokens", "Members' tokens")]

    def choices(self, changelist: Any) -> Any:
        keys, *others = super().choices(changelist)
        return [{**keys, "display": "Keys"}, *others]

    def queryset(self, request: HttpRequest, queryset: QuerySet[ApiKey]) -> QuerySet[ApiKey]:
        return queryset.filter(expires_at__isnull=self.value() != "tokens")


KEY_FIELDS = ["name", "prefix", "member", "read_only", "created_at", "expires_at", "revoked_at"]
RULES[ApiKey] = lambda request: Q(member__isnull=False)


@admin.register(ApiKey)
class ApiKeyAdmin(EditAdmin):
    list_display = [*KEY_FIELDS]
    list_filter = [KeysOrTokens]
    shows_health_data = False
    list_select_related = ["member"]
    search_fields = ["name", "prefix", "member__user_id"]
    autocomplete_fields = ["member"]
    actions = ["revoke"]

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        """A key with no member reaches every member, so its maker must too."""
        if db_field.name == "member":
            kwargs["required"] = not request.user.has_perm(REACH_ALL)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def get_readonly_fields(self, request: HttpRequest, obj: ApiKey | None = None) -> list[str]:
        return KEY_FIELDS if obj else []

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


@admin.register(StaffView)
class StaffViewAdmin(ReadOnlyAdmin):
    shows_health_data = False
    show_full_result_count = False
    list_display = ["at", "staff", "member", "page", "address"]
    list_select_related = ["member"]
    search_fields = ["=staff", "=member__user_id", "member__name"]
    ordering = ["-pk"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
