"""The member list's filters, and the forms that set coaches and tags, for one member or many."""

import re
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from unfold import widgets

from holistic.accounts.actors import REACH_ALL, Actor
from holistic.accounts.caseloads import change_standing, checked_tags, listed_in, present_staff
from holistic.accounts.members import lock_member
from holistic.accounts.models import Member, MemberQuerySet, MemberTag, User
from holistic.database.batches import write_in_batches
from holistic.errors import Invalid, Problem
from holistic.staff.reach import reachable
from holistic.staff.views import staff_page

NOBODY = "none"
MOST_TAGS_OFFERED = 100


class TagsField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, **options)

    def clean(self, value: Any) -> list[str]:
        try:
            return checked_tags(listed_in(super().clean(value)))
        except Invalid as refusal:
            raise forms.ValidationError(refusal.errors["tags"]) from None


class MemberForm(forms.ModelForm[Member]):
    tag_list = TagsField(
        label="Tags", help_text="Separated by commas.", widget=widgets.UnfoldAdminTextInputWidget
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["tag_list"] = ", ".join(tag.name for tag in self.instance.tags.all())


class LeadsMemberForm(MemberForm):
    coached_by: "forms.ModelMultipleChoiceField[User]" = forms.ModelMultipleChoiceField(
        None,
        label="Coaches",
        required=False,
        help_text="With none, every coach sees this member.",
        widget=widgets.UnfoldAdminCheckboxSelectMultipleWidget,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        held = list(self.instance.coaches.values_list("pk", flat=True)) if self.instance.pk else []
        field: Any = self.fields["coached_by"]
        field.queryset = present_staff() | User.objects.filter(pk__in=held)
        self.initial["coached_by"] = held


class CoachFilter(admin.SimpleListFilter):
    title, parameter_name = "coach", "coach"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        is_lead = request.user.has_perm(REACH_ALL)
        shown = Q(coachings__isnull=False) if is_lead else Q(pk=request.user.pk)
        coaches = User.objects.filter(shown).distinct().order_by("username")
        return [(NOBODY, "No coach"), *((str(each.pk), str(each)) for each in coaches)]

    def queryset(self, request: HttpRequest, rows: Any) -> Any:
        members: MemberQuerySet = rows
        if (chosen := self.value() or "") == NOBODY:
            return members.without_a_coach()
        return (
            members.filter(coaches=int(chosen)) if re.fullmatch(r"[0-9]{1,18}", chosen) else members
        )


class TagFilter(admin.SimpleListFilter):
    title, parameter_name = "tag", "tag"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        names = reachable(request, MemberTag.objects.all()).values_list("name", flat=True)
        offered = {name.casefold(): name for name in names.distinct().order_by("name")}
        return [(name, name) for _, name in sorted(offered.items())[:MOST_TAGS_OFFERED]]

    def queryset(self, request: HttpRequest, rows: Any) -> Any:
        return rows.tagged(self.value()) if self.value() else rows


class ManyMembersForm(forms.Form):
    coach = forms.ModelChoiceField(present_staff(), label="Hand them to", required=False)
    add = TagsField(label="Add tags")
    remove = TagsField(label="Remove tags")
    state = forms.ChoiceField(
        label="Pause or resume",
        required=False,
        choices=[("", "---------"), ("paused", "Pause"), ("active", "Resume")],
    )


@admin.action(description="Assign, tag or pause the selected members", permissions=["change"])
def change_members(
    model_admin: Any, request: HttpRequest, members: QuerySet[Member]
) -> HttpResponse | None:
    form = ManyMembersForm(request.POST if "apply" in request.POST else None)
    if not request.user.has_perm(REACH_ALL):
        del form.fields["coach"]
    if not form.is_valid():
        names = ("action", "select_across", admin.helpers.ACTION_CHECKBOX_NAME)
        chosen = [(name, value) for name in names for value in request.POST.getlist(name)]
        context = {"form": form, "chosen": chosen, "count": members.count(), "opts": Member._meta}
        return staff_page(request, "staff/change_members.html", "Change members", context)
    asked, actor, changed = form.cleaned_data, Actor.staff(request), []
    removed = {name.casefold() for name in asked["remove"]}

    def change(batch: list[Member]) -> None:
        for member in batch:
            lock_member(member)
            kept = [tag.name for tag in member.tags.all() if tag.name.casefold() not in removed]
            change_standing(
                actor=actor,
                member=member,
                coaches=[asked["coach"].username] if asked.get("coach") else None,
                tags=kept + asked["add"] if asked["add"] or removed else None,
                is_active=asked["state"] == "active" if asked["state"] else None,
            )
        changed.extend(batch)

    try:
        write_in_batches(list(members.prefetch_related(None).order_by("pk")), change, size=10)
    except Problem as problem:
        messages.error(request, f"It stopped early. {problem.detail}")
    messages.success(request, f"Members changed: {len(changed):,}.")
    return None
